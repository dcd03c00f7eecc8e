"""Choosing and ordering games for `arena games`, whether they are stored or in a file."""

import heapq
import itertools
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from referee.common.errors import InputError, NotFound
from referee.common.limits import MAX_LIMIT, check_limit
from referee.common.text import name_key
from referee.contest.results.reports import Forfeit, GameFilter, Games, GameSummary
from referee.play.replay.files import named_in, read_replays
from referee.play.replay.replay import Replay


def check_filter(wanted: GameFilter) -> None:
    if wanted.lost and wanted.bot is None:
        raise InputError("Name the bot whose lost games are wanted.", field="bot")
    if wanted.costliest and wanted.bot is None:
        raise InputError("Name the bot whose costliest games are wanted.", field="bot")
    if wanted.bot and wanted.against and name_key(wanted.bot) == name_key(wanted.against):
        raise InputError(f"Name another opponent than {wanted.bot:.80} itself.", field="against")
    check_limit(wanted.limit)


def matching(replays: Iterable[Replay], wanted: GameFilter) -> Iterator[tuple[Replay, int | None]]:
    """Yield the replays that pass the filter, each with the seat of `wanted.bot` if it is given."""
    for replay in replays:
        seat = None if wanted.bot is None else replay.seat_of(wanted.bot)
        if (
            (wanted.bot is None or seat is not None)
            and (wanted.against is None or replay.seat_of(wanted.against) is not None)
            and not (wanted.lost and replay.winner == seat)
            and (not wanted.faults or any(seat in (None, f.seat) for f in replay.forfeits))
        ):
            yield replay, seat


def summary_of(replay: Replay, cost: float | None = None) -> GameSummary:
    return GameSummary(
        id=replay.id,
        seats=list(replay.seats),
        versions=list(replay.versions),
        winner=replay.winner,
        plays=replay.plays,
        faults=[Forfeit(seat=each.seat, reason=each.reason) for each in replay.forfeits],
        cost=None if cost is None else round(cost, 4),
    )


def page_of(tournament: str, games: list[GameSummary], size: int, has_more: bool = False) -> Games:
    """Make a page of the first `size` games. One more in `games` means that a page follows."""
    page, has_more = games[:size], has_more or len(games) > size
    return Games(tournament=tournament, games=page, next=page[-1].id if has_more and page else None)


def costliest(
    games: Iterable[tuple[Replay, int | None]], after: str | None, most: int
) -> tuple[list[GameSummary], int]:
    """Rank games by cost. Give the first `most` after that game, and how many were judged."""
    from referee.play.review.costs import judge

    judged = 0

    def summaries() -> Iterator[GameSummary]:
        nonlocal judged
        for some in judge(games):
            judged += len(some.replays)
            yield from map(summary_of, some.replays, some.game_costs().tolist())

    ranked = heapq.nlargest(most + MAX_LIMIT * bool(after), summaries(), lambda g: g.cost or 0)
    return list(itertools.islice(_after(ranked, after), most)), judged


def list_file(path: Path, wanted: GameFilter) -> Games:
    """List a page of a file's games, in the file's order unless the costliest are wanted.

    In a file from `play` or `review`, the bot is by default the first.
    """
    replays = named_in(read_replays(path), [wanted.bot, wanted.against], str(path))
    if not (first := next(replays, None)):
        return page_of("", [], 0)
    if wanted.bot is None and (wanted.lost or wanted.costliest) and not first.tournament:
        wanted = replace(wanted, bot=first.seats[0] if first.number == 1 else None)
    check_filter(wanted)
    games, judged = matching(itertools.chain([first], replays), wanted), None
    if wanted.costliest:
        found, judged = costliest(games, wanted.after, wanted.limit + 1)
    else:
        summaries = (summary_of(replay) for replay, _ in games)
        found = list(itertools.islice(_after(summaries, wanted.after), wanted.limit + 1))
    page = page_of(first.tournament or "", found, wanted.limit)
    return page.model_copy(update={"bot": wanted.bot, "judged": judged})


def _after(games: Iterable[GameSummary], after: str | None) -> Iterator[GameSummary]:
    rest = iter(games)
    if after and not any(
        after.strip() in (game.id, game.id.removeprefix("play-")) for game in rest
    ):
        raise NotFound(f"The game {after!r:.60} is not in this list.", field="after")
    return rest
