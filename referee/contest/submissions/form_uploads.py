"""An upload from the site's form, whose name is optional and arrives together with its file."""

import re
from pathlib import PurePosixPath

from referee.common.errors import InputError, Rejected, TooOften
from referee.contest.core.access import Caller, Role
from referee.contest.core.arena import Arena
from referee.contest.core.lookup import find_tournament, limits_of
from referee.contest.core.operations import operation
from referee.contest.submissions import bot_names, entries, uploads
from referee.contest.submissions.reports import FormUpload, SubmissionReport, Upload
from referee.play.bundle.archives import archive_stem
from referee.play.bundle.bundle import Bundle
from referee.play.bundle.pack import read_file

# What a file is called when its author gave it no thought.
_PLAIN_FILE_NAME = re.compile(
    r"(my[-_ ]?)?(bot|main|index|starter|archive|submission)[\W\d_]*", re.I
)


@operation(who=Role.USER)
def require_within_rate(arena: Arena, caller: Caller, tournament: str, per_hour: int) -> None:
    """Refuse a user who has already sent as many uploads as an hour allows."""
    if not caller.organiser:
        with arena.database.read() as session:
            uploads.require_within_rate(session, caller, per_hour)


@operation(who=Role.USER, changes=True)
def receive_form(
    arena: Arena, caller: Caller, tournament: str, form: FormUpload, per_hour: int, sent: int
) -> SubmissionReport:
    """Name, unpack and store what the form sent. `sent` is when its last byte arrived."""
    with arena.database.read() as session:
        limits = limits_of(find_tournament(session, tournament))
    stem = archive_stem(PurePosixPath(form.filename).name)
    wish = "" if _PLAIN_FILE_NAME.fullmatch(stem) else stem
    bundle: Bundle | None = None
    try:
        # So that nothing is unpacked for a sender whom `allow_upload` is about to refuse.
        require_within_rate(arena, caller, tournament, per_hour)
        bundle = read_file(form.filename, form.data, wish, limits)
    except (Rejected, InputError, TooOften) as error:
        reason = str(error)
    name = form.name or _choose_name(arena, caller, tournament, bundle.name if bundle else wish)
    upload = Upload(name, note=form.note or None)
    permit = uploads.allow_upload(arena, caller, tournament, upload, per_hour, sent)
    if bundle is None:
        return uploads.reject(arena, permit, reason, sent)
    return uploads.store(arena, caller, permit, bundle, sent)


@operation(who=Role.USER, changes=True)
def abandon_form(
    arena: Arena, caller: Caller, tournament: str, reason: str, per_hour: int, arrived: int
) -> None:
    """Record a form that never came in whole. It counts towards the rate."""
    upload = Upload(_choose_name(arena, caller, tournament, wish=""))
    permit = uploads.allow_upload(arena, caller, tournament, upload, per_hour, arrived)
    uploads.abandon_upload(arena, caller, permit, reason)


def _choose_name(arena: Arena, caller: Caller, tournament: str, wish: str) -> str:
    with arena.database.read() as session:
        owner = entries.on_behalf_of(
            session, caller.course.id, caller.user_id, by_organiser=caller.organiser
        )
        return bot_names.choose_name(session, find_tournament(session, tournament), owner, wish)
