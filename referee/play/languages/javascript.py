"""JavaScript, on Node."""

import re
from pathlib import Path

from referee.play.languages import host
from referee.play.languages.language import CPUS, HEAP, Language, Sources, as_argument


def _run(sources: Sources) -> list[str]:
    sizes = [f"--max-old-space-size={HEAP}", "--max-semi-space-size=8", f"--v8-pool-size={CPUS}"]
    return ["node", *sizes, as_argument(sources.entry)]


def _installation() -> list[Path]:
    """Debian's Node keeps some of its own modules in separate files."""
    configuration = host.output_of("node", "--print", "JSON.stringify(process.config)")
    folders = {Path(path) for path in re.findall(r"/usr/share/nodejs/[\w-]+", configuration)}
    return sorted(filter(Path.exists, folders))


JAVASCRIPT = Language(
    name="javascript",
    title="JavaScript",
    usual_file="bot.js",
    suffixes=(".js", ".mjs", ".cjs"),
    entry_pattern=r"\bstdin\b|\bread(?:File)?Sync\s*\(\s*0",
    import_pattern=r"""\b(?:require|import|from)[ (]*["'](\.[^"'\n]{1,300})["']""",
    build=None,
    run=_run,
    flush="console.log",
    log="console.error",
    out_of_memory="JavaScript heap out of memory",
    programs=("node",),
    version=("node", "--version"),
    debian_packages=("nodejs",),
    installation=_installation,
)
