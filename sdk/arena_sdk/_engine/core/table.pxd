# The C types of table.py. Only what is `readonly` can be seen from Python.

cimport cython

ctypedef unsigned char byte
ctypedef long long int64
ctypedef unsigned long long uint64

cdef int BUST, DEAL, DRAW, FORFEIT, FORGET, PLAY, ROUND, SHUFFLE

cdef int _check_room(Rulebook book, int seats) except -1
cdef int _require(bint is_due) except -1


@cython.final
cdef class Moves:
    cdef byte[200] cards
    cdef int64[200] counts
    cdef int size


@cython.final
cdef class Rulebook:
    cdef int limit, hand_size, max_plays, deck_size
    cdef byte lives
    cdef bint redeals, floor_at_zero, manual_draw
    cdef double dealer_slip
    cdef byte[52] deck, jumps, reverses, skips, choices
    cdef int[416] amounts

    cdef inline int64 count_after(self, int card, int amount, int64 count) noexcept
    cdef inline bint can_play(self, int card, int64 count) noexcept
    cdef inline void add_moves(self, int card, int64 count, Moves moves) noexcept
    cpdef tuple counts_after(self, int card, int64 count)


cdef class Table:
    cdef Rulebook book
    cdef readonly int64 count
    cdef readonly int seats, plays, turn, direction, stock_size
    cdef int seats_alive, hand_size, dealer, pile_size, aside_size
    cdef bint needs_move, needs_deal, needs_reshuffle
    cdef byte[52] stock, pile, aside, held
    cdef byte[16] cards_of, lives_of, place_of, is_playing, has_forfeited

    cdef int record(self, int kind, int seat, int card, int64 value) except -1
    cdef inline int card_at(self, int seat, int place) noexcept
    cdef inline void begin(self, int dealer) noexcept
    cdef inline void _gather_for_deal(self, int dealer) noexcept
    cdef inline bint may_slip(self, int seat) noexcept
    cdef inline int deal_round(self) except -1
    cdef inline int _take_card(self, int kind, int seat) except -1
    cdef inline int begin_turn(self, int seat) except -1
    cdef inline bint _has_move(self) noexcept
    cdef inline void list_moves(self, Moves moves) noexcept
    cdef inline int play_card(self, int card, int64 count, bint draws) except -1
    @cython.locals(kept=int)
    cdef inline void _discard(self, int card) noexcept
    cdef inline void _gather_for_reshuffle(self) noexcept
    cdef inline int draw_after_reshuffle(self) except -1
    cdef inline int _pass_turn(self) except -1
    cdef inline int _next_in_play(self, int seat) noexcept
    cdef inline int neighbour(self, int seat, int direction) noexcept
    cdef inline int _bust(self) except -1
    cdef inline int forfeit_turn(self, int reason) except -1
    cdef inline void _set_lives(self, int lives) noexcept
    cdef inline void _set_aside(self, int card) noexcept
    cdef inline bint has_won(self, int seat) noexcept
    cdef inline void copy_from(self, Table other) noexcept
