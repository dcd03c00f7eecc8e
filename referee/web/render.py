"""Templates, and the few helpers that they use."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from referee.core.access import ANONYMOUS
from referee.results.reports import Meeting, Standing, VersionReport
from referee.text import plural, printable

_SHADES = 4
_SHARE_PER_SHADE = 0.04


@dataclass(frozen=True)
class Scale:
    """Places ratings along a bar that all the intervals fit on."""

    low: float
    high: float

    @classmethod
    def of(cls, rated: Iterable[Standing | VersionReport]) -> "Scale":
        ends = [end for each in rated for end in (each.low, each.high) if end is not None]
        return cls(min(ends, default=0) - 5, max(ends, default=0) + 5)

    def __call__(self, elo: float) -> str:
        return f"{2 + 96 * (elo - self.low) / (self.high - self.low):.2f}%"


def _shade(meeting: Meeting) -> str:
    """In 99 a few percent is a clear lead, so the steps are small."""
    steps = min(round(abs(meeting.share - 0.5) / _SHARE_PER_SHADE), _SHADES)
    return f"{'up' if meeting.share > 0.5 else 'down'}{steps}"


def _link(tournament: str, *parts: str) -> str:
    return "/t/" + "/".join(quote(part, safe="") for part in (tournament, *parts))


_templates = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.globals.update(link=_link, plural=plural, scale_of=Scale.of)
_templates.filters.update(
    printable=printable, shade=_shade, thousands="{:,}".format, percent="{:.1%}".format
)


def render(request: Request, template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
    caller = getattr(request.state, "caller", ANONYMOUS)
    common = {"request": request, "visitor": caller, "page": template, "tournament": None}
    return HTMLResponse(_templates.get_template(template).render(common | values), status)
