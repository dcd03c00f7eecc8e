# The C types of engine.py.

cimport cython

from arena_sdk._engine.core.table cimport Moves, Table, int64

cdef int PLAY


cdef class Engine(Table):
    cdef readonly object rules
    cdef public object chance
    cdef readonly list events

    cdef int record(self, int kind, int seat, int card, int64 value) except -1
    cdef int64 event_code(self, int kind, int seat, int card, int64 value) noexcept
    cdef int64 move_code(self, Moves moves, int index) noexcept
    cpdef Engine deal(self, int dealer)
    cpdef play(self, int64 move, bint draws=*)
    cdef int play_checked(self, int64 move, bint draws, Moves moves) except -1
    cdef int _shuffle_as_needed(self) except -1
    cdef int _replace_stock(self, bytes shuffled) except -1
    cpdef bytes hand(self, int seat)
    @cython.locals(twin=Engine)
    cpdef Engine copy(self)
    cdef int _set_cards(self, list hands, bytes stock, bytes pile, bytes aside) except -1
    cdef int _set_seats(self, bytes lives, bytes playing, bytes out, bytes forfeited) except -1
    cdef int _set_turn(self, int turn, int dealer, int direction, count) except -1
