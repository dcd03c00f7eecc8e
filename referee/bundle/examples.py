"""The example bots, which ship inside the package."""

from pathlib import Path

from referee.bundle.bundle import Bundle
from referee.bundle.pack import pack
from referee.limits import Limits

HOUSE_BOTS = ("random", "greedy", "hoarder", "counter")
EXAMPLES = (*HOUSE_BOTS, "searcher", "learner")

_PACKAGE = Path(__file__).parent.parent
_INSTALLED = _PACKAGE / "bundled" / "examples"
_FOLDER = _INSTALLED if _INSTALLED.is_dir() else _PACKAGE.parent / "examples"


def example(name: str) -> Bundle:
    return pack(_FOLDER / name, Limits())
