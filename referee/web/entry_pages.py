"""Entering a bot from the browser, and following its check."""

import posixpath
import shlex
from contextlib import suppress
from typing import Annotated

from fastapi import Query, Response
from starlette.concurrency import run_in_threadpool

from arena_sdk._text import NotText, decode_text
from referee.common.errors import ArenaError, Forbidden, InputError, NotFound, TooLarge, TooOften
from referee.contest.core.access import Role
from referee.play.bundle.examples import starter
from referee.play.bundle.manifest import DEFAULT_ENTRY
from referee.play.bundle.pack import read_stored_zip
from referee.play.languages.known import COMMAND, PYTHON, SOURCE_SUFFIXES, TITLES, language_of
from referee.web.address import is_plain_by_choice, site_address
from referee.web.render import link, redirect, render
from referee.web.session import AnyVisit, Visit, readers_router
from referee.web.site import site_of
from referee.web.upload import MAX_EDITED, take_form
from referee.web.wheel import WHEEL_NAME

_ATTEMPTS_SHOWN = 100
_ARCHIVES = (".zip", ".tar", ".gz", ".tgz", ".bz2", ".xz")
_SCAFFOLD = starter(PYTHON).files

router = readers_router()


@router.get("/t/{tournament}/enter")
def enter(
    visit: AnyVisit, spec: Annotated[str, Query(alias="edit")] = "", language: str = ""
) -> Response:
    """Show the entry form. The editor has a language's starter, or the version named by `edit`."""
    if not spec:
        return _entry_page(visit, {}, language=language)
    bundle = read_stored_zip(visit.service.source(spec, visit.name).archive, spec)
    entry = bundle.manifest.entry.partition(":")[0]
    file = None if bundle.manifest.command else bundle.files.get(entry)
    if not file or len(file.data) > MAX_EDITED:
        raise InputError(f"{spec} has no source file that the editor can hold. Download its code.")
    try:
        code = decode_text(file.data)
    except NotText as error:
        raise InputError(f"The code of {spec} {error}") from None
    others = [path for path in bundle.files if path != entry and path not in _SCAFFOLD]
    filename = posixpath.basename(entry) if bundle.manifest.language else DEFAULT_ENTRY
    fields = {"code": code, "name": spec.partition("@")[0], "filename": filename}
    return _entry_page(visit, fields, other_files=others)


@router.post("/t/{tournament}/enter")
async def submit(visit: AnyVisit) -> Response:
    try:
        report = await take_form(visit)
    except (InputError, Forbidden, TooLarge, TooOften) as error:
        form = getattr(visit.request.state, "form", None)
        fields = form.fields if form else {}
        return await run_in_threadpool(_entry_page, visit, fields, error)
    # So that a second try opens the same editor, with its draft.
    language = language_of(visit.request.state.form.text("filename"))
    return redirect(link(visit.name, "submissions", report.id, language=language and language.name))


def _entry_page(
    visit: Visit,
    fields: dict[str, str],
    problem: ArenaError | None = None,
    other_files: list[str] | None = None,
    language: str = "",
) -> Response:
    names = visit.tournament.languages or [
        each.name for each in visit.service.list_languages().languages
    ]
    offered = {name: TITLES[name] for name in names if name != COMMAND}
    if filename := fields.get("filename"):
        language = found.name if (found := language_of(filename)) else PYTHON
    elif language not in offered:
        language = next(iter(offered), PYTHON)
    first_bot = starter(language)
    url = site_address(visit.request)
    package = site_of(visit.request).install_from or f"{url}/install/{WHEEL_NAME}"
    return render(
        visit.request,
        "enter.html",
        problem,
        fields=fields,
        other_files=other_files,
        is_plain_by_choice=is_plain_by_choice(visit.request),
        offered=offered,
        language=language,
        filename=filename or first_bot.manifest.entry,
        starter=first_bot.files[first_bot.manifest.entry].data.decode(),
        accepted=",".join([*SOURCE_SUFFIXES, *_ARCHIVES]),
        quoted={"package": shlex.quote(package), "url": shlex.quote(url)}
        | {"name": shlex.quote(visit.name)},
    )


@router.get("/t/{tournament}/submissions/{id}")
def submission(visit: AnyVisit, id: int, language: str | None = None) -> Response:
    report, progress, standing = visit.service.show_submission(id), None, None
    if report.is_entered:
        with suppress(NotFound):
            progress = visit.service.progress(visit.name, f"{report.name}@{report.version}")
            standing = visit.service.show_bot(visit.name, report.name).standing
    return render(
        visit.request,
        "submission.html",
        report=report,
        language=language,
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
