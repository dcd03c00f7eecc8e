"""A bot's exception, for its author. Where the sandbox is the cause, it says what to do."""

from __future__ import annotations

import errno
import linecache
import os
import re
import sys
import traceback
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from arena_sdk._runtime import FOLDER_PACKAGE, FOLDER_VARIABLE
from arena_sdk._runtime.notebook import advice_on_cells

_SDK = str(Path(__file__).parent.parent)
_MISSING_LIBRARY = re.compile(r"([^\s:/]{1,100}): cannot open shared object file")
_WRITE_FAILED = re.compile(
    r"Read-only file system|attempt to write a readonly database|unable to open database file"
)
_NO_NETWORK = re.compile(r"Network is unreachable|failure in name resolution|service not known")
_NOT_UTF_8 = re.compile(r"source code.* null bytes|SyntaxError: .*'utf-8' codec can't decode")
# What is left in a string of a backslash before the first letter of a name, as in "data\table".
_BACKSLASHES = str.maketrans(
    {"\\": "/", "\a": "/a", "\b": "/b", "\f": "/f", "\n": "/n", "\r": "/r", "\t": "/t", "\v": "/v"}
)
_WHERE_TO_WRITE = (
    "In the sandbox only /tmp can be written, and nothing there is kept. "
    "What a bot prints goes to: arena logs"
)


def describe_error(doing: str, error: BaseException) -> str:
    """Describe an exception: a summary line, any advice, and the bot's part of the traceback."""
    advice = dict.fromkeys(filter(None, [*map(_advice, _chain(error)), *_hidden_modules()]))
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [f for f in report.stack if not _is_ours(f.filename)]
    lines = [_summary(doing, error), *advice, "".join(report.format())[-3000:]]
    return "\n".join(lines).rstrip().replace(FOLDER_PACKAGE, "")


def advice_on_library(text: str) -> str | None:
    """Give advice if an error's message or a program's output names a missing system library."""
    if not (found := _MISSING_LIBRARY.search(text)):
        return None
    return (
        f"The sandbox lacks the system library {found[1]}. An organiser can add it, with an "
        "ARENA_BASE_IMAGE that has it. Otherwise use a build that does not need it."
    )


def _is_ours(filename: str) -> bool:
    return filename.startswith((_SDK, "<frozen")) or filename.endswith("/ast.py")


def _summary(doing: str, error: BaseException) -> str:
    if isinstance(error, SyntaxError) and error.filename:
        where = f"{os.path.relpath(error.filename)}, line {error.lineno}"
        return f"Syntax error in {where}: {error.msg}."
    if isinstance(error, ModuleNotFoundError) and error.name == "arena99":
        return (
            f"{doing} needs arena99, which is for scripts and is not in the sandbox. "
            'Import it under: if __name__ == "__main__":'
        )
    if isinstance(error, ModuleNotFoundError) and error.name in ("google.colab", "IPython"):
        return (
            f"{doing} needs {error.name}, which is for notebooks and is not in the sandbox. "
            "Delete the lines that use it, and put any files that the bot reads in its folder."
        )
    if isinstance(error, ModuleNotFoundError) and error.name:
        return (
            f"{doing} needs the module {error.name!r}, which is not installed here. "
            "List its package in requirements.txt, or put the module in the bot's folder."
        )
    if isinstance(error, OSError) and error.filename and _is_refused_write(error):
        return f"{doing} tried to write {_shown(error.filename)}."
    last_line = traceback.format_exception_only(error)[0].strip().partition("\n")[0]
    return f"{doing} raised {last_line[:300]}"


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    """Libraries wrap the error that says what is wrong."""
    for _ in range(5):
        if error:
            yield error
            error = error.__cause__ or error.__context__


