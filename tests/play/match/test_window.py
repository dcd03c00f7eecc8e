from types import SimpleNamespace

from referee.common.limits import MB
from referee.play.match.window import Window


def test_the_budget_stays_below_what_was_in_use_when_the_machine_ran_out():
    window = Window(SimpleNamespace(memory=800 * MB))
    window.set_budget(2000 * MB)

    window.shrink()
    window.set_budget(2000 * MB)

    assert window.budget == 600 * MB
