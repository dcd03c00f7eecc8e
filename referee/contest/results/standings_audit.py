"""Whether the standings that a tournament states are those that its games give."""

from collections.abc import Iterator, Sequence

from referee.contest.results.export import Header
from referee.contest.results.reports import Standing

_EXACT = ("name", "version", "games", "wins", "faults", "coins")
# Figures are rounded, and two machines may round a near tie apart.
_ELO_TOLERANCE = 0.11
_TOLERANCES = {
    **dict.fromkeys(("elo", "low", "high", "raw_elo"), _ELO_TOLERANCE),
    "luck": 0.0001,
    "rank_low": 1,
    "rank_high": 1,
}


def differences(header: Header, due: Sequence[Standing]) -> Iterator[str]:
    stated = header.standings.bots
    if header.standings.scoring != header.scoring:
        yield f"The standings are not scored by {header.scoring}, as the tournament is."
    if len(stated) != len(due):
        yield f"The standings have {len(stated)} bots, but there are {len(due)} entries."
    # Luck is summed a little differently on each CPU, so bots that are level may change places.
    movable = {bot.name: bot for bot in due if header.scoring == "luck"}
    for one, there in zip(stated, due, strict=False):
        own = movable.pop(one.name, there)
        yield from _difference(one, own if _agree("elo", own, there) else there, there.rank)
    if len({bot.name for bot in stated}) < len(stated):
        yield "The standings list a bot twice."


def _difference(stated: Standing, due: Standing, place: int) -> Iterator[str]:
    """Name the first field that differs, of those that the export has."""
    due = due.model_copy(update={"rank": place})
    for key in (*_EXACT, "rank", *_TOLERANCES):
        if key in stated.model_fields_set and not _agree(key, stated, due):
            one, other = getattr(stated, key), getattr(due, key)
            yield f"Place {place} of the standings has {key} {one}, but the games give {other}."
            return


def _agree(key: str, stated: Standing, due: Standing) -> bool:
    one, other = getattr(stated, key), getattr(due, key)
    if key in _TOLERANCES and one is not None and other is not None:
        return bool(abs(one - other) <= _TOLERANCES[key])
    return bool(one == other)
