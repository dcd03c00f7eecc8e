# The C types of training.py.

cimport cython

from arena_sdk._engine.core.engine cimport Engine
from arena_sdk._engine.core.shuffling cimport Keys
from arena_sdk._engine.core.table cimport Table, byte, int64, uint64

cdef int BUST, PLAY, ROUND, SHUFFLE
cdef float[24] _STEPS
cdef Py_ssize_t _HELD, _PLAYED, _ROOM, _COUNT, _STOCK_SIZE, _DIRECTION, _LIVES


cdef class WatchedGame(Engine):
    cdef public float[13] played
    cdef byte[13] oldest
    cdef public unsigned short[16] last_rank, last_count, busts_since

    cdef int record(self, int kind, int seat, int card, int64 value) except -1


@cython.final
cdef class Shuffler:
    cdef object _rng
    cdef Keys _keys
    cdef uint64[::1] _numbers
    cdef Py_ssize_t _used

    cdef Py_ssize_t _take(self, int count) except -1
    cdef int slip(self, Table table) except -1
    cdef int shuffle(self, Table table) except -1


@cython.final
cdef class TrainingGames:
    cdef readonly object actions, observation, is_legal, turn, rewards, terminated, truncated
    cdef tuple _arguments, _shape
    cdef Shuffler _shuffler
    cdef list _games
    cdef bint _is_rich
    cdef int[104] _ranks, _amounts, _highest
    cdef int64[::1] _actions, _turn
    cdef float[:, ::1] _observation, _rewards
    cdef byte[:, ::1] _is_legal
    cdef byte[::1] _terminated, _truncated

    cdef int _add_action(self, int action, int rank, int amount) except -1
    @cython.locals(row=Py_ssize_t)
    cpdef step(self)
    cdef int _new_observation(self) except -1
    cdef WatchedGame _game(self, Py_ssize_t row)
    cdef int _play(self, WatchedGame game, int64 action) except -1
    cdef int _begin(self, list rows) except -1
    cdef list _deal(self, list rows)
    cdef bint _draws_slips(self, list rows) except -1
    cdef int _write_result(self, Py_ssize_t row, WatchedGame game) except -1
    cdef int _clear_result(self, Py_ssize_t row) except -1
    @cython.locals(held=float[13])
    cdef int _observe(self, Py_ssize_t row, WatchedGame game) except -1


cdef int _write_mask(
    byte[:, ::1] out, Py_ssize_t row, int* ranks, int* highest, float* held, int64 count
) except -1
@cython.locals(room_left=Py_ssize_t, step=Py_ssize_t)
cdef int _write_observation(float[:, ::1] out, Py_ssize_t row, WatchedGame game, float* held) except -1
@cython.locals(is_shown=bint)
cdef int _write_other_seats(float[:, ::1] out, Py_ssize_t row, WatchedGame game) except -1
