"""How long each decision may take, and how much of a batch is answered at once."""

from arena_sdk._proto import bot_pb2 as pb

# After this share of one decision's time, the rest of a batch is left for the next. The referee
# can then tell a stalled decision from a long run of honest ones.
BATCH_SLICE = 1 / 8
# After this many turns with prints, the rest of a batch is left for the next, so the answer fits.
PRINTING_TURNS = 500
# Of the time that a decision adds to the clock. The rest pays for the SDK and the protocol.
_SHARE_OF_INCREMENT = 0.9
# More than a seat has in a usual game. With no increment, a game's time must last for all of them.
_DECISIONS_IN_A_GAME = 100
# Of the clock's first seconds. A bot that has eaten into these is slowed until it has them back.
_RESERVE = 0.1


def time_for_move(limits: pb.Limits, time_left: float, decisions: int) -> float:
    """Give the CPU seconds for each of a batch's decisions, which `time_left` must cover."""
    per_game = limits.clock_time / limits.clock_games
    steady = _SHARE_OF_INCREMENT * limits.clock_increment + per_game / _DECISIONS_IN_A_GAME
    affordable = (time_left - _RESERVE * limits.clock_time) / max(decisions, 1)
    return max(min(steady, affordable, limits.decision_time / 2), 0.0)
