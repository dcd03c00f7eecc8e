"""The tables. A change here needs a migration. Times are whole seconds since 1970, in UTC."""

import time
from typing import Any

from sqlalchemy import BigInteger, Index, UniqueConstraint
from sqlmodel import Field, SQLModel

from referee.contest.membership import UserRole
from referee.contest.upload_state import UploadState

# A match is waiting until it is done, or is set aside after the platform kept failing it.
WAITING, DONE, FAILED = "waiting", "done", "failed"
# Looking up a larger id would be an overflow error on PostgreSQL.
MAX_ID = 2**31 - 1


def now() -> int:
    return int(time.time())


def exact_now() -> float:
    """Give the time with its fraction, to tell which of two things in one second came first."""
    return time.time()


def _id() -> Any:
    """A primary key that the database assigns at the first flush."""
    return Field(default=None, primary_key=True)


def _now() -> Any:
    return Field(default_factory=now, sa_type=BigInteger)


class Course(SQLModel, table=True):
    """A class with its own users, bots and tournaments. No course is ever deleted."""

    __tablename__ = "courses"
    id: int = _id()
    name: str
    key: str = Field(unique=True)
    archived: bool = False


class User(SQLModel, table=True):
    """One person in one course."""

    __tablename__ = "users"
    __table_args__ = (UniqueConstraint("course_id", "key"),)
    id: int = _id()
    course_id: int
    name: str
    key: str
    # Without one they are revoked, and cannot sign in in any way.
    token_hash: str | None = Field(default=None, index=True)
    # A `UserRole`.
    role: str = UserRole.STUDENT
    created: int = _now()
    # A `referee.contest.person.Person`, if a roster has listed them.
    person_json: str | None = None
    # Users of one team share their bots.
    team: str | None = Field(default=None, index=True)
    removed: bool = False
    # From `Person.sign_in_keys`.
    email_key: str | None = Field(default=None, index=True)
    login_key: str | None = Field(default=None, index=True)
    # When their token was last replaced or revoked. No earlier sign-in counts.
    signed_out: float | None = None
    mails_announcements: bool = True
    mails_rejections: bool = False


class Bot(SQLModel, table=True):
    __tablename__ = "bots"
    __table_args__ = (UniqueConstraint("course_id", "key"),)
    id: int = _id()
    course_id: int
    name: str
    key: str
    owner_id: int | None = Field(default=None, foreign_key="users.id")
    house: bool = False
    # Its owner was erased, and it has lost its name and its code.
    erased: bool = False


class Archive(SQLModel, table=True):
    __tablename__ = "archives"
    digest: str = Field(primary_key=True)
    zip: bytes


class Version(SQLModel, table=True):
    __tablename__ = "versions"
    __table_args__ = (UniqueConstraint("bot_id", "number"),)
    id: int = _id()
    bot_id: int = Field(foreign_key="bots.id")
    number: int
    digest: str = Field(foreign_key="archives.digest")
    # Its requirements as resolved, such as numpy==2.1.0, separated by spaces.
    pins: str = ""
    created: int = _now()
    # Its author's own label.
    note: str | None = None


