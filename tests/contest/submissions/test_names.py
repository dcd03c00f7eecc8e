"""A new name may be in any script, but may not pass for one that is taken."""

import pytest

from referee.common.errors import InputError
from tests.support.games import create, enter
from tests.support.uploads import as_user, finish_check, upload


@pytest.fixture
def ada(local):
    create(local, "Alice", "Zoë's bot", "сорока", bots_per_user=20)
    local.add_user("bob")
    return as_user(local, "ada")


@pytest.mark.parametrize(
    ("name", "taken"),
    [
        ("greed\u0443", "greedy"),
        ("\u041dOARDER", "hoarder"),
        ("RANDO\u041c", "random"),
        ("randorn", "random"),
        ("c0unter", "counter"),
        ("greedy\u3164", "greedy"),
        ("gre\u034fedy", "greedy"),
        ("greedy\ufe0f", "greedy"),
        ("AIice", "Alice"),
        ("ALIC\u0415", "Alice"),
        ("Zo\u0451’s\u2800bot", "Zoë's bot"),
        ("copo\u043aa", "сорока"),
        ("b\u03bfb", "bob"),
    ],
)
def test_a_look_alike_of_a_bot_or_of_another_user_is_refused(ada, name, taken):
    with pytest.raises(InputError, match=f"looks like {taken},"):
        upload(ada, name)


@pytest.mark.parametrize("name", ["\u3164", "\u2800 \u2800", "\ufe0f", "\u0301", "\uffa0\u115f"])
def test_a_blank_name_is_refused(ada, local, name):
    for attempt in (lambda: upload(ada, name), lambda: local.add_user(name)):
        with pytest.raises(InputError, match="cannot be blank"):
            attempt()


def test_names_in_any_script_are_welcome(ada):
    names = ["жадный", "貪欲", "욕심", "लालची", "جشع", "Ωmega", "gréedy", "greedy2", "❤️", "ada"]
    assert {finish_check(ada, upload(ada, name)).state for name in names} == {"accepted"}


@pytest.mark.parametrize("name", ["greed\u0443", "\u3164"])
def test_such_a_name_that_is_already_stored_stays_valid(ada, local, name):
    enter(local, name, owner_id=ada.caller.user_id)
    assert finish_check(ada, upload(ada, name, "improved")).version == 2


def test_users_and_tournaments_clash_only_if_one_name_is_not_plain_ascii(ada, local):
    local.add_user("ml1")
    local.add_user("m11")
    for attempt in (
        lambda: local.add_user("\u0430da"),
        lambda: create(local, tournament="\u0441up"),
    ):
        with pytest.raises(InputError, match="looks like"):
            attempt()
    assert len(local.list_users(None).users) == 4
