# The C types of shuffling.py.

cimport cython

ctypedef unsigned char byte
ctypedef unsigned long long uint64


@cython.final
cdef class Keys:
    cdef uint64[52] of_card

    @cython.locals(unsorted=byte[52], ends=byte[128], group=Py_ssize_t)
    cdef void sort(self, byte* cards, int size) noexcept


@cython.locals(keys=Keys, stock=byte[52], octets=cython.p_uchar, key=uint64)
cpdef bytes shuffle_by(bytes stream, bytes cards)
