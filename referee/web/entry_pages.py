"""Entering a bot from the browser, and following its check."""

import shlex
from contextlib import suppress
from typing import Annotated

from fastapi import Query, Response
from starlette.concurrency import run_in_threadpool

from arena_sdk._text import NotText, decode_text
from referee.common.errors import ArenaError, Forbidden, InputError, NotFound, TooLarge, TooOften
from referee.contest.core.access import Role
from referee.play.bundle.examples import example
from referee.play.bundle.pack import read_stored_zip
from referee.web.address import is_plain_by_choice, site_address
from referee.web.render import link, redirect, render
from referee.web.session import AnyVisit, Visit, readers_router
from referee.web.site import site_of
from referee.web.upload import MAX_EDITED, take_form
from referee.web.wheel import WHEEL_NAME

_ATTEMPTS_SHOWN = 100
_STARTER = example("starter").files

router = readers_router()


@router.get("/t/{tournament}/enter")
def enter(visit: AnyVisit, spec: Annotated[str, Query(alias="edit")] = "") -> Response:
    """Show the entry form. `edit` names a version of the visitor's to edit, not the starter."""
    if not spec:
        return _entry_page(visit, {})
    bundle = read_stored_zip(visit.service.source(spec).archive, spec)
    file = bundle.files.get(bundle.manifest.entry.partition(":")[0])
    if not file or len(file.data) > MAX_EDITED:
        raise InputError(f"{spec} has no Python file that the editor can hold. Download its code.")
    try:
        code = decode_text(file.data)
    except NotText as error:
        raise InputError(f"The code of {spec} {error}") from None
    others = [path for path in bundle.files if bundle.files[path] != file and path not in _STARTER]
    return _entry_page(visit, {"code": code, "name": spec.partition("@")[0]}, other_files=others)


@router.post("/t/{tournament}/enter")
async def submit(visit: AnyVisit) -> Response:
    try:
        report = await take_form(visit)
    except (InputError, Forbidden, TooLarge, TooOften) as error:
        form = getattr(visit.request.state, "form", None)
        fields = form.fields if form else {}
        return await run_in_threadpool(_entry_page, visit, fields, error)
    return redirect(link(visit.name, "submissions", report.id))


def _entry_page(
    visit: Visit,
    fields: dict[str, str],
    problem: ArenaError | None = None,
    other_files: list[str] | None = None,
) -> Response:
    url = site_address(visit.request)
    package = site_of(visit.request).install_from or f"{url}/install/{WHEEL_NAME}"
    return render(
        visit.request,
        "enter.html",
        problem,
        fields=fields,
        other_files=other_files,
        is_plain_by_choice=is_plain_by_choice(visit.request),
        starter=_STARTER["bot.py"].data.decode(),
        quoted={"package": shlex.quote(package), "url": shlex.quote(url)}
        | {"name": shlex.quote(visit.name)},
    )


@router.get("/t/{tournament}/submissions/{id}")
def submission(visit: AnyVisit, id: int) -> Response:
    report, progress, standing = visit.service.show_submission(id), None, None
    if report.is_entered:
        with suppress(NotFound):
            progress = visit.service.progress(visit.name, f"{report.name}@{report.version}")
            standing = visit.service.show_bot(visit.name, report.name).standing
    return render(
        visit.request,
        "submission.html",
        report=report,
        progress=progress,
        standing=standing if standing and standing.version == report.version else None,
        reproduce=shlex.join(["arena", "play", "mybot", *report.reproduce]),
    )


@router.get("/t/{tournament}/mine")
def mine(visit: AnyVisit, attempts: bool = False) -> Response:
    """Show the visitor's bots and attempts. Someone with just one bot is sent to its page."""
    visit.service.caller.require(Role.USER)
    names = visit.tournament.entered + visit.tournament.withdrawn
    if len(names) == 1 and not attempts:
        return redirect(link(visit.name, "bots", names[0]))
    found = visit.service.list_submissions(visit.name, visit.service.caller.name, _ATTEMPTS_SHOWN)
    return render(visit.request, "mine.html", attempts=found)
