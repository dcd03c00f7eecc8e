"""Rust."""

import re
from pathlib import Path

from referee.play.languages import host
from referee.play.languages.c_family import GCC
from referee.play.languages.language import EXECUTABLE, Language, Sources, as_argument


def _build(sources: Sources) -> list[str]:
    chosen = re.search(rb'\bedition *= *"(20\d\d)"', sources.files.get("Cargo.toml", b""))
    edition = chosen[1].decode() if chosen else "2021"
    options = [
        "-O",
        f"--edition={edition}",
        "--crate-name=bot",
        "-Clinker=gcc",
        "-Cstrip=debuginfo",
    ]
    return ["rustc", *options, as_argument(sources.entry), "-o", EXECUTABLE]


def _installation() -> list[Path]:
    """The `rustc` on the PATH may be only rustup's stand-in for the real one."""
    root = Path(host.output_of("rustc", "--print", "sysroot"))
    target = Path(host.output_of("rustc", "--print", "target-libdir")).parent
    return [root / "bin/rustc", target, *host.gcc_files(GCC)]


RUST = Language(
    name="rust",
    title="Rust",
    usual_file="bot.rs",
    suffixes=(".rs",),
    entry_pattern=r"\bfn\s+main\s*\(",
    build=_build,
    flush="println!, or your own writer's flush()",
    log="eprintln!",
    programs=("rustc", "gcc"),
    version=("rustc", "--version"),
    debian_packages=("rustc", "gcc", "libc6-dev"),
    installation=_installation,
)