class Tournament(SQLModel, table=True):
    __tablename__ = "tournaments"
    id: int = _id()
    course_id: int
    name: str
    key: str = Field(unique=True)
    rules_json: str
    limits_json: str
    seats: int
    games_per_lineup: int
    games_per_match: int
    seed: bytes
    practice: bool
    bots_per_user: int
    deadline: int | None = Field(default=None, sa_type=BigInteger)
    # How many seconds east of UTC the deadline was given, if that is known.
    deadline_offset: int | None = None
    closed: int | None = Field(default=None, sa_type=BigInteger)
    created: int = _now()
    # Goes up whenever the entries or the games per lineup change.
    revision: int = 0
    # The revision whose matches have all been stored.
    scheduled_revision: int = 0
    # The SHA-256 of its luck model. Without one, it is scored by wins.
    model_hash: str | None = None
    # In Elo. With it, `games_per_lineup` is set anew for each round, up to `games_cap`.
    precision: float | None = None
    games_cap: int | None = None
    # The revision that needs no further round.
    settled_revision: int = 0
    # `games_per_lineup` was once lowered, so some lineups may have played more.
    uneven: bool = False
    # The tournament that it was copied from.
    source_id: int | None = None
    deleted: bool = False
    title: str = ""
    # In Markdown.
    description: str = ""
    # Users see the owners of only their own team's bots.
    hide_owners: bool = False
    # Only the course's staff see its results.
    hidden: bool = False
    # It is a copy of a closed tournament, with no new deadline, so users cannot change its entries.
    organisers_only: bool = False
    # The newest attempt when it was closed. Its grades take no account of later ones.
    last_submission_id: int | None = None
    # "compiled" or "python": the form of the engine that its bots get. The first to play sets it.
    engine_form: str | None = None
    # The only ones that it takes, separated by spaces. Without them, it takes all of the arena's.
    languages: str | None = None
    # The TOML from which its marks are worked out.
    rubric: str | None = None

    @property
    def has_fixed_teams(self) -> bool:
        """Whether it goes by its rows of `FixedTeam`, and not by the users' teams of today."""
        return bool(self.closed) or self.organisers_only


class FixedTeam(SQLModel, table=True):
    """The team that a user was in when a tournament was closed. Users in none have no row."""

    __tablename__ = "fixed_teams"

    tournament_id: int = Field(foreign_key="tournaments.id", primary_key=True)
    user_id: int = Field(foreign_key="users.id", primary_key=True)
    team: str


class Extension(SQLModel, table=True):
    """A later deadline for one user and their team."""

    __tablename__ = "extensions"
    tournament_id: int = Field(foreign_key="tournaments.id", primary_key=True)
    user_id: int = Field(foreign_key="users.id", primary_key=True)
    deadline: int = Field(sa_type=BigInteger)


class StoredLuckModel(SQLModel, table=True):
    __tablename__ = "luck_models"
    tournament_id: int = Field(foreign_key="tournaments.id", primary_key=True)
    # In the format of `referee.play.models.network`.
    network: bytes


class Entry(SQLModel, table=True):
    """A version that is in a tournament, or was once. A bot has at most one that is active."""

    __tablename__ = "entries"
    tournament_id: int = Field(foreign_key="tournaments.id", primary_key=True)
    version_id: int = Field(foreign_key="versions.id", primary_key=True)
    active: bool = True
    # The organiser took the bot out. That bans its owner, until the organiser enters one of theirs.
    barred: bool = False
    entered: int = _now()
    # The tournament's revision when this entry last came to need more matches.
    revision: int = 0
    # The upload that first entered it, here or in the tournament that it was copied from.
    submission_id: int | None = None
    # The bot's owner when the teams were fixed. Removing that user gives the bot to another.
    fixed_owner_id: int | None = None


class Match(SQLModel, table=True):
    __tablename__ = "matches"
    __table_args__ = (
        UniqueConstraint("tournament_id", "lineup", "first"),
        Index("ix_matches_progress", "tournament_id", "active", "state", "games"),
        # An id is never used again, or a late result could land in another match.
        {"sqlite_autoincrement": True},
    )
    id: int = _id()
    tournament_id: int = Field(foreign_key="tournaments.id")
    # Version ids in the order of their bots' names, separated by spaces.
    lineup: str
    first: int
    games: int
    state: str = WAITING
    # Whether all of the lineup are active entries. Only then does the match count.
    active: bool = True
    error: str | None = None
    finished: int | None = Field(default=None, sa_type=BigInteger)
    # `referee.play.ratings.luck.luck_sums` as little-endian float32, if the tournament has a model.
    luck_sums: bytes | None = None


