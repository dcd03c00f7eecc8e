"""Who sits where, and who deals first, in each game of a lineup."""

from functools import cache


@cache
def _circles(seats: int) -> list[tuple[int, ...]]:
    """Orders round the table in which each bot follows each other bot equally often.

    The first bot stays put, and the others take the rows of a Williams square.
    """
    others = seats - 1
    zigzag = [(step + 1) // 2 if step % 2 else -(step // 2) for step in range(others)]
    rows = [tuple((place + shift) % others + 1 for place in zigzag) for shift in range(others)]
    if others % 2 and others > 1:
        rows = [order for row in rows for order in (row, row[::-1])]
    return [(0, *row) for row in rows]


def seating(seats: int, game: int) -> tuple[int, ...]:
    """List each seat's position in the lineup. Each run of `seats` games turns one circle fully."""
    rotation, turn = divmod(game - 1, seats)
    circles = _circles(seats)
    circle = circles[rotation % len(circles)]
    return circle[turn:] + circle[:turn]


def dealer(seats: int, game: int) -> int:
    return ((game - 1) // seats - 1) % seats
