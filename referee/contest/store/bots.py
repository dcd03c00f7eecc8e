"""Queries on bots, their versions and their archives."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from sqlalchemy import Select, bindparam, delete, func
from sqlalchemy import select as select_columns
from sqlmodel import Session, col, select

from referee.common.errors import PlatformError
from referee.common.text import name_key
from referee.contest.store.tables import Archive, Bot, Entry, Submission, User, Version
from referee.contest.upload_state import MAY_BE_CHECKED, UploadState

if TYPE_CHECKING:
    from referee.play.bundle.bundle import Bundle

# With its id, this is an erased bot's name. No name that anyone chooses has a #.
ERASED_PREFIX = "erased#"


@dataclass(frozen=True, slots=True)
class BotVersion:
    """A version, joined with its bot and the bot's owner."""

    id: int
    number: int
    digest: str
    pins: str
    created: int
    bot_id: int
    name: str
    house: bool
    owner_id: int | None
    owner: str | None
    team: str | None
    erased: bool


def select_versions() -> Select[*tuple[Any, ...]]:
    version = (Version.id, Version.number, Version.digest, Version.pins, Version.created)
    bot = (Bot.id, Bot.name, Bot.house, Bot.owner_id, User.name, User.team, Bot.erased)
    return select_columns(*map(col, (*version, *bot))).join_from(Version, Bot).outerjoin(User)


_BY_ID = select_versions().where(col(Version.id).in_(bindparam("ids", expanding=True)))


def load_versions(
    session: Session, query: Select[*tuple[Any, ...]], values: dict[str, Any] | None = None
) -> list[BotVersion]:
    """Run a query for versions. It sorts in Python, as each database has its own collation."""
    versions = [BotVersion(*row) for row in session.execute(query, values)]
    return sorted(versions, key=lambda version: (version.name, version.number))


def find_by_name(session: Session, course_id: int, name: str) -> Bot | None:
    query = select(Bot).where(Bot.course_id == course_id, Bot.key == name_key(name))
    return session.exec(query).first()


def names(session: Session, course_id: int) -> Sequence[str]:
    return session.exec(select(Bot.name).where(Bot.course_id == course_id)).all()


def owned_by(session: Session, user_ids: Collection[int]) -> Sequence[Bot]:
    """List the bots that these users own, oldest first."""
    query = select(Bot).where(col(Bot.owner_id).in_(user_ids))
    return session.exec(query.order_by(col(Bot.id))).all()


def versions_of(session: Session, course_id: int, name: str) -> list[BotVersion]:
    query = select_versions().where(col(Bot.course_id) == course_id, col(Bot.key) == name_key(name))
    return load_versions(session, query)


def by_id(session: Session, ids: Iterable[int]) -> list[BotVersion]:
    return load_versions(session, _BY_ID, {"ids": list(ids)})


def add_version(session: Session, bot: Bot, bundle: Bundle, pins: Sequence[str]) -> BotVersion:
    """Store a bundle, unless it is stored already, and give the bot's version with that content."""
    if not _has_archive(session, bundle.digest):
        add_archive(session, bundle.digest, bundle.to_zip())
    return version_of_archive(session, bot, bundle.digest, pins)


def version_of_archive(
    session: Session, bot: Bot, digest: str, pins: Sequence[str], sent: int | None = None
) -> BotVersion:
    """Find the bot's version with this stored content, or add a new one if there is none.

    `sent` is when its upload arrived, if it came from one.
    """
    session.add(bot)
    session.flush()
    own = Version.bot_id == bot.id
    version = session.exec(select(Version).where(own, Version.digest == digest)).first()
    if version is None:
        number = (session.exec(select(func.max(Version.number)).where(own)).one() or 0) + 1
        version = Version(bot_id=bot.id, number=number, digest=digest, pins=" ".join(pins))
        version.created = sent or version.created
        session.add(version)
        session.flush()
    return by_id(session, [version.id])[0]


def set_note(session: Session, version_id: int, note: str) -> None:
    session.get_one(Version, version_id).note = note or None


def notes(session: Session, bot_id: int) -> dict[int, str | None]:
    """Give the author's note on each of a bot's versions, by version id."""
    return dict(
        session.exec(select(Version.id, Version.note).where(Version.bot_id == bot_id)).all()
    )


def add_archive(session: Session, digest: str, archive: bytes) -> None:
    if not _has_archive(session, digest):
        session.add(Archive(digest=digest, zip=archive))
        session.flush()


def _has_archive(session: Session, digest: str) -> bool:
    return session.exec(select(Archive.digest).where(Archive.digest == digest)).first() is not None


def archive(session: Session, digest: str) -> bytes:
    if (found := session.exec(select(Archive.zip).where(Archive.digest == digest)).first()) is None:
        raise PlatformError("The bot's files are missing from the database.")
    return found


def unused_digests(session: Session, digests: Collection[str]) -> set[str]:
    """Pick the digests that this arena has had, and no longer has as an entry or waiting upload."""
    versions = select(Version.digest).where(col(Version.digest).in_(digests))
    uploads = select(Submission.digest).where(col(Submission.digest).in_(digests))
    entered = versions.join(Entry).where(Entry.active)
    known = {*session.exec(versions), *session.exec(uploads)}
    used = {
        *session.exec(entered),
        *session.exec(uploads.where(Submission.state == UploadState.WAITING)),
    }
    return {digest for digest in known - used if digest}


def _has_version(session: Session, digest: str) -> bool:
    return session.exec(select(Version.id).where(Version.digest == digest)).first() is not None


def drop_archive_if_unused(session: Session, digest: str) -> None:
    is_needed = col(Submission.state).in_(MAY_BE_CHECKED) | col(Submission.is_kept)
    uploads = select(Submission.id).where(is_needed, Submission.digest == digest)
    if not _has_version(session, digest) and session.exec(uploads).first() is None:
        session.execute(delete(Archive).where(col(Archive.digest) == digest))