class MatchParticipant(SQLModel, table=True):
    """One bot in one match, with its result."""

    __tablename__ = "parts"
    match_id: int = Field(foreign_key="matches.id", primary_key=True, ondelete="CASCADE")
    position: int = Field(primary_key=True)
    version_id: int = Field(foreign_key="versions.id", index=True)
    wins: int = 0
    # How many games it forfeited for each reason, if any.
    faults_json: str | None = None


class Record(SQLModel, table=True):
    """All of a match's games, in the format of `referee.play.replay.record`."""

    __tablename__ = "records"
    match_id: int = Field(foreign_key="matches.id", primary_key=True)
    games: bytes


class Log(SQLModel, table=True):
    __tablename__ = "logs"
    match_id: int = Field(foreign_key="matches.id", primary_key=True)
    position: int = Field(primary_key=True)
    # A zlib-compressed JSON object with the printed `text` and the `faults`.
    data: bytes


class MatchNotes(SQLModel, table=True):
    __tablename__ = "notes"
    __table_args__ = (Index("ix_notes_entry", "tournament_id", "version_id"),)
    match_id: int = Field(foreign_key="matches.id", primary_key=True)
    version_id: int = Field(foreign_key="versions.id", primary_key=True)
    tournament_id: int = Field(foreign_key="tournaments.id")
    # In the format of `referee.contest.store.notes`.
    data: bytes


class Rating(SQLModel, table=True):
    """A past rating, kept as history. Standings are always fitted from the games."""

    __tablename__ = "ratings"
    __table_args__ = (Index("ix_ratings_entry", "tournament_id", "version_id"),)
    id: int = _id()
    tournament_id: int = Field(foreign_key="tournaments.id")
    version_id: int = Field(foreign_key="versions.id")
    elo: float
    low: float
    high: float
    games: int = Field(sa_type=BigInteger)
    created: int = _now()


class Submission(SQLModel, table=True):
    """An attempt to enter a bot, whatever came of it."""

    __tablename__ = "submissions"
    id: int = _id()
    tournament_id: int = Field(foreign_key="tournaments.id", index=True)
    user_id: int | None = Field(default=None, foreign_key="users.id", index=True)
    name: str
    digest: str | None = None
    # An `UploadState`.
    state: str = Field(default=UploadState.RECEIVING, index=True)
    outcome_json: str | None = None
    # Then neither the deadline nor a ban applies. `user_id` is the owner, whoever sent it.
    by_organiser: bool = False
    created: int = _now()
    # For the version that it becomes.
    note: str | None = None
    # The name of whoever sent it with a token.
    sender: str | None = None
    # It was turned down before any file was taken, so it does not count towards the rate.
    refused: bool = False
    # The SHA-256 of its files in a course system's download, if it came from one.
    hand_in: str | None = None
    # By that course system.
    marked_late: bool = False
    # That system's own number for the hand-in, which is greater for a later one.
    hand_in_number: int | None = Field(default=None, sa_type=BigInteger)
    # When that system took it, if its download says so.
    handed_in: int | None = Field(default=None, sa_type=BigInteger)
    # It was set aside because the package index failed, and is queued again at this time.
    retry_at: int | None = Field(default=None, sa_type=BigInteger)
    # It was rejected, and its archive is kept so that it can be checked again.
    is_kept: bool = False


class Action(SQLModel, table=True):
    """Something that an organiser or an assistant did."""

    __tablename__ = "actions"
    __table_args__ = (Index("ix_actions_course", "course_id", "tournament_id", "id"),)
    id: int = _id()
    course_id: int
    created: int = _now()
    # Their name at the time, if they used a token.
    organiser: str | None = None
    tournament_id: int | None = Field(default=None, foreign_key="tournaments.id")
    text: str


class Rematch(SQLModel, table=True):
    """An entry's games were deleted, to be played again."""

    __tablename__ = "rematches"
    id: int = _id()
    tournament_id: int = Field(foreign_key="tournaments.id")
    version_id: int = Field(foreign_key="versions.id")
    games: int = Field(sa_type=BigInteger)
    created: int = _now()


