"""Who may enter what, and entering, and going back to a version."""

from collections.abc import Sequence

from sqlmodel import Session

from referee.common.errors import Forbidden, InputError, Remedy
from referee.common.text import clean_name, name_key, plural
from referee.contest.core.access import Caller, Role
from referee.contest.core.actions import record_action
from referee.contest.core.arena import Arena, clean_up_after
from referee.contest.core.lookalikes import KnownNames
from referee.contest.core.lookup import (
    current_entry,
    entered_versions,
    find_entry,
    find_tournament,
    require_code,
    split_version,
)
from referee.contest.core.operations import operation
from referee.contest.membership import UserRole
from referee.contest.results.rating_history import ratings_before_leaving
from referee.contest.store import bots, courses, submissions, tournaments, users
from referee.contest.store.bots import BotVersion
from referee.contest.store.tables import Bot, Rating, Submission, Tournament, User, now
from referee.contest.submissions.reports import SubmissionReport
from referee.contest.tournaments import planning
from referee.contest.tournaments.admission import Admission
from referee.contest.tournaments.languages import why_not_taken
from referee.contest.upload_state import UploadState
from referee.play.bundle.examples import HOUSE_BOTS

_RESERVED = (*HOUSE_BOTS, "me")


def on_behalf_of(
    session: Session, course_id: int, owner_id: int | None, *, by_organiser: bool
) -> Caller:
    """Make a caller who has the bots of the owner, and the rights of whoever sends for them."""
    return Caller(
        owner_id,
        role=UserRole.ORGANISER if by_organiser else UserRole.STUDENT,
        team_ids=users.team_ids(session, owner_id),
        course=courses.by_id(session, course_id),
    )


def admit(session: Session, tournament: Tournament, name: str, caller: Caller, at: int) -> Bot:
    """Check that the caller may enter this name, and give its bot. A new one is not yet stored."""
    Admission.of(session, tournament, caller, at).require("submit")
    bot = bot_named(session, name, caller)
    require_unclaimed(session, bot, caller)
    _require_room(session, tournament, bot)
    return bot


def sender_of(session: Session, submission: Submission) -> Caller:
    if submission.user_id and session.get_one(User, submission.user_id).removed:
        raise Forbidden("Its owner was removed.")
    course_id = session.get_one(Tournament, submission.tournament_id).course_id
    return on_behalf_of(
        session, course_id, submission.user_id, by_organiser=submission.by_organiser
    )


def readmit(session: Session, submission: Submission) -> tuple[Bot, BotVersion | None]:
    """Admit a checked upload again. Give its bot, and any entry that must make room for it.

    It was on time and had room when it was stored. What happened while it waited takes neither
    away, unless a newer upload has filled the room.
    """
    tournament = session.get_one(Tournament, submission.tournament_id)
    sender = sender_of(session, submission)
    Admission.of(session, tournament, sender, submission.created).require("finish")
    bot = bot_named(session, submission.name, sender)
    if not (in_the_way := _entries_in_the_way(session, tournament, bot)):
        return bot, None
    upload_ids = tournaments.entered_since(session, tournament, submission.created)
    if not (meanwhile := [entry for entry in in_the_way if entry.id in upload_ids]):
        return bot, None
    oldest = min(meanwhile, key=lambda entry: upload_ids[entry.id])
    if upload_ids[oldest.id] > submission.id:
        raise _no_room(session, tournament, bot, in_the_way)
    return bot, oldest


def require_unclaimed(session: Session, bot: Bot, caller: Caller) -> None:
    """Refuse a new name like one that someone else sent first, even if that is still unchecked."""
    if bot.id:
        return
    waiting = submissions.unfinished_names(session, caller.course.id)
    claimed = [name for name, user_id in waiting if not caller.owns(user_id)]
    if bot.key in map(name_key, claimed):
        raise _someone_elses(bot.name, caller)
    KnownNames(claimed).require_distinct(bot.name, "bot")


def bot_named(session: Session, name: str, caller: Caller) -> Bot:
    """Find the caller's own bot of that name, or make a new one if the name is free."""
    name = clean_name(name, "bot")
    if name_key(name) in _RESERVED:
        raise InputError(f"The name {name} is the arena's own. Choose another.", field="name")
    course_id = caller.course.id
    bot = bots.find_by_name(session, course_id, name)
    namesake = None if bot else users.find_by_name(session, course_id, name)
    if (bot and not caller.owns(bot.owner_id)) or (namesake and namesake.id != caller.user_id):
        raise _someone_elses(name, caller)
    if not bot:
        others = [*bots.names(session, course_id), *users.names(session, course_id, caller.user_id)]
        KnownNames([*_RESERVED, *others]).require_distinct(name, "bot")
    return bot or Bot(course_id=course_id, name=name, key=name_key(name), owner_id=caller.user_id)


