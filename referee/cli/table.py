"""Laying out a table for the terminal."""

from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.text import Text

from referee.common.text import printable

_GAP = "  "


def table_lines(
    console: Console, headings: Sequence[str], rows: Iterable[Sequence[object]]
) -> list[Text]:
    """Lay out a table as lines. Rich's tables are slow, so they are used only to fold cells."""
    is_right = [heading.startswith(">") for heading in headings]
    titles = [Text(printable(heading.removeprefix(">")), "bold") for heading in headings]
    cells = [titles] if any(titles) else []
    cells += [[c if isinstance(c, Text) else Text(printable(str(c))) for c in row] for row in rows]
    widths = [max(cell.cell_len for cell in column) for column in zip(*cells, strict=True)]
    fits = sum(widths) + len(_GAP) * (len(widths) - 1) <= console.width
    if fits and not any("\n" in cell or "\t" in cell for row in cells for cell in row):
        lines = [Text(_GAP).join(map(_padded, row, widths, is_right)) for row in cells]
    else:
        lines = _folded(console, cells, is_right)
    for line in lines:
        line.rstrip()
    return lines


def _padded(cell: Text, width: int, is_right: bool) -> Text:
    spaces = " " * (width - cell.cell_len)
    return Text.assemble(spaces, cell) if is_right else Text.assemble(cell, spaces)


def _folded(console: Console, cells: list[list[Text]], is_right: list[bool]) -> list[Text]:
    from rich.table import Table

    table = Table(box=None, pad_edge=False, show_header=False)
    for right in is_right:
        table.add_column(justify="right" if right else "left", overflow="fold")
    for row in cells:
        table.add_row(*row)
    return [
        Text.assemble(*((piece.text, piece.style or "") for piece in line))
        for line in console.render_lines(table, pad=False)
    ]
