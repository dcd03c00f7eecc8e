"""Receive an upload, and refuse it as early as possible."""

import asyncio
import tempfile
import time
from typing import IO

from fastapi import Request
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Receive, Scope, Send

from referee.bundle.pack import check_zip_size
from referee.errors import InputError, TooLarge, TooOften
from referee.limits import Limits
from referee.service.local import LocalService
from referee.submissions.reports import SubmissionReport, Upload
from referee.web.site import site_of

_IDLE_TIMEOUT_SECONDS = 60


class NoteArrival:
    """Middleware that notes when a request came in, before it waits for a thread."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._app({**scope, "arrived": time.time()}, receive, send)


async def take_upload(
    request: Request, service: LocalService, tournament: str, upload: Upload
) -> SubmissionReport:
    site, user_id = site_of(request), service.caller.user_id
    # So that one user fills neither the disk nor the queue.
    if user_id is not None and user_id in site.uploading:
        raise TooOften("Your last upload is still coming in. Wait for it to finish.")
    site.uploading.add(user_id)
    try:
        arrived, per_hour = request.scope["arrived"], site.submissions_per_hour
        permit = await run_in_threadpool(
            service.allow_upload, tournament, upload, per_hour, int(arrived)
        )
        with tempfile.TemporaryFile() as file:
            held_up = time.time() - arrived
            try:
                longest_pause = await _spool(request, file, permit.limits)
            except (InputError, TooLarge) as error:
                await run_in_threadpool(service.abandon_upload, permit, str(error))
                raise
            # The sender is not charged for our delay, unless it was idle for that long anyway.
            sent = int(time.time() - max(held_up - longest_pause, 0))
            async with site.unpacking:
                data = await run_in_threadpool(file.read)
                return await run_in_threadpool(service.receive_upload, permit, data, sent)
    finally:
        site.uploading.discard(user_id)


async def _spool(request: Request, file: IO[bytes], limits: Limits) -> float:
    """Returns the longest wait for a piece of the body, in seconds."""
    check_zip_size(int(request.headers.get("content-length", 0)), limits)
    longest_pause, last = 0.0, time.monotonic()
    try:
        async with asyncio.timeout(_IDLE_TIMEOUT_SECONDS) as silence:
            async for chunk in request.stream():
                longest_pause = max(longest_pause, time.monotonic() - last)
                check_zip_size(file.tell() + len(chunk), limits)
                file.write(chunk)
                last = time.monotonic()
                silence.reschedule(asyncio.get_running_loop().time() + _IDLE_TIMEOUT_SECONDS)
    except (TimeoutError, ClientDisconnect):
        raise InputError("The upload broke off. Send it again.") from None
    file.seek(0)
    return longest_pause