@operation("POST", "/tournaments/{tournament}/bots/{bot}/rollback", who=Role.OWNER)
def roll_back(arena: Arena, caller: Caller, tournament: str, bot: str) -> SubmissionReport:
    """Make NAME@VERSION the entry again. Given only a name, go back to the version before."""
    with arena.database.read() as session:
        found, version = _version_to_restore(session, caller, tournament, bot)
        if (current := current_entry(session, found, version.name)) == version:
            return enter(session, found, version, [])
        ratings = ratings_before_leaving(session, found, current)
    with arena.database.write() as session:
        found, version = _version_to_restore(session, caller, tournament, bot)
        record_action(session, caller, f"Entered {version.name}@{version.number} again.", found)
        report = enter(session, found, version, ratings)
    clean_up_after(arena, caller)
    return report


def enter(
    session: Session,
    tournament: Tournament,
    version: BotVersion,
    ratings: Sequence[Rating],
    submission_id: int | None = None,
) -> SubmissionReport:
    """Make a version its bot's entry, unless it is already, and report which it was.

    `ratings` are from `ratings_before_leaving`, for the entry that this one replaces.
    """
    current = current_entry(session, tournament, version.name)
    if current != version:
        tournaments.add_ratings(session, ratings)
        tournaments.enter(session, tournament, version, submission_id)
    return SubmissionReport(
        tournament=tournament.name,
        name=version.name,
        state=UploadState.UNCHANGED if current == version else UploadState.ACCEPTED,
        version=version.number,
    )


def _version_to_restore(
    session: Session, caller: Caller, tournament_name: str, spec: str
) -> tuple[Tournament, BotVersion]:
    tournament = find_tournament(session, tournament_name)
    version = find_entry(session, tournament, spec)
    caller.require_owner(version.name, version.owner_id)
    Admission.of(session, tournament, caller, now()).require("roll back")
    require_code(version)
    _require_room(session, tournament, session.get_one(Bot, version.bot_id))
    if split_version(spec)[1] is None and current_entry(session, tournament, version.name):
        versions = entered_versions(session, tournament, version.name)
        if not (earlier := [other for other in versions if other.number < version.number]):
            raise InputError(f"{version.name} has no version before {version.number} here.")
        version = earlier[-1]
    if tournament.languages and not version.house:
        from referee.play.bundle.pack import read_stored_zip

        manifest = read_stored_zip(bots.archive(session, version.digest), version.name).manifest
        if refusal := why_not_taken(session, tournament, manifest.language_name):
            raise refusal
    return tournament, version


def _require_room(session: Session, tournament: Tournament, bot: Bot) -> None:
    if in_the_way := _entries_in_the_way(session, tournament, bot):
        raise _no_room(session, tournament, bot, in_the_way)


def _entries_in_the_way(session: Session, tournament: Tournament, bot: Bot) -> list[BotVersion]:
    """The entries of the bot's team, if they leave no room for it. A full tournament raises."""
    entered = tournaments.entries(session, tournament)
    # A new version takes no more room, even in a team that was formed with too many bots.
    if any(entry.bot_id == bot.id for entry in entered):
        return []
    planning.check_size(tournament, len(entered) + 1)
    team_ids = users.team_ids(session, bot.owner_id)
    own = [entry for entry in entered if entry.owner_id in team_ids]
    return own if len(own) >= tournament.bots_per_user else []


def _no_room(
    session: Session, tournament: Tournament, bot: Bot, own: Sequence[BotVersion]
) -> Forbidden:
    is_team = len(users.team_ids(session, bot.owner_id)) > 1
    whom, who = ("team", "yours has") if is_team else ("user", "you have")
    return Forbidden(
        f"{tournament.name} allows {plural(tournament.bots_per_user, 'bot')} per {whom}, and "
        f"{who} {', '.join(entry.name for entry in own)}. Replace one, or withdraw it.",
        Remedy.REPLACE_BOT,
        tournament=tournament.name,
        bot=own[0].name,
    )


def _someone_elses(name: str, caller: Caller) -> Forbidden:
    remedies = [Remedy.ENTER_FOR_USER] if caller.organiser else []
    return Forbidden(f"The name {name} is someone else's. Choose another.", *remedies, field="name")
