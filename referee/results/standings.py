"""The standings, and one bot's record."""

from __future__ import annotations

import threading
import time
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sqlmodel import Session

from referee.core.access import Caller
from referee.core.lookup import entered_versions, rules_of
from referee.core.timestamps import to_datetime
from referee.results.precision import precision_report
from referee.results.reports import (
    BotReport,
    Meeting,
    Precision,
    Standing,
    Standings,
    VersionReport,
)
from referee.store import actions, bots, results, tournaments
from referee.store.bots import BotVersion
from referee.store.tables import Rating, Tournament
from referee.tournament import planning
from referee.tournament.reports import Progress
from referee.tournament.scoring import scoring_of

if TYPE_CHECKING:
    from referee.results.tally import Tally

HEAD_TO_HEAD = 24
_SECONDS_BEHIND = 2


@dataclass(frozen=True)
class Snapshot:
    revision: tuple[int, int]
    progress: Progress
    tally: Tally
    head_to_head: list[Meeting]
    precision: Precision | None
    taken: float

    @classmethod
    def take(cls, session: Session, tournament: Tournament) -> Snapshot:
        tally = fit_tally(session, tournament)
        top = set(list(tally.standings)[:HEAD_TO_HEAD])
        progress = planning.progress(session, tournament)
        meetings, precision = tally.meetings(top, top), precision_report(tournament, tally)
        revision = _revision(session, tournament)
        return cls(revision, progress, tally, meetings, precision, time.monotonic())


class Snapshots:
    """A cache of fitted ratings, shared by all readers. During a run it may lag by seconds."""

    def __init__(self) -> None:
        self._latest: dict[int, Snapshot] = {}
        self._lock = threading.Lock()

    def of(self, session: Session, tournament: Tournament) -> Snapshot:
        progress, revision = planning.progress(session, tournament), _revision(session, tournament)
        latest = self._latest.get(tournament.id)
        passable = latest and latest.revision == revision and progress.waiting
        if latest and passable and self._lock.locked():
            return latest
        with self._lock:
            latest = self._latest.get(tournament.id)
            if latest and latest.revision == revision:
                is_recent = progress.waiting and time.monotonic() < latest.taken + _SECONDS_BEHIND
                if is_recent or latest.progress == progress:
                    return latest
            latest = self._latest[tournament.id] = Snapshot.take(session, tournament)
            return latest


def standings(tournament: Tournament, snapshot: Snapshot, caller: Caller) -> Standings:
    shown = [_as_seen(standing, caller) for standing in snapshot.tally.standings.values()]
    return Standings(
        tournament=tournament.name,
        seats=tournament.seats,
        rules=rules_of(tournament).name,
        closed=bool(tournament.closed),
        entries_needed=max(tournament.seats - len(shown), 0),
        progress=snapshot.progress,
        bots=shown,
        head_to_head=snapshot.head_to_head,
        scoring=scoring_of(tournament),
        precision=snapshot.precision,
    )


def bot_report(
    session: Session, tournament: Tournament, snapshot: Snapshot, name: str, caller: Caller
) -> BotReport:
    versions = entered_versions(session, tournament, name)
    bot, current = versions[-1], snapshot.tally.standings
    active = [version.id for version in versions if version.id in current]
    last = tournaments.last_ratings(session, tournament, [version.id for version in versions])
    yours = caller.may_manage(bot.owner_id)
    notes = bots.notes(session, bot.bot_id) if yours else {}
    return BotReport(
        tournament=tournament.name,
        name=bot.name,
        house=bot.house,
        owner=bot.owner if caller.is_authenticated else None,
        team=bot.team if caller.is_authenticated else None,
        yours=yours,
        standing=_as_seen(current[active[0]], caller) if active else None,
        versions=[
            _version(v, current.get(v.id) or last.get(v.id), yours, notes.get(v.id))
            for v in versions
        ],
        opponents=sorted(snapshot.tally.meetings(active, current), key=lambda m: -m.share),
    )


def fit_tally(session: Session, tournament: Tournament) -> Tally:
    from referee.results.tally import Entrant, Tally

    entrants = {
        entry.id: Entrant(entry.name, entry.number, entry.house, entry.owner, entry.team)
        for entry in tournaments.entries(session, tournament)
    }
    return Tally(rules_of(tournament), entrants, results.scores(session, tournament))


def ranking(session: Session, tournament: Tournament) -> list[int]:
    """The version ids of the rated entries, best first."""
    everyone = fit_tally(session, tournament).standings
    return [id for id, standing in everyone.items() if standing.elo is not None]


def _revision(session: Session, tournament: Tournament) -> tuple[int, int]:
    """It changes with the entries, and with the names and teams of their owners."""
    return tournament.revision, actions.users_revision(session)


def _as_seen(standing: Standing, caller: Caller) -> Standing:
    hidden = {"owner": None, "team": None}
    return standing if caller.is_authenticated else standing.model_copy(update=hidden)


def _version(
    version: BotVersion, rating: Standing | Rating | None, yours: bool, note: str | None
) -> VersionReport:
    return VersionReport(
        version=version.number,
        digest=version.digest,
        created=to_datetime(version.created),
        requirements=version.pins.split() if yours else [],
        active=isinstance(rating, Standing),
        elo=rating.elo if rating else None,
        low=rating.low if rating else None,
        high=rating.high if rating else None,
        games=rating.games if rating else 0,
        note=note,
    )
