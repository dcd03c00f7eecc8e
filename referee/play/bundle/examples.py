"""The example bots, the protocol and the manual, which ship inside the package."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from referee.common.limits import Limits

if TYPE_CHECKING:
    from referee.play.bundle.bundle import Bundle, File

HOUSE_BOTS = ("random", "greedy", "hoarder", "counter")
EXAMPLES = (*HOUSE_BOTS, "searcher", "learner")

_PACKAGE = Path(__file__).parents[2]
# It has docs/, examples/ and protos/, in an installed package and in a checkout.
_BUNDLED = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent
_LEFT_BEHIND = {"__pycache__", ".pytest_cache", "target"}
_RUST_FILES = (
    ".arenaignore", ".gitignore", "Cargo.toml", "README.md", "bot.toml", "build.rs", "build.sh",
    "src/bot.rs", "src/main.rs",
)  # fmt: skip


def example(name: str) -> Bundle:
    from referee.play.bundle.pack import pack

    return pack(_BUNDLED / "examples" / name, Limits())


def starter(language: str) -> Bundle:
    """The bot that a newcomer starts from, in Python or in another language."""
    return example("starter" if language == "python" else language)


def bundled_files() -> dict[str, Path]:
    """List the shipped files by checkout path, without what running or building examples leaves."""
    files = (
        (path.relative_to(_BUNDLED), path)
        for folder in ("docs", "examples", "protos")
        for path in sorted((_BUNDLED / folder).rglob("*"))
    )
    return {
        name.as_posix(): path
        for name, path in files
        if path.is_file() and not _LEFT_BEHIND.intersection(name.parts)
    }


def rust_grpc_project() -> dict[str, File]:
    """The files of the Rust example that speaks gRPC. It is not a bot until it is built."""
    from referee.play.bundle.bundle import File

    sources = {name: _BUNDLED / "examples/rust-grpc" / name for name in _RUST_FILES}
    sources["bot.proto"] = _BUNDLED / "protos/arena/v1/bot.proto"
    return {name: File(source.read_bytes()) for name, source in sorted(sources.items())}
