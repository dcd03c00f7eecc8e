"""The pages are told just what the use cases would answer."""

import pytest

from referee.common.errors import ArenaError
from tests.support.games import create
from tests.support.uploads import as_user, finish_check, upload


def refusal_of(attempt):
    try:
        attempt()
    except ArenaError as error:
        return str(error)
    return None


@pytest.mark.parametrize(
    ("case", "phase", "words", "may_roll_back", "may_withdraw"),
    [
        ("last second", "open", None, True, True),
        ("late", "past its deadline", "The deadline of cup passed", False, False),
        ("extended", "open", None, True, True),
        ("extension over", "past its deadline", "Your extension in cup passed", False, False),
        ("banned", "open", "The organiser withdrew", False, True),
        ("practice", "open", "is a practice tournament", True, True),
        ("closed", "closed", "is closed", False, False),
    ],
)
def test_a_user_may_do_what_the_outline_says(
    local, clock, case, phase, words, may_roll_back, may_withdraw
):
    create(local, deadline=clock.after(100), seed="1" if case == "practice" else None)
    ada = as_user(local, "ada")
    finish_check(local, upload(local, "ace", owner="ada"))
    if case in ("extended", "extension over"):
        local.set_deadline("cup", clock.after(200), "ada")
    if case == "banned":
        local.withdraw("cup", "ace")
    if case == "closed":
        local.close_tournament("cup")
    clock.now += {"late": 101, "extended": 200, "extension over": 201}.get(case, 100)

    outline = ada.outline("cup")

    assert outline.phase == phase
    assert words in outline.refusal if words else outline.refusal is None
    assert refusal_of(lambda: upload(ada, "ace", "new")) == outline.refusal
    assert outline.may_roll_back == may_roll_back
    assert may_roll_back != bool(refusal_of(lambda: ada.roll_back("cup", "ace@1")))
    assert outline.may_withdraw == may_withdraw
    assert may_withdraw != bool(refusal_of(lambda: ada.withdraw("cup", "ace")))
