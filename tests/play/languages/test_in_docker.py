"""Each language in real containers: its games, its limits and its faults."""

import pytest

from referee.common.errors import Rejected
from referee.common.limits import Limits
from referee.play.bundle.examples import starter
from referee.play.languages.known import LANGUAGES
from referee.play.sandbox.process import ProcessProvider
from tests.support.bots import bot, events_by_game, play
from tests.support.languages import bundle_of, each_language, starter_text
from tests.support.marks import soak

# By language: where the starter answers, and code that fills the memory or makes much garbage.
ANSWERS_AT = {"java": "Move move = choose", "javascript": "const move = choose", "c": 'printf("%s'}
HOARDS = {
    "c": "void *malloc(size_t); for (void *volatile p;;) memset(p = malloc(1 << 20), 1, 1 << 20);",
    "java": "for (var all = new ArrayList<long[]>(); line != null;) all.add(new long[100_000]);",
    "javascript": "for (const all = []; line; ) all.push(new Array(100_000).fill(0.5));",
}
CHURNS = {
    "java": "for (int n = 0; n < 3; n++) kept[(int) (turn++ % 1250)] = new long[20_000];",
    "javascript": "for (let n = 0; n < 3; n++) kept[turn++ % 1250] = new Array(20_000).fill(0.5);",
}
KEEPS = {
    "java": ("record Move", "static long turn; static long[][] kept = new long[1250][];"),
    "javascript": ("function choose", "let turn = 0; const kept = [];"),
}


def changed(language, *insertions):
    text = starter_text(language)
    for before, code in insertions:
        assert before in text
        text = text.replace(before, f"{code}\n{before}")
    return bundle_of({LANGUAGES[language].usual_file: text})


@each_language
@pytest.mark.parametrize(
    ("rules", "seats"), [("classic", 2), ("family+ten-either+three-skips+dealer-slip", 4)]
)
def test_the_starter_plays_the_very_games_of_its_python_twin(docker, language, rules, seats):
    others = [bot("random"), bot("hoarder"), bot("counter")][: seats - 1]

    own = play(docker, [starter(language), *others], 200, rules=rules)
    twin = play(ProcessProvider(print), [bot("greedy"), *others], 200, rules=rules)

    assert own.bots[0].fault_counts == {}
    assert events_by_game(own) == events_by_game(twin)


@pytest.mark.parametrize("language", ["c", "javascript", soak("java")])
def test_a_bot_that_fills_its_memory_has_that_fault(docker, language):
    hoarder = changed(language, (ANSWERS_AT[language], HOARDS[language]))
    own = play(docker, [hoarder, bot("random")], 1, crashes=0, decision_time=20).bots[0]
    assert own.fault_counts == {"memory": 1}, own.faults


@pytest.mark.parametrize("language", ["javascript", soak("java")])
def test_a_runtime_fits_the_default_memory_with_200_mb_in_use_and_much_garbage(docker, language):
    busy = changed(language, (ANSWERS_AT[language], CHURNS[language]), KEEPS[language])
    own = play(docker, [busy, bot("random")], 100).bots[0]
    assert own.fault_counts == {}, own.faults
    assert own.usage.peak_memory > 200e6


@pytest.mark.parametrize(
    ("language", "at", "said"),
    [
        ("c", "const char *best_card", "error: 'oops' undeclared"),
        soak("cpp", "Move best =", "error: 'oops' was not declared in this scope"),
        soak("java", "Move best =", "error: cannot find symbol"),
        soak("go", "best := ", "undefined: oops"),
        soak("rust", "let mut best", "error[E0425]: cannot find value `oops`"),
    ],
)
def test_a_compilers_error_reaches_the_author_with_its_file_and_line(docker, language, at, said):
    broken = changed(language, (at, "oops = 1;"))
    ((name, file),) = broken.files.items()
    line = file.data.decode().partition("oops")[0].count("\n") + 1

    with pytest.raises(Rejected) as refusal:
        docker.prepare(broken, Limits())

    assert str(refusal.value).startswith("It does not compile.\n")
    assert said in str(refusal.value)
    assert f"{name}:{line}:" in str(refusal.value)


def test_a_syntax_error_in_javascript_reaches_the_author(docker):
    own = play(docker, [bundle_of({"bot.js": "\nlet = = 1;"}), bot("random")], 1).bots[0]
    assert "exited with status 1" in own.start_error
    assert ("bot.js:2" in own.log, "SyntaxError" in own.log) == (True, True)
