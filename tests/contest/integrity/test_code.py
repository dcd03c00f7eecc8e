import re

import pytest

from referee.contest.integrity.code import MAX_SOURCE_SIZE, read_code, same_code, similar_code
from referee.play.bundle.bundle import Bundle, File
from referee.play.bundle.examples import EXAMPLES, example
from referee.play.languages.known import LANGUAGES
from tests.support.bots import BOTS, GREEDY, otter
from tests.support.command import ROOT
from tests.support.languages import starter_text
from tests.support.pages import blocks

ORIGINAL = '''\
from arena_sdk import Bot, Play


def danger(view, move):
    """How likely the next seat is to have an answer."""
    seen = [event.card.rank for event in view.history if isinstance(event, Play)]
    answers = sum(4 - seen.count(rank) % 4 for rank in ("4", "9", "10", "K"))
    if move.count > 92:
        return answers / 16 - 0.3
    return 0.05 * (99 - move.count) ** 0.5


class Wary(Bot):
    def act(self, view):
        best, lowest = None, float("inf")
        for move in view.moves:
            score = danger(view, move) + (0.4 if view.rules.is_safe(move.card) else 0)
            if score < lowest:
                best, lowest = move, score
        return best
'''
DISGUISED = """\
import math
from arena_sdk import Bot, Move, Play, View

class Champion(Bot):
  '''All my own work.'''
  def act(self, v: View) -> Move:
    (pick, least) = (None, float('inf'))
    for m in v.moves:  # every option
      cost = risk(v, m) + (
        0.4 if v.rules.is_safe(m.card) else 0
      )
      if (cost < least): pick, least = m, cost
    return pick

def risk(v: View, m: Move) -> float:
  gone = [e.card.rank for e in v.history if isinstance(e, Play)]
  n = sum(4 - gone.count(r) % 4 for r in ('4', '9', '10', 'K',))
  if (m.count > 92): return (n / 16) - 0.3
  return 0.05 * (99 - m.count) ** 0.5
"""


def codes_of(bots, authors=()):
    """`bots` has each one's files, or its bot.py, by name. Each has its own author by default."""
    codes = []
    for name, files in bots.items():
        files = {"bot.py": files} if isinstance(files, str) else files
        files = {p: File(f.encode()) if isinstance(f, str) else f for p, f in files.items()}
        codes.append(read_code(Bundle(files, name), name, dict(authors).get(name, name)))
    return codes


def findings(bots, authors=(), plain=frozenset()):
    codes = codes_of(bots, authors)
    return [
        (each.kind, each.bots) for each in (*same_code(codes, plain), *similar_code(codes, plain))
    ]


def test_identical_bots_are_one_group_whatever_they_are_called_or_saved_on():
    named = {
        "bot.py": ORIGINAL.replace("\n", "\r\n"),
        "bot.toml": 'name = "c"',
        "README.md": "Mine.",
    }
    assert findings({"a": ORIGINAL, "b": ORIGINAL, "c": named}) == [("same-code", ["a", "b", "c"])]


def test_a_copy_is_found_after_renaming_reformatting_and_padding():
    padded = {"bot.py": DISGUISED, "more.py": (ROOT / "referee/common/locks.py").read_text()}
    assert findings({"a": ORIGINAL, "b": padded}) == [("similar-code", ["a", "b"])]


# By language, how a function starts and how a variable is declared.
DIALECTS = {
    "c": ("int {f}(int {a}, int {b})", "int {c} ="),
    "cpp": ("int {f}(int {a}, int {b})", "auto {c} ="),
    "java": ("static int {f}(int {a}, int {b})", "int {c} ="),
    "javascript": ("function {f}({a}, {b})", "let {c} ="),
    "go": ("func {f}({a} int, {b} int) int", "{c} :="),
    "rust": ("fn {f}({a}: i32, {b}: i32) -> i32", "let mut {c} ="),
}
STRATEGY = """
{start} {{
    {declare} (99 - {a}) * 3 + {b} % 7;
    if ({a} > 92 && {b} < 4) {{ {c} = {c} - 40 + {b} * {b}; }}
    if ({a} == 99 || {c} < -12) {{ return {c} / 2 - 17; }}
    if ({b} != 10 && {a} + {b} >= 85) {{ {c} += {f}({a} + 5, {b} - 1); }}
    return {c} * 11 - ({a} - 50) * ({b} + 2);
}}
"""
OTHER_STRATEGY = """
{start} {{
    {declare} 1000;
    if ({b} == 4) {{ return 0; }} else {{ {c} -= {a} << 2; }}
    if ({c} % 3 == 1) {{ {c} = {f}({b}, 0) ^ 8; }} else if ({a} <= 30) {{ {c} *= 6; }}
    return -{c} & 255 | {b} >> 1;
}}
"""


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_disguised_copy_is_found_in_each_language_and_its_starter_is_nobodys(language):
    def written(strategy, names):
        words = dict(zip("fabc", names.split(), strict=True))
        start, declare = (part.format(**words) for part in DIALECTS[language])
        return strategy.format(start=start, declare=declare, **words)

    own = written(STRATEGY, "danger count rank score")
    disguised = written(STRATEGY, "risk n r x").replace("; ", "; // Mine.\n\t")
    other = written(OTHER_STRATEGY, "danger count rank score")
    added = {"a": own, "b": disguised, "c": other, "d": "", "e": ""}
    file, first = LANGUAGES[language].usual_file, starter_text(language)

    found = findings({name: {file: first + code} for name, code in added.items()})

    assert found == [("similar-code", ["a", "b"])]


