"""The standings, and one bot's record."""

from sqlmodel import Session

from referee.contest.core.access import Caller, Role
from referee.contest.core.arena import Arena
from referee.contest.core.lookup import current_entry, entered_versions, rules_of
from referee.contest.core.operations import operation
from referee.contest.core.timestamps import to_datetime
from referee.contest.results.reports import BotReport, Standing, Standings, VersionReport
from referee.contest.results.snapshots import Snapshot, fit_tally, snapshot_for
from referee.contest.store import bots, tournaments
from referee.contest.store.bots import BotVersion
from referee.contest.store.tables import Rating, Tournament
from referee.contest.tournaments.lifecycle import reading
from referee.contest.tournaments.scoring import scoring_of
from referee.contest.tournaments.visibility import sees_owner, sees_results


@operation("GET", "/tournaments/{tournament}/standings", who=Role.ANYONE)
def standings(arena: Arena, caller: Caller, tournament: str) -> Standings:
    """Give the ratings, with their 95% intervals. Hidden ones are empty, and marked `withheld`."""
    with reading(arena, caller, tournament) as (session, found):
        report = whole_standings(found, snapshot_for(arena, caller, session, found), caller)
    if not sees_results(caller, found):
        report.bots, report.head_to_head, report.precision, report.withheld = [], [], None, True
    return report


def whole_standings(tournament: Tournament, snapshot: Snapshot, caller: Caller) -> Standings:
    """Build the standings, even hidden ones. The caller decides only which owners are named."""
    shown = [
        _as_seen(standing, sees_owner(caller, tournament, snapshot.owner_ids[id]))
        for id, standing in snapshot.tally.standings.items()
    ]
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


@operation("GET", "/tournaments/{tournament}/bots/{bot}", who=Role.ANYONE)
def show_bot(arena: Arena, caller: Caller, tournament: str, bot: str) -> BotReport:
    """Give a bot's rating, its versions, and its results against each opponent."""
    with reading(arena, caller, tournament) as (session, found):
        return _bot_report(session, found, snapshot_for(arena, caller, session, found), bot, caller)


def _bot_report(
    session: Session, tournament: Tournament, snapshot: Snapshot, name: str, caller: Caller
) -> BotReport:
    versions = entered_versions(session, tournament, name)
    bot, entry = versions[-1], current_entry(session, tournament, name)
    yours, with_owner = (
        caller.may_read(bot.owner_id),
        sees_owner(caller, tournament, bot.owner_id),
    )
    notes = bots.notes(session, bot.bot_id) if yours else {}
    report = BotReport(
        tournament=tournament.name,
        name=bot.name,
        house=bot.house,
        owner=bot.owner if with_owner else None,
        team=bot.team if with_owner else None,
        yours=yours,
        may_manage=caller.may_manage(bot.owner_id),
        standing=None,
        versions=[],
        opponents=[],
        withheld=not sees_results(caller, tournament),
    )
    ratings: dict[int, Standing | Rating] = {}
    if not report.withheld:
        ratings |= tournaments.last_ratings(session, tournament, [each.id for each in versions])
        current = snapshot.tally.standings
        if entry and entry.id in current:
            report.standing = ratings[entry.id] = _as_seen(current[entry.id], with_owner)
            meetings = snapshot.tally.meetings([entry.id], current)
            report.opponents = sorted(meetings, key=lambda meeting: -meeting.share)
    sent = tournaments.upload_times(session, tournament, [each.id for each in versions])
    report.versions = [
        _version(
            each, each == entry, ratings.get(each.id), yours, notes.get(each.id), sent.get(each.id)
        )
        for each in versions
    ]
    return report


def ranking(session: Session, tournament: Tournament) -> list[int]:
    """List the version ids of the rated entries, best first."""
    everyone = fit_tally(session, tournament).standings
    return [id for id, standing in everyone.items() if standing.elo is not None]


def _as_seen(standing: Standing, with_owner: bool) -> Standing:
    return standing if with_owner else standing.without_owner()


def _version(
    version: BotVersion,
    active: bool,
    rating: Standing | Rating | None,
    yours: bool,
    note: str | None,
    sent: int | None,
) -> VersionReport:
    return VersionReport(
        version=version.number,
        digest=version.digest,
        created=to_datetime(version.created),
        submitted=to_datetime(sent or version.created),
        requirements=version.pins.split() if yours else [],
        active=active,
        elo=rating.elo if rating else None,
        low=rating.low if rating else None,
        high=rating.high if rating else None,
        games=rating.games if rating else 0,
        note=note,
    )
