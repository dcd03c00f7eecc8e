# The C types of playouts.py.

cimport cython

from arena_sdk._engine.core.table cimport Moves, Table, byte, int64, uint64

cdef int64 _SPARE_CARD_BONUS
cdef uint64 _64_BITS, _STEP, _FIRST_MIX, _SECOND_MIX


@cython.final
cdef class Dice:
    cdef uint64 state

    cdef uint64 roll(self) noexcept
    cdef int below(self, uint64 limit) noexcept


@cython.final
cdef class Playouts:
    cdef bint _is_random
    cdef int64[52] _bonuses
    cdef Dice _sampling_dice, _dice
    cdef Moves _moves, _first_moves
    cdef Table _world, _sample, _game
    cdef uint64 _unseen
    cdef byte[52] _face_down, _stand_ins
    cdef uint64[52] _options
    cdef int _face_down_size

    cdef int _add_face_down(self, int card, options) except -1
    cpdef list wins(self, moves, int samples)
    cdef void _draw_sample(self) noexcept
    cdef int _any_card(self, uint64 cards) noexcept
    cdef bint _wins_after(self, int move) except -1
    cdef int _deal(self, Table game) except -1
    cdef int _choose(self, Moves moves) noexcept
    cdef int64 _merit(self, Moves moves, int index) noexcept


@cython.locals(one=uint64)
cdef uint64 _bit(int card) noexcept
@cython.locals(twin=Table)
cdef Table _copy(Table table)
cdef void _shuffle(Table table, Dice dice) noexcept
