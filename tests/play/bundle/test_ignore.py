"""Git is the reference for what .arenaignore means."""

import os
import random
import subprocess

import pytest

from referee.common.errors import Rejected
from referee.play.bundle.ignore import IgnoreRules

NAMES = ["a", "b", "ab", "ba", "a.b", "abb", "!a", "#a", "a*"]
PIECES = [*"aaabb**?//.", "**/", "/**", "[ab]", "[!a]", "[a-c]", "[b-ca-b]", "\\*", "\\!", "\\#"]


def test_it_leaves_out_what_git_does(tmp_path):
    rng, paths = random.Random(1), set()
    subprocess.run(["git", "init", "--quiet", tmp_path / "bot"], check=True)
    for _ in range(150):
        path = tmp_path.joinpath("bot", *rng.choices(NAMES, k=rng.randint(2, 4)))
        if not path.exists() and not any(map(os.path.isfile, path.parents)):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
            paths.add(path.relative_to(tmp_path / "bot").as_posix())
    sizes = set()
    for _ in range(400):
        lines = (
            "".join(rng.choices(PIECES, k=rng.randint(1, 4))) for _ in range(rng.randint(1, 4))
        )
        # Git's own handling of these differs between its versions.
        lines = [line for line in lines if all("**" not in p or p == "**" for p in line.split("/"))]
        text = "\n".join("!" * (rng.random() < 0.3) + line for line in lines)
        (tmp_path / "ignore").write_text(text)
        listing = ["git", "ls-files", "--others", "--exclude-from", tmp_path / "ignore"]
        kept = subprocess.check_output(listing, cwd=tmp_path / "bot", text=True).split()

        rules = IgnoreRules(text.encode())
        assert {path for path in paths if not rules.excludes(path)} == set(kept), text
        sizes.add(len(kept))
    assert len(sizes) > 30


def test_a_question_mark_or_a_range_takes_one_letter_of_any_script():
    rules = IgnoreRules("donn?es/\n[α-γ].txt\n".encode())
    paths = ["données/x", "données", "β.txt", "δ.txt"]
    assert [rules.excludes(path) for path in paths] == [True, False, True, False]


def test_a_file_past_the_limit_is_refused():
    with pytest.raises(Rejected, match="at most 8 KB"):
        IgnoreRules(b"a\n" * 5000)
