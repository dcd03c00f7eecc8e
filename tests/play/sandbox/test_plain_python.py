"""What a bot can do under `python bot.py`, it can do in a container, or it is told why not."""

import pytest

from referee.common.limits import MB
from referee.play.bundle.bundle import Bundle, File
from tests.support.bots import bot, otter, play

POOLS = """
    import copy, multiprocessing, pickle, threading
    from concurrent.futures import ProcessPoolExecutor
    def score(view):
        return view.count
    FORKED = multiprocessing.get_context("fork").Pool(1)
    LATER = [ProcessPoolExecutor(1, multiprocessing.get_context(k)) for k in ("fork", "spawn")]
"""
WORKS = {
    "thread-bound things": {
        "bot.py": otter(
            """
            import asyncio, decimal, signal, sqlite3, time
            BOOK, LOOP = sqlite3.connect(":memory:"), asyncio.new_event_loop()
            asyncio.set_event_loop(LOOP)
            decimal.getcontext().prec = 3
            def check():
                BOOK.execute("select 1")
                asyncio.get_event_loop().run_until_complete(asyncio.sleep(0))
                assert decimal.getcontext().prec == 3
                signal.signal(signal.SIGALRM, signal.default_int_handler)
                try:
                    signal.setitimer(signal.ITIMER_REAL, 0.001)
                    time.sleep(60)
                except KeyboardInterrupt:
                    pass
            """,
            "check()",
        )
    },
    "views in pools": {
        "bot.py": otter(
            POOLS,
            """
            self.lock = threading.Lock()
            assert copy.deepcopy(view) == view and b"Otter" not in pickle.dumps(view)
            assert FORKED.apply(score, [view]) == view.count
            assert [pool.submit(score, view).result() for pool in LATER] == [view.count] * 2
            """,
        )
    },
    "arguments and __main__": {
        "bot.py": otter(
            """
            import argparse, pickle, sys
            argparse.ArgumentParser().parse_args()
            assert sys.argv == ["bot.py"]
            class Book: pass
            assert type(pickle.loads(b"c__main__\\nBook\\n)R.")) is Book
            """,
            "from __main__ import Book",
            "if __name__ == '__main__': raise SystemExit('The main guard ran.')",
        )
    },
    "relative imports": {
        "tactics.py": "def score(view): return view.count",
        "__init__.py": "DEPTH = 2",
        "bot.py": otter(
            """
            import multiprocessing, concurrent.futures as futures
            from . import DEPTH
            from .tactics import score
            POOL = futures.ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
            """,
            "assert POOL.submit(score, view).result() == view.count",
        ),
    },
    "a package that imports its bot": {
        "bot.toml": 'entry = "heron/play/main.py"',
        "heron/__init__.py": "from .play.main import Otter",
        "heron/tactics.py": "",
        "heron/play/main.py": otter("from .. import tactics", "from heron import tactics"),
    },
    "an entry in src": {
        "bot.toml": 'entry = "src/player.py"',
        "src/tactics.py": "",
        "src/player.py": otter("import tactics"),
    },
    "a package in src": {
        "README.md": "",
        "src/heron/__init__.py": "",
        "src/heron/tactics.py": "",
        "src/heron/bot.py": otter(
            "from . import tactics\nimport heron.tactics", "assert tactics is heron.tactics"
        ),
    },
    "an imported class": {
        "bot.py": "from bot.player import Bot, Otter, Heron",
        "bot/__init__.py": "",
        "bot/player.py": otter(
            act="1 / 0", bottom="class Heron(Otter): act = lambda s, v: v.moves[0]"
        ),
    },
    "shared memory": {
        "bot.py": otter("""
            from multiprocessing.shared_memory import SharedMemory
            TABLE = SharedMemory(create=True, size=60 * 2**20)
            TABLE.buf[:] = bytes(60 * 2**20)
        """)
    },
    "modules named as the server's are": {
        "ssl.py": "OURS = 1",
        "csv.py": "OURS = 1",
        "queue.py": "OURS = 1",
        "bot.py": otter("from ssl import OURS\nfrom csv import OURS\nfrom queue import OURS"),
    },
    "a module with a standard name, imported relatively": {
        "logging.py": "import logging\nLOG = logging.getLogger('otter')",
        "bot.py": otter("from .logging import LOG"),
    },
    "settings of the whole process": {
        "bot.py": otter(
            """
            import io, logging, socket
            socket.setdefaulttimeout(1e-6)
            logging.basicConfig(level=logging.DEBUG, stream=(LOG := io.StringIO()))
            """,
            "assert not LOG.getvalue()",
        )
    },
    "exports of notebooks": {
        "lib/tactics.py": "!pip install numpy\ndisplay(1)\nDEPTH = 2",
        "bot.py": f"""
            get_ipython().system('exit 1')
            get_ipython().run_cell_magic('time', '', {otter("from lib.tactics import DEPTH")!r})
        """,
    },
    "a name in capitals": {"BOT.PY": otter()},
    "a rules file in UTF-16": {
        "house.toml": 'base = "classic"\nlives = 7'.encode("utf-16"),
        "bot.py": otter("import arena_sdk\nassert arena_sdk.load_rules('house.toml').lives == 7"),
    },
}
LFS_POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n"
COLAB_MARK = "# Commented out IPython magic to ensure Python compatibility."
EXPLAINED = {
    "a new file": (
        {"bot.py": otter("import logging\nlogging.basicConfig(filename='otter.log')")},
        ["Importing bot.py tried to write otter.log.", "only /tmp can be written"],
    ),
    "a file of its own": (
        {"bot.py": otter(act="open('book.txt', 'a')"), "book.txt": ""},
        ["act() tried to write book.txt in game 1.", "only /tmp can be written"],
    ),
    "a database": (
        {"bot.py": otter("import sqlite3\nsqlite3.connect('book.db')")},
        ["only /tmp can be written"],
    ),
    "a full /tmp": (
        {"bot.py": otter("open('/tmp/big', 'wb').write(bytes(9 * 2**20))")},
        ["hold 8 MB each"],
    ),
    "full shared memory": (
        {
            "bot.py": otter("""
                from multiprocessing.shared_memory import SharedMemory
                TABLE = SharedMemory(create=True, size=9 * 2**20)
                TABLE.buf[:] = bytes(9 * 2**20)
            """)
        },
        ["SIGBUS", "shared memory or /tmp, which hold 8 MB each"],
    ),
    "a shared library": (
        {"bot.py": otter("import ctypes\nctypes.CDLL('libcards.so.1')")},
        ["lacks the system library libcards.so.1", "organiser", "ARENA_BASE_IMAGE"],
    ),
    "a hidden module": (
        {"bot.py": otter("import random", "random.Line()"), "random.py": "class Line: pass"},
        ["standard library's random, and not your random.py. Rename"],
    ),
    "Git LFS": (
        {"bot.py": otter("import pickle\npickle.load(open('w.pkl', 'rb'))"), "w.pkl": LFS_POINTER},
        ["w.pkl is a Git LFS pointer", "git lfs pull"],
    ),
    "letter case": (
        {"bot.py": otter("open('book.txt')"), "Book.txt": ""},
        ["letter case matters", "__file__"],
    ),
    "a backslash": (
        {"bot.py": otter(r"name = 'table'; open(f'data\\{name}.txt')")},
        ['Write / instead: "data/table.txt".'],
    ),
    "a backslash that became a tab, in NumPy": (
        {"bot.py": otter(r"import numpy; numpy.loadtxt('data\table.txt')")},
        ['Write / instead: "data/table.txt".'],
    ),
    "a path on its author's disk": (
        {"bot.py": otter(r"open('C:\Users\ada\otter\Data\book.txt')"), "data/book.txt": ""},
        ["In a path, write / instead", "bot.py, line 2, has", 'Write "data/book.txt"'],
    ),
    "Colab's drive": (
        {"bot.py": otter("from google.colab import drive")},
        ["needs google.colab, which is for notebooks"],
    ),
    "a cell that Colab commented out": (
        {"bot.py": otter(f"{COLAB_MARK}\n# %%time\n# BOOK = []", "BOOK")},
        ["name 'BOOK' is not defined", "delete its %%time line"],
    ),
    "a class that is written to a file": (
        {"bot.py": f"get_ipython().run_cell_magic('writefile', 'otter.py', {otter()!r})"},
        ["no Bot subclass", "Submit the file that it writes."],
    ),
    "a script under %run": (
        {"bot.py": otter("get_ipython().run_line_magic('run', 'book.py')\nBOOK"), "book.py": ""},
        ["name 'BOOK' is not defined", "%run does nothing here."],
    ),
    "the network": (
        {"bot.py": otter("import errno, os\nraise OSError(os.strerror(errno.ENETUNREACH))")},
        ["no network. Put what the bot downloads in its folder."],
    ),
    "code in UTF-16": ({"bot.py": otter().encode("utf-16")}, ["code as UTF-8. Save"]),
    "code in cp1252": ({"bot.py": otter("NAME = 'Zoë'").encode("cp1252")}, ["code as UTF-8. Save"]),
    "the keyboard": ({"bot.py": otter("input()")}, ["no keyboard", "__main__"]),
}


