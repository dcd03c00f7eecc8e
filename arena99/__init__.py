"""Arena 99 for scripts and notebooks: play, compare and review bots, and read replays.

    result = arena99.play([arena99.bot(MyBot, near=12), "hoarder"], games=2000, seed=1)
    result.bots[0].wins
    pandas.DataFrame(result.decisions())

Each function runs the code of the command with its name, and its result has the fields of that
command's JSON. The names listed here keep working in later releases.
"""

from arena99._functions import bot, compare, play, read, review
from arena99._results import PlayResult, Replay, Replays, ReviewResult
from referee.common.errors import ArenaError
from referee.play.workbench.compare import CompareReport as CompareResult
from referee.play.workbench.participants import BotSpec

__all__ = [
    "ArenaError",
    "BotSpec",
    "CompareResult",
    "PlayResult",
    "Replay",
    "Replays",
    "ReviewResult",
    "bot",
    "compare",
    "play",
    "read",
    "review",
]
