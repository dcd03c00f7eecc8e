import pytest

from referee.play.match.fault_search import CAUTIOUS_TURNS, FaultSearch, State

FRESH, REUSED = False, True


def answered(search, times):
    for _ in range(times):
        search = search.after_answer()
    return search


def isolating(sandbox=FRESH):
    return FaultSearch().after_failure(3, sandbox)


def cautious():
    return isolating().after_failure(1, FRESH)


def test_a_bot_that_answers_goes_on_getting_batches():
    search = answered(FaultSearch(), 5)
    assert (search.state, search.asks_singly, search.crashes) == (State.BATCHING, False, 0)


@pytest.mark.parametrize(("sandbox", "crashes"), [(FRESH, 1), (REUSED, 0)])
def test_a_failed_batch_is_asked_again_singly_and_counts_only_in_a_fresh_sandbox(sandbox, crashes):
    search = isolating(sandbox)
    assert (search.state, search.asks_singly, search.crashes) == (State.ISOLATING, True, crashes)


@pytest.mark.parametrize(("sandbox", "crashes"), [(FRESH, 1), (REUSED, 0)])
def test_batches_resume_when_each_turn_of_the_failed_one_was_answered(sandbox, crashes):
    assert answered(isolating(sandbox), 2).state is State.ISOLATING
    assert answered(isolating(sandbox), 3) == FaultSearch(crashes=crashes)


@pytest.mark.parametrize("sandbox", [FRESH, REUSED])
def test_a_failure_that_repeats_while_isolating_is_one_crash_in_all(sandbox):
    search = isolating(sandbox).after_answer().after_failure(1, FRESH)
    assert (search.state, search.asks_singly, search.crashes) == (State.CAUTIOUS, True, 1)


def test_batches_resume_after_enough_cautious_turns():
    assert answered(cautious(), CAUTIOUS_TURNS - 1).state is State.CAUTIOUS
    assert answered(cautious(), CAUTIOUS_TURNS) == FaultSearch(crashes=1)


def test_a_failure_while_cautious_is_another_crash_and_starts_the_caution_again():
    search = answered(cautious(), 10).after_failure(1, FRESH)
    assert (search.state, search.turns_left, search.crashes) == (State.CAUTIOUS, CAUTIOUS_TURNS, 2)


def test_crashes_add_up_across_searches():
    assert answered(isolating(), 3).after_failure(8, FRESH).crashes == 2
