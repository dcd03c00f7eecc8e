# The C types of batch.py. An index into a memoryview is checked, as it is in Python.

cimport cython

from arena_sdk._engine.core.engine cimport Engine
from arena_sdk._engine.core.table cimport Moves, byte, int64

cdef int NO_CARD, NO_WINNER
cdef Py_ssize_t _FIRST_LOG_SIZE

cdef const int64[::1] _as_ints(object array)


cdef class LoggedGame(Engine):
    cdef int64[::1] log
    cdef Py_ssize_t length

    cdef void log_to(self, int64[::1] log) noexcept
    cdef int record(self, int kind, int seat, int card, int64 value) except -1


@cython.final
cdef class GameBatch:
    cdef readonly object rules, seats
    cdef readonly object count, turn, direction, plays, forfeits, stock_size, winner, lengths
    cdef readonly object lives, hand_sizes, hands, moves, is_over
    cdef list _engines
    cdef Moves _listed
    cdef int64[::1] _logs
    cdef int64[::1] _count, _turn, _direction, _plays, _forfeits, _stock_size, _winner, _lengths
    cdef int64[:, ::1] _lives, _hand_sizes, _moves
    cdef int64[:, :, ::1] _hands
    cdef byte[::1] _is_over

    @cython.locals(slots=int64[::1], filled=Py_ssize_t, place=Py_ssize_t)
    cpdef events(self, games, skipped=*)
    cdef LoggedGame _engine(self, Py_ssize_t game)
    cdef int _describe(self, Py_ssize_t game, LoggedGame engine) except -1
