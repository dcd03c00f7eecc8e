"""Find where a bot's code names one of its files with backslashes, as only Windows allows."""

import re
from collections.abc import Iterator, Mapping

# The end of a string, if it has a backslash among its names: data\table.txt" or data\\table.txt'.
_PATH = re.compile(r"""(?<![\w.\\-])[\w.-]*+\\[\w.\\-]{1,200}+(?=["'])""")
MAX_SEARCHED_BYTES = 1024 * 1024


def backslash_warnings(files: Mapping[str, bytes]) -> Iterator[str]:
    """Yield a warning for each string in the code that names one of these files with backslashes.

    Such a path may raise no error: `os.path.exists` only says no, and the bot plays untrained.
    """
    nested = {path.lower(): path for path in files if "/" in path}
    scripts = [name for name in files if name.lower().endswith(".py")] if nested else []
    room = MAX_SEARCHED_BYTES
    # The smallest come first, since a large one is mostly a table that was written as code.
    for name in sorted(scripts, key=lambda name: len(files[name])):
        source = files[name][: max(room, 0)].decode(errors="replace")
        room -= len(files[name])
        for found in _PATH.finditer(source):
            parts = re.split(r"\\+", found[0].lower())
            endings = ("/".join(parts[start:]) for start in range(len(parts)))
            if path := next(filter(None, map(nested.get, endings)), None):
                line = source.count("\n", 0, found.start()) + 1
                yield (
                    f"{name}, line {line}, has a path with a backslash, which works only on "
                    f'Windows. Write "{path}", which works everywhere.'
                )
