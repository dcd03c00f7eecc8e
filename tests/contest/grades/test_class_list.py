from datetime import UTC, datetime

from tests.support.games import create
from tests.support.uploads import as_user, finish_check, upload

DEADLINE, LATER = datetime(2099, 5, 1, tzinfo=UTC), datetime(2099, 5, 3, tzinfo=UTC)


def test_a_team_shares_its_ban_and_its_extension_in_the_console_and_on_its_own_pages(on_either):
    create(on_either, deadline=DEADLINE)
    users = {name: as_user(on_either, name) for name in ("ada", "bob", "cyd", "dev")}
    for name in ("ada", "cyd"):
        finish_check(users[name], upload(users[name], f"{name}-bot"))
    on_either.change_team("red", ["ada", "bob"])
    on_either.set_deadline("cup", LATER, "ada")
    on_either.withdraw("cup", "ada-bot")

    rows = [(m.status, m.attempts, m.extension, m.banned_bot) for m in on_either.class_list("cup")]

    assert rows[:2] == [("not entered", 1, LATER, "ada-bot")] * 2
    assert rows[2:] == [("entered", 1, None, None), ("never tried", 0, None, None)]
    mate, other = on_either.for_token(on_either.reissue_token("bob").token), users["cyd"]
    outlines = [each.outline("cup") for each in (mate, other)]
    assert [(o.entered, o.withdrawn, not o.may_roll_back, o.extension) for o in outlines] == [
        ([], ["ada-bot"], True, LATER),
        (["cyd-bot"], [], False, None),
    ]
