"""Receive an upload, from the API or the form, and refuse it as early as possible."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager

from fastapi import Request
from starlette.concurrency import run_in_threadpool

from referee.common.errors import InputError, TooLarge, TooOften
from referee.common.limits import MB, Limits
from referee.contest.core.access import Role
from referee.contest.submissions.reports import FormUpload, SubmissionReport, Upload
from referee.play.bundle.manifest import DEFAULT_ENTRY
from referee.play.bundle.pack import check_archive_size
from referee.service.local import LocalService
from referee.web.forms import Form, reading_form, require_same_origin
from referee.web.request_body import BoundedRequest
from referee.web.session import Visit
from referee.web.site import site_of

MAX_EDITED = 1 * MB


async def take_upload(
    request: Request, service: LocalService, tournament: str, upload: Upload
) -> SubmissionReport:
    site, arrived = site_of(request), request.scope["arrived"]
    service = await run_in_threadpool(service.within, tournament=tournament)
    with _one_at_a_time(request, service), tempfile.TemporaryFile() as file:
        permit = await run_in_threadpool(
            service.allow_upload, tournament, upload, site.submissions_per_hour, int(arrived)
        )
        held_up = time.time() - arrived
        try:
            body = _bounded(request, permit.limits)
            async for chunk in body.stream():
                file.write(chunk)
        except (InputError, TooLarge) as error:
            await run_in_threadpool(service.abandon_upload, permit, str(error))
            raise
        sent = _time_sent(body, held_up)
        file.seek(0)
        async with site.unpacking:
            data = await run_in_threadpool(file.read)
            return await run_in_threadpool(service.receive_upload, permit, data, sent)


async def take_form(visit: Visit) -> SubmissionReport:
    """Receive a bot from the site's entry form, as a file or as the editor's code.

    The bot's name comes with the body, so less can be refused before it than in the API.
    """
    request, service, site = visit.request, visit.service, site_of(visit.request)
    arrived, per_hour = request.scope["arrived"], site.submissions_per_hour
    require_same_origin(request)
    service.caller.require(Role.USER)
    async with AsyncExitStack() as stack:
        stack.enter_context(_one_at_a_time(request, service))
        # A small form is read all the same, so that its refusal can give the code back.
        if not 0 < int(request.headers.get("content-length", 0)) <= 2 * MAX_EDITED:
            await run_in_threadpool(service.require_within_rate, visit.name, per_hour)
        held_up = time.time() - arrived
        try:
            body = _bounded(request, visit.tournament.limits)
            form = await stack.enter_async_context(reading_form(body, MAX_EDITED))
        except (InputError, TooLarge) as error:
            await run_in_threadpool(
                service.abandon_form, visit.name, str(error), per_hour, int(arrived)
            )
            raise
        sent = _time_sent(body, held_up)
        async with site.unpacking:
            upload = await _upload_in(form)
            return await run_in_threadpool(service.receive_form, visit.name, upload, per_hour, sent)


async def _upload_in(form: Form) -> FormUpload:
    name, note = form.text("name"), form.text("note")
    if file := form.file("file"):
        return FormUpload(file.filename or "", await file.read(), name, note)
    if form.text("code"):
        # A browser sends each line of a text area with a CRLF.
        code = form.fields["code"].replace("\r\n", "\n").encode()
        return FormUpload(form.text("filename") or DEFAULT_ENTRY, code, name, note)
    raise InputError("Choose a file, or write the bot in the editor.")


@contextmanager
def _one_at_a_time(request: Request, service: LocalService) -> Iterator[None]:
    """So that one user fills neither the disk nor the queue."""
    uploading, user_id = site_of(request).uploading, service.caller.user_id
    if user_id is not None and user_id in uploading:
        raise TooOften("Your last upload is still coming in. Wait for it to finish.")
    uploading.add(user_id)
    try:
        yield
    finally:
        uploading.discard(user_id)


def _bounded(request: Request, limits: Limits) -> BoundedRequest:
    return BoundedRequest(request, lambda size: check_archive_size(size, limits), "upload")


def _time_sent(body: BoundedRequest, held_up: float) -> int:
    """The sender is not charged for our delay, unless it was idle for that long anyway."""
    return int(time.time() - max(held_up - body.longest_pause, 0))
