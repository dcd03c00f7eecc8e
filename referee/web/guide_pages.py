"""The manual as pages, and what an author downloads."""

import posixpath
from functools import cache

from fastapi import Request, Response
from fastapi.responses import PlainTextResponse
from markupsafe import Markup

from referee.common.errors import NotFound
from referee.play.bundle.bundle import zip_of
from referee.play.bundle.examples import bundled_files, starter
from referee.play.languages.known import LANGUAGES, PYTHON, SOURCE_SUFFIXES
from referee.web.markdown import manual_html
from referee.web.render import attachment, render
from referee.web.session import ServiceForVisitor, readers_router
from referee.web.wheel import WHEEL_NAME, own_wheel

_FILES = bundled_files()

router = readers_router()


@router.get("/guide")
def first_page(request: Request, service: ServiceForVisitor) -> Response:
    return page(request, service, "writing-a-bot")


@router.get("/guide/{page}")
def page(request: Request, _: ServiceForVisitor, page: str) -> Response:
    if f"docs/{page}.md" not in _FILES:
        raise NotFound(f"The guide has no page {page!r:.60}.")
    title, html = _rendered(page)
    return render(request, "guide.html", name=page, title=title, html=html)


@router.get("/guide/files/{path:path}")
def file(path: str) -> Response:
    """Send a file that the guide links to: an example's code, or the protocol."""
    if path not in _FILES or not path.endswith((*SOURCE_SUFFIXES, ".proto")):
        raise NotFound(f"The guide has no file {path!r:.60}.")
    return PlainTextResponse(_FILES[path].read_bytes())


@router.get("/starter.zip")
def starter_zip(language: str = PYTHON) -> Response:
    if language != PYTHON and language not in LANGUAGES:
        raise NotFound(f"There is no starter in {language!r:.60}.")
    files = {f"mybot/{name}": file for name, file in starter(language).files.items()}
    return Response(zip_of(files), 200, attachment("mybot.zip"), "application/zip")


@router.get("/install/{wheel}")
def install(wheel: str) -> Response:
    if wheel != WHEEL_NAME:
        raise NotFound(f"This server has {WHEEL_NAME}. Copy the command from the site again.")
    return Response(own_wheel(), media_type="application/zip")


@cache
def _rendered(page: str) -> tuple[str, Markup]:
    text = _FILES[f"docs/{page}.md"].read_text(encoding="utf-8")
    return text.partition("\n")[0].lstrip("# "), manual_html(text, _address_of)


def _address_of(link: str) -> str | None:
    """None for what is only in the repository, such as the arena's own code."""
    if link.startswith(("#", "https:")):
        return link
    target, mark, anchor = link.partition("#")
    if (path := posixpath.normpath(f"docs/{target}")) not in _FILES:
        return None
    is_page = path.startswith("docs/")
    return (
        f"/guide/{target.removesuffix('.md')}{mark}{anchor}" if is_page else f"/guide/files/{path}"
    )
