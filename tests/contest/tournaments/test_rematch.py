"""Playing a bot's games again."""

import pytest

from referee.common.errors import InputError, NeedsConfirmation
from tests.support.games import Forfeiting, InProcess, create, exported, games_of, play_waiting


def test_only_its_games_are_played_again_on_the_same_deals_and_the_export_says_so(on_either):
    for tournament in ("cup", "smooth"):
        create(on_either, "ace", "bee", "cat", tournament=tournament, seed="1")
    play_waiting(on_either, "smooth")
    play_waiting(on_either, player=lambda name: Forfeiting() if name == "ace" else InProcess())
    on_either.close_tournament("cup")
    assert {bot.name: bot.wins for bot in on_either.standings("cup").bots}["ace"] == 0
    with pytest.raises(NeedsConfirmation, match="deletes the 20 games of ace@1"):
        on_either.rematch("cup", "ace")

    on_either.rematch("cup", "ace", confirm=True)

    assert on_either.grades("cup").provisional
    assert play_waiting(on_either) == 2
    assert games_of(on_either, "cup") == games_of(on_either, "smooth")
    assert on_either.standings("cup").bots == on_either.standings("smooth").bots
    (noted,) = exported(on_either)[0]["rematches"]
    assert (noted["bot"], noted["games"]) == ("ace", 20)
    assert on_either.list_actions().actions[-1].action == "Had 20 games of ace@1 played again."
    checked = on_either.verify("cup", lambda *_: None)
    assert (checked.ok, checked.shuffles_checked, len(checked.rematches)) == (True, True, 1)


def test_a_bot_with_no_games_is_refused(local):
    create(local, "ace", "bee")
    with pytest.raises(InputError, match="no games"):
        local.rematch("cup", "ace", confirm=True)
