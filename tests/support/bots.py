"""Bundles of the bots in tests/bots, and matches between them."""

import io
import json
import random
import tarfile
import textwrap
import zipfile
from dataclasses import replace
from itertools import combinations
from pathlib import Path

from arena_sdk import load_rules
from referee.common.limits import MB, Limits
from referee.play.bundle.bundle import Bundle, File
from referee.play.bundle.examples import EXAMPLES, example
from referee.play.match.deals import deal_key, make_seed, rng_seed
from referee.play.match.pool import MatchPool
from referee.play.match.seating import seating
from referee.play.match.spec import MatchBot, MatchSpec, Table
from referee.play.replay.record import decode_games

BOTS = Path(__file__).parent.parent / "bots"
PLENTY = 8192 * MB
KEY = deal_key(make_seed("tests"))
GREEDY = (BOTS.parent.parent / "examples/greedy/bot.py").read_text()
THINK = """
import time

def think(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end:
        pass
"""


def bot(name, doomed_game=None, **data):
    """With `doomed_game`, it misbehaves only there, as the first of a heads-up lineup."""
    if name in EXAMPLES:
        return example(name)
    if doomed_game:
        seed = rng_seed(KEY, doomed_game, seating(2, doomed_game).index(0))
        data["doomed"] = random.Random(seed).random()
    files = {
        "bot.py": File((BOTS / f"{name}.py").read_bytes()),
        "faulty.py": File((BOTS / "faulty.py").read_bytes()),
        "data.json": File(json.dumps(data).encode()),
    }
    return Bundle(files, name)


def command_bot(script, *arguments):
    files = {name: File((BOTS / name).read_bytes(), True) for name in {script, "without_sdk.py"}}
    manifest = f"command = {json.dumps([f'./{script}', *arguments])}"
    return Bundle(files | {"bot.toml": File(manifest.encode())}, "command")


def greedy_copy(name, remark=""):
    return Bundle({"bot.py": File(f"{GREEDY}# {remark}\n".encode())}, name)


def otter(top="", act="pass", bottom=""):
    """The source of a bot that runs `top` at import, and `act` before each move."""
    body = textwrap.indent(textwrap.dedent(act), " " * 8)
    cls = f"class Otter(Bot):\n    def act(self, view):\n{body}\n        return view.moves[0]\n"
    return "\n".join(
        ["from arena_sdk import Bot", textwrap.dedent(top), cls, textwrap.dedent(bottom)]
    )


def write_files(folder, files):
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        data = textwrap.dedent(content).encode() if isinstance(content, str) else content
        (folder / path).write_bytes(data)
    return folder


def tar_of(files, compression="gz"):
    """A file's content may be a `TarInfo`, for what is no ordinary file."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=f"w:{compression}") as archive:
        for path, content in files.items():
            if isinstance(content, tarfile.TarInfo):
                content.name = path
                archive.addfile(content)
            else:
                data = content.encode() if isinstance(content, str) else content
                info = tarfile.TarInfo(path)
                info.size = len(data)
                archive.addfile(info, io.BytesIO(data))
    return buffer.getvalue()


def zip_of(files, **attributes):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, content in files.items():
            info = zipfile.ZipInfo(path)
            mode = attributes.get(path, 0o644)
            # With no mode, it has only the archive flag of Windows.
            info.external_attr = mode << 16 if mode else 0x20
            archive.writestr(info, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def spec_for(provider, bundles, games, rules="classic", first=1, **limits):
    table = Table(load_rules(rules), len(bundles), Limits(**limits))
    return MatchSpec(table, match_bots(provider, bundles), KEY, first, games)


def match_bots(provider, bundles):
    return tuple(
        MatchBot(f"{position} {bundle.digest}", provider.prepare(bundle, Limits()))
        for position, bundle in enumerate(bundles)
    )


def round_robin(provider, bundles, games, **limits):
    """The heads-up matches of these bots, by their two indexes. Only (0, 1) is dealt by `KEY`."""
    bots, table = match_bots(provider, bundles), Table(load_rules(), 2, Limits(**limits))
    return {
        (a, b): MatchSpec(table, (bots[a], bots[b]), KEY if b == 1 else b"%d %d" % (a, b), 1, games)
        for a, b in combinations(range(len(bots)), 2)
    }


def results_of(block, watch=lambda outcomes: None):
    """Wait for a whole block. The outcomes are by id, in the order in which the matches ended."""
    outcomes = {}
    while block.pending:
        outcomes |= block.take()
        watch(outcomes)
    return outcomes


def play_block(matches, jobs=2, budget=PLENTY):
    with MatchPool(jobs, budget) as pool:
        return results_of(pool.submit(matches))


def play(provider, bundles, games, **options):
    spec = spec_for(provider, bundles, games, **options)
    with MatchPool(jobs=1, budget=PLENTY) as pool:
        return pool.play(spec._replace(table=replace(spec.table, measures_usage=True)))


def events_by_game(result):
    return {game.number: list(game.events) for game in decode_games(result.record)}