class ReleasedMark(SQLModel, table=True):
    """A student's mark as it was when the organiser released it."""

    __tablename__ = "marks"
    tournament_id: int = Field(foreign_key="tournaments.id", primary_key=True)
    user_id: int = Field(foreign_key="users.id", primary_key=True)
    # A `referee.contest.grades.reports.Mark`, without the user's name.
    mark_json: str


class Announcement(SQLModel, table=True):
    __tablename__ = "announcements"
    id: int = _id()
    course_id: int = Field(index=True)
    # In Markdown.
    text: str
    author: str | None = None
    created: int = _now()


class Mail(SQLModel, table=True):
    """A mail that waits for a server to send it."""

    __tablename__ = "outbox"
    id: int = _id()
    user_id: int = Field(foreign_key="users.id")
    subject: str
    text: str
    # The page of the site that it links to.
    path: str
    created: int = _now()
    # It is being sent, or has failed, and is left alone until then.
    due: int = _now()


class Credential(SQLModel, table=True):
    """A browser's session, or a token that a user made. It stands for the `Proof` that made it."""

    __tablename__ = "credentials"
    id: int = _id()
    secret_hash: str = Field(unique=True)
    is_session: bool
    label: str
    token_hash: str | None = Field(default=None, index=True)
    email_key: str | None = Field(default=None, index=True)
    login_key: str | None = Field(default=None, index=True)
    # When that proof was shown.
    proved: float
    created: int = _now()
    expires: int | None = Field(default=None, sa_type=BigInteger)

    @property
    def has_expired(self) -> bool:
        return self.expires is not None and self.expires <= now()


class MailedLink(SQLModel, table=True):
    __tablename__ = "mailed_links"
    secret_hash: str = Field(primary_key=True)
    email_key: str
    # It signs in even someone who is no user yet, so that they can take up an invitation.
    is_invited: bool
    expires: int = Field(sa_type=BigInteger)


class LoginRequest(SQLModel, table=True):
    """A command's wish that its token may work, until someone confirms it in a browser."""

    __tablename__ = "login_requests"
    code: str = Field(primary_key=True)
    token_hash: str = Field(unique=True)
    label: str
    expires: int = Field(sa_type=BigInteger)


class JoinLink(SQLModel, table=True):
    """An invitation to join a course as a student."""

    __tablename__ = "join_links"
    secret_hash: str = Field(primary_key=True)
    course_id: int
    # Only those who prove an email there may join.
    domain: str | None = None
    expires: int = Field(sa_type=BigInteger)


class AddedLanguage(SQLModel, table=True):
    """A language that an organiser has added to the arena."""

    __tablename__ = "languages"
    name: str = Field(primary_key=True)
    # Its toolchain's, if that was prepared on the machine that added it.
    version: str | None = None


class Cluster(SQLModel, table=True):
    """The arena's own identity towards workers. It has one row, made when that is first needed."""

    __tablename__ = "cluster"
    id: int = _id()
    certificate: str
    private_key: str
    # Where workers from other machines were last taken. New join files name it.
    address: str | None = None


class Invitation(SQLModel, table=True):
    """A join file that has not been revoked. Its private key is only in the file."""

    __tablename__ = "invitations"
    # The name, in the form in which names are compared.
    key: str = Field(primary_key=True)
    name: str
    certificate: str
    created: int = _now()


class HubNotice(SQLModel, table=True):
    """Where the process is that workers connect to. It has at most one row."""

    __tablename__ = "hub"
    # A new one for each hub.
    token: str = Field(primary_key=True)
    # A `referee.contest.dispatch.election.Rank`.
    rank: int
    hostname: str
    local_port: int
    # None if it takes no workers from other machines.
    address: str | None = None
    # Whether its own machine runs bots too.
    runs_bots: bool
    workers_json: str = "[]"