# These depend on the container's files and limits. The others are the SDK's loader's doing.
IN_A_CONTAINER = {
    "views in pools", "shared memory", "a package in src", "modules named as the server's are",
    "a new file", "a file of its own", "a database", "a full /tmp",
    "full shared memory", "letter case", "the network",
}  # fmt: skip


def each_of(kinds):
    cases = [(kind, "docker" if kind in IN_A_CONTAINER else "process") for kind in kinds]
    return pytest.mark.parametrize(("kind", "sandbox"), cases)


@each_of(WORKS)
def test_it_is_entered(submit, kind):
    report = submit(WORKS[kind])
    assert (report.state, report.warnings) == ("accepted", []), f"{report.reason}\n{report.log}"


@pytest.mark.parametrize("sandbox", ["process"])
def test_a_backslash_that_raises_nothing_gets_a_warning(submit):
    paths = r"""
        import os
        TRAINED = os.path.exists("data\\book.txt")
        print("data\nbook.txt", "other\\book.txt")
    """
    report = submit({"bot.py": otter(paths), "data/book.txt": ""})
    (warning,) = report.warnings
    assert (report.state, warning.startswith("bot.py, line 4, has")) == ("accepted", True)
    assert 'Write "data/book.txt"' in warning


def test_game_over_runs_on_the_main_thread(docker):
    show = "print(threading.current_thread().name)"
    source = otter("import threading", bottom=f"Otter.game_over = lambda self, history: {show}")
    bundle = Bundle({"bot.py": File(source.encode())}, "otter")
    assert play(docker, [bundle, bot("greedy")], 1).bots[0].log == "MainThread\n"


@each_of(EXPLAINED)
def test_the_refusal_names_the_cause_and_the_way_out(submit, kind):
    files, parts = EXPLAINED[kind]
    reason = submit(files, scratch_size=8 * MB).reason
    assert [part for part in parts if part not in reason] == [], reason


@pytest.mark.slow
@pytest.mark.parametrize("sandbox", ["process"])
def test_a_bot_that_trains_at_import_is_told_of_the_main_guard(submit):
    reason = submit({"bot.py": otter("while True: pass")}, startup_time=1).reason
    assert "It was at bot.py, line 2, in <module>:\n    while True: pass\n" in reason
    assert "import had not finished" in reason
    assert "__main__" in reason


@pytest.mark.parametrize("sandbox", ["process"])
def test_a_bot_that_loops_for_ever_is_told_the_line(submit):
    reason = submit({"bot.py": otter(act="while view.moves: pass")}, decision_time=0.2).reason
    assert "It was at bot.py, line 5, in act:\n    while view.moves: pass" in reason
