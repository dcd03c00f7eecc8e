import pytest

from referee.common.text import duration


@pytest.mark.parametrize(
    ("seconds", "text"),
    [(1.2, "1 second"), (119, "119 seconds"), (120, "2 minutes"), (3 * 86_400, "3 days")],
)
def test_a_duration_has_a_unit_that_agrees_with_its_number(seconds, text):
    assert duration(seconds) == text