def _advice(error: BaseException) -> str | None:
    text = "".join(traceback.format_exception_only(error))[:10_000]
    if _is_sandboxed() and (_is_refused_write(error) or _WRITE_FAILED.search(text)):
        return _WHERE_TO_WRITE
    if _is_sandboxed() and "No space left on device" in text:
        size = os.statvfs("/tmp").f_blocks * os.statvfs("/tmp").f_frsize // 2**20
        return f"/tmp and shared memory hold {size:,} MB each. Use less, or ask for more."
    if _is_sandboxed() and _NO_NETWORK.search(text):
        return "The sandbox has no network. Put what the bot downloads in its folder."
    if _NOT_UTF_8.search(text):
        return "Python reads code as UTF-8. Save the file again in that encoding."
    if isinstance(error, SyntaxError) and "'unicodeescape' codec" in text:
        return 'A backslash in a string starts an escape. In a path, write / instead: "data/x.txt".'
    if isinstance(error, FileNotFoundError):
        return _advice_on_missing_file(error)
    if isinstance(error, NameError):
        return _advice_on_missing_name(error)
    if isinstance(error, SystemExit) or text.startswith("EOFError: EOF when reading a line"):
        return (
            "A bot gets no arguments and no keyboard, and must not exit. "
            'Put what is only for a terminal under: if __name__ == "__main__":'
        )
    return advice_on_library(text)


def _advice_on_missing_file(error: FileNotFoundError) -> str | None:
    # NumPy gives the path only in its message.
    if not (error.filename or str(error).endswith(" not found.")):
        return None
    path = _shown(error.filename or str(error).removesuffix(" not found."))
    # A newline at its end more likely comes from a line that was read from a file.
    with_slashes = path.rstrip("\r\n").translate(_BACKSLASHES)
    if with_slashes != path.rstrip("\r\n") and not re.match("[A-Za-z]:/", with_slashes):
        return f'Only Windows takes a backslash in a path. Write / instead: "{with_slashes}".'
    return (
        "A bot has only the files in its folder, less those in .arenaignore, and letter case "
        'matters. Find them by __file__, as in Path(__file__).parent / "weights.npz".'
    )


def _advice_on_missing_name(error: NameError) -> str | None:
    frames = traceback.extract_tb(error.__traceback__)
    lines = linecache.getlines(frames[-1].filename) if frames else []
    return advice_on_cells("".join(lines).encode(errors="replace"))


def _is_sandboxed() -> bool:
    return bool(os.statvfs(_SDK).f_flag & os.ST_RDONLY)


def _is_refused_write(error: BaseException) -> bool:
    """A file that exists is refused for its owner first, and all of the bot's can be read."""
    if not isinstance(error, OSError) or not _is_sandboxed():
        return False
    is_readable = isinstance(error.filename, str) and os.access(error.filename, os.R_OK)
    is_program = is_readable and _raised_by_subprocess(error)
    return error.errno == errno.EROFS or (
        error.errno == errno.EACCES and is_readable and not is_program
    )


def _raised_by_subprocess(error: BaseException) -> bool:
    frames = traceback.walk_tb(error.__traceback__)
    return any(frame.f_globals.get("__name__") == "subprocess" for frame, _ in frames)


def _shown(filename: object) -> str:
    return str(filename).removeprefix(f"{os.environ.get(FOLDER_VARIABLE)}/")[:200]


@cache
def _hidden_modules() -> list[str]:
    """The bot's own modules that lost their name to one that was imported before the bot."""
    folder = os.environ.get(FOLDER_VARIABLE)
    own = [Path(entry) for entry in sys.path if folder and f"{entry}/".startswith(f"{folder}/")]
    advice = []
    for name in sorted(sys.stdlib_module_names & sys.modules.keys()):
        used = getattr(sys.modules[name], "__file__", None)
        for path in (
            entry / file for entry in own for file in (f"{name}.py", f"{name}/__init__.py")
        ):
            if str(path) != used and os.path.isfile(path):
                advice.append(
                    f"Here `import {name}` gives the standard library's {name}, and not your "
                    f"{_shown(path)}. Rename yours, say to my_{name}."
                )
    return advice[:3]