def test_one_teams_bots_may_be_alike():
    assert (
        findings({"a": ORIGINAL, "b": ORIGINAL, "c": DISGUISED}, dict.fromkeys("abc", "Red")) == []
    )


@pytest.mark.parametrize("name", ["starter", *EXAMPLES])
def test_the_scaffold_and_the_examples_do_not_count(name):
    files = example(name).files
    source = files["bot.py"].data.decode()
    bare, edited = re.sub(r" *# .*\n", "", source), source.replace("move", "m") + "\nLIMIT = 3\n"
    bots = {"a": files, "b": files, "c": files | {"bot.py": bare}, "d": files | {"bot.py": bare}}
    assert findings(bots | {"e": files | {"bot.py": edited}}) == []


def test_an_example_with_the_same_weights_of_its_own_does_count():
    files = example("learner").files | {"weights.npz": File(b"trained")}
    assert findings({"a": files, "b": files}) == [("same-code", ["a", "b"])]


def test_code_that_much_of_the_class_was_given_does_not_count():
    assert findings({f"bot{n}": f"{ORIGINAL}\nLIMIT = {n}\n" for n in range(8)}) == []


@pytest.mark.parametrize(
    ("source", "copies", "plain_players", "is_common"),
    [
        (GREEDY.replace("move.count", "-move.count"), 2, {"0", "1"}, True),
        (GREEDY.replace("move.count", "-move.count"), 2, set(), False),
        (ORIGINAL, 2, {"0", "1"}, False),
        (ORIGINAL, 6, set(), True),
    ],
    ids=["a plain line", "an odd line", "many lines", "many bots"],
)
def test_identical_code_is_common_if_it_is_obvious_or_many_have_it(
    source, copies, plain_players, is_common
):
    (finding,) = same_code(codes_of({str(n): source for n in range(copies)}), plain_players)
    assert finding.common == is_common


def test_two_who_write_hoarder_in_much_the_same_words_are_not_a_pair():
    one = otter(
        act="""
        spare = [move for move in view.moves if move.card.rank not in ("4", "9", "10", "K")]
        if len(spare) > 0:
            return sorted(spare, key=lambda move: move.count, reverse=True)[0]"""
    )
    bots = {"a": one, "b": one.replace("spare", "options")}
    assert (findings(bots), findings(bots, plain={"a", "b"})) == (
        [("similar-code", ["a", "b"])],
        [],
    )
    assert findings({"a": ORIGINAL, "b": DISGUISED}, plain={"a", "b"})


def test_only_the_start_of_a_very_large_source_is_compared():
    padding = "#" * MAX_SOURCE_SIZE + "\n"
    assert findings({"a": ORIGINAL, "b": padding + DISGUISED}) == []


def test_bots_that_were_written_apart_are_not_alike():
    manual = [
        text for page in ROOT.glob("docs/*.md") for _, _, text in blocks(page) if "(Bot):" in text
    ]
    sources = {ORIGINAL, *manual, *(path.read_text() for path in BOTS.glob("*.py"))}
    assert len(sources) > 25
    assert findings({f"bot{n}": source for n, source in enumerate(sorted(sources))}) == []


def test_code_that_cannot_be_parsed_stops_nothing():
    bots = {
        "deep": "(" * 50_000,
        "long": "x = " + "1+" * 20_000 + "1",
        "binary": {"bot.py": File(b"\xff\0")},
    }
    assert findings(bots) == []
