import pytest
from rich.console import Console

from referee.cli.table import table_lines

ROWS = [[1, "otter", "ok"], [200, "猫", ""]]


@pytest.mark.parametrize(
    ("width", "rows", "expected"),
    [
        (16, ROWS, ["  #  Bot    Note", "  1  otter  ok", "200  猫"]),
        (15, ROWS, ["  #  Bot   Note", "  1  otte  ok", "     r", "200  猫"]),
        (80, [[1, "a", "two\nlines"]], ["#  Bot  Note", "1  a    two", "        lines"]),
        (80, [[1, "[red]a", ""]], ["#  Bot     Note", "1  [red]a"]),
        (80, [], ["#  Bot  Note"]),
    ],
    ids=["fits exactly", "folded", "two lines", "markup", "no rows"],
)
def test_columns_line_up(width, rows, expected):
    lines = table_lines(Console(width=width), [">#", "Bot", "Note"], rows)
    assert [line.plain for line in lines] == expected
