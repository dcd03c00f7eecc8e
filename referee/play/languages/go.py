"""Go."""

import posixpath
from pathlib import Path

from referee.play.languages import host
from referee.play.languages.language import CPUS, EXECUTABLE, HEAP, Language, Sources


def _build(sources: Sources) -> list[str]:
    folder = posixpath.dirname(sources.entry)
    package = [f"./{path}" for path in sources.to_compile if posixpath.dirname(path) == folder]
    return ["go", "build", "-buildvcs=false", "-o", EXECUTABLE, *package]


def _installation() -> list[Path]:
    root = Path(host.output_of("go", "env", "GOROOT"))
    parts = (root / name for name in ("bin/go", "pkg", "src", "VERSION", "go.env"))
    return list(filter(Path.exists, parts))


GO = Language(
    name="go",
    title="Go",
    usual_file="bot.go",
    suffixes=(".go",),
    entry_pattern=r"\bfunc\s+main\s*\(",
    build=_build,
    accepted_name=lambda name, text: name if name[0].isalnum() else "bot.go",
    environment={
        "CGO_ENABLED": "0",
        "GOPROXY": "off",
        "GOTOOLCHAIN": "local",
        "GOMAXPROCS": CPUS,
        "GOMEMLIMIT": f"{HEAP}MiB",
        # Go then takes the standard library as `warm_up` compiled it. That saves most of a build.
        "GODEBUG": "installgoroot=all",
    },
    flush="fmt.Println, or your own writer's Flush()",
    log="fmt.Fprintln(os.Stderr, …)",
    programs=("go",),
    version=("go", "version"),
    debian_packages=("golang-go",),
    installation=_installation,
    warm_up=("go", "install", "-p=4", "std"),
)
