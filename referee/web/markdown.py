"""Markdown as HTML. Raw HTML in it stays text, and it loads no image."""

import itertools
import re
from collections.abc import Callable
from functools import lru_cache

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

_parser = MarkdownIt("js-default").disable("image")


@lru_cache(maxsize=64)
def description_html(text: str) -> Markup:
    """Render a description as HTML, with its headings renumbered to go under the page's own."""
    tokens = _parser.parse(text)
    _renumber_headings(tokens, top=2)
    return _render(tokens)


def manual_html(text: str, address_of: Callable[[str], str | None]) -> Markup:
    """Render a manual page. `address_of` gives each link's address, or None to make it text."""
    tokens = _parser.parse(text)
    for token, following in itertools.pairwise(tokens):
        if token.type == "heading_open":
            token.attrSet("id", re.sub(r"[^\w -]", "", following.content.lower()).replace(" ", "-"))
        is_dead = False
        for child in following.children or ():
            if child.type == "link_open":
                address = address_of(str(child.attrs["href"]))
                child.attrs["href"], is_dead = address or "", not address
            if child.type in ("link_open", "link_close"):
                child.hidden = is_dead
    return _render(tokens)


def _renumber_headings(tokens: list[Token], top: int) -> None:
    """So that no level is skipped, whichever the writer used."""
    above: list[str] = []
    for token in tokens:
        if token.type == "heading_open":
            above = [*(tag for tag in above if tag < token.tag), token.tag]
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(top + len(above) - 1, 6)}"


def _render(tokens: list[Token]) -> Markup:
    for token in tokens:
        # A column's alignment is an inline style, which the content security policy forbids.
        token.attrs.pop("style", None)
    html = _parser.renderer.render(tokens, _parser.options, {})
    # What may scroll must take the keyboard's focus. Text has no "<" left, so these are all tags.
    for tag, replacement in {
        "<pre>": '<pre tabindex="0">',
        "<table>": '<div class="scroll" tabindex="0"><table>',
        "</table>": "</table></div>",
        "<th></th>": "<td></td>",
    }.items():
        html = html.replace(tag, replacement)
    return Markup(html)
