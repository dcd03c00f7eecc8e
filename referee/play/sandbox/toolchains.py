"""A language's toolchain, as a layer on the base image.

It comes from Debian's packages, since the adapter needs the base's Python beside it. Where those
cannot be fetched, a Linux machine copies in its own.
"""

import json
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from referee.common.errors import PlatformError
from referee.common.text import Notify
from referee.play.bundle.bundle import File
from referee.play.languages import host
from referee.play.languages.language import CPUS, HEAP, Language
from referee.play.sandbox import installer, local_base
from referee.play.sandbox.layers import (
    Files,
    ScriptFailed,
    add_layer,
    image_tag,
    inspect_image,
    output_of,
)

_PRINT_VERSION = "import subprocess; subprocess.run({!r}, stderr=1, check=True)"
_ELF = b"\x7fELF"


def provide(language: Language, base: str, notify: Notify) -> str:
    """Name the image that has a language's toolchain, and make it first if it is missing."""
    below = inspect_image(base)
    tag = image_tag(f"toolchain-{language.name}", below["Id"], *language.debian_packages)
    if inspect_image(tag):
        return tag
    notify(f"Installing {language.title} in the sandbox's image. This happens once.")
    try:
        _install(tag, base, language, [], links={}, labels={}, packages=language.debian_packages)
    except ScriptFailed as failure:
        cause = f"Debian's packages for {language.title} cannot be installed: {failure.output}"
        if sys.platform != "linux":
            raise PlatformError(cause) from None
        try:
            programs, files = _own_installation(language)
        except OSError as error:
            raise PlatformError(f"{cause}\nNor can this machine's own be used: {error}.") from None
        notify(f"{cause}\nCopying this machine's own {language.programs[0]} instead.")
        # Only on a base that is made of this machine's own libraries is it sure to run.
        labels = below["Config"].get("Labels") or {}
        _install(tag, local_base.make_image(), language, files, links=programs, labels=labels)
    return tag


def version_in(image: str, language: Language) -> str:
    return output_of(image, _PRINT_VERSION.format(language.version)).partition("\n")[0]


def _install(
    tag: str,
    parent: str,
    language: Language,
    files: Files,
    *,
    links: dict[str, str],
    labels: dict[str, str],
    packages: tuple[str, ...] = (),
) -> None:
    variables = language.environment.items()
    order = installer.Order(
        language.programs,
        packages,
        os.environ.get("http_proxy") or os.environ.get("HTTP_PROXY"),
        links,
        language.warm_up,
        {name: value for name, value in variables if HEAP not in value and CPUS not in value},
    )

    def all_files() -> Iterator[tuple[str, File]]:
        yield installer.ORDER_FILE, File(json.dumps(order).encode())
        yield from files

    script = Path(installer.__file__).read_text()
    add_layer(tag, parent, all_files, script, labels, has_network=bool(packages))


def _own_installation(language: Language) -> tuple[dict[str, str], Files]:
    """Find this machine's own toolchain: each program's path in the image, and all the files."""
    on_path = {name: host.real_path(name) for name in language.programs}
    parts = list(language.installation())
    named = {path.name: path for path in parts if path.is_file()}
    programs = {name: named.get(name, path) for name, path in on_path.items()}
    paths = set(_files_in([*programs.values(), *parts]))
    paths |= local_base.linked([sys.executable, *(str(path) for path in paths if _is_code(path))])
    files = (
        (local_base.inside(path), File(path.read_bytes(), os.access(path, os.X_OK)))
        for path in sorted(paths)
    )
    return {name: local_base.inside(path) for name, path in programs.items()}, files


def _files_in(paths: Iterable[Path]) -> Iterator[Path]:
    """List these files, and all that is in these folders. Links are followed."""
    for path in paths:
        if path.is_file():
            yield path
        elif path.is_dir() and path.name != "testdata":
            yield from _files_in(path.iterdir())


def _is_code(path: Path) -> bool:
    """Say whether a file is a program or a shared library, and so may need other libraries."""
    if not (".so" in path.suffixes or os.access(path, os.X_OK)):
        return False
    with path.open("rb") as file:
        return file.read(len(_ELF)) == _ELF
