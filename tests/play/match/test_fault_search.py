from referee.play.match.fault_search import CAUTIOUS_TURNS, FaultSearch, State

ISOLATING = FaultSearch().after_failure(3)
CAUTIOUS = ISOLATING.after_answer().after_failure(1)


def answered(search, times):
    for _ in range(times):
        search = search.after_answer()
    return search


def test_a_bot_that_answers_goes_on_getting_batches():
    assert not answered(FaultSearch(), 5).asks_singly


def test_a_failed_batch_is_asked_again_singly_until_each_turn_was_answered():
    assert (answered(ISOLATING, 2).state, ISOLATING.asks_singly) == (State.ISOLATING, True)
    assert answered(ISOLATING, 3) == FaultSearch()


def test_after_a_game_is_found_at_fault_batches_resume_only_after_many_answers():
    assert answered(CAUTIOUS, CAUTIOUS_TURNS - 1).asks_singly
    assert answered(CAUTIOUS, CAUTIOUS_TURNS) == FaultSearch()


def test_a_failure_while_cautious_starts_the_caution_again():
    assert answered(CAUTIOUS, 10).after_failure(1) == FaultSearch(State.CAUTIOUS, CAUTIOUS_TURNS)
