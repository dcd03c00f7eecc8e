"""The package index. uv chooses versions for the target, and pip fetches exactly those.

pip alone would judge environment markers for the host. Both obey pip's configuration.
"""

import ast
import os
import re
import subprocess
import sys
import time
import tomllib
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from pathlib import Path

from packaging.requirements import Requirement
from uv import find_uv_bin

from referee.common.errors import PlatformError, Rejected
from referee.common.ticks import Tick
from referee.play.bundle.requirements import SDK_NEEDS
from referee.play.bundle.target import Target

_MAX_SECONDS = 900
_PIP = (sys.executable, "-P", "-m", "pip")
# The versions have been chosen. uv, unlike pip, takes no notice of an upper limit on Python's.
_PIP_DOWNLOAD = (
    "download", "--dest=wheels", "--no-deps", "--only-binary=:all:", "--ignore-requires-python",
)  # fmt: skip
_UV_COMPILE = (
    "pip", "compile", "wanted.txt", "--constraints=sdk.txt", "--output-file=pylock.toml",
    "--quiet", "--color=never", "--no-config", "--no-python-downloads", "--cache-dir=uv",
    "--only-binary=:all:", f"--python={sys.executable}",
)  # fmt: skip
_UV_VARIABLES = {
    "index-url": "UV_INDEX_URL",
    "extra-index-url": "UV_EXTRA_INDEX_URL",
    "trusted-host": "UV_INSECURE_HOST",
    "retries": "UV_HTTP_RETRIES",
    "cert": "SSL_CERT_FILE",
    "client-cert": "SSL_CLIENT_CERT",
    "proxy": "ALL_PROXY",
}
_UNREACHABLE = re.compile(
    r"could not be queried|returned a 403|Failed to (fetch|download|read)|No space left"
)
_HTTP_STATUS = re.compile(r"(?:\(|returned a |HTTP error |too many )([45]\d\d)\b")
_WRONG_HASH = re.compile(r"(\S+==\S+) from .*:\n +Expected ")


class IndexFailed(PlatformError):
    """The package index gave no usable answer. That says nothing about the bot's packages."""


def sdk_pins() -> tuple[str, ...]:
    return tuple(f"{name}=={version(name)}" for name in SDK_NEEDS)


def resolve(
    requirements: Sequence[str], target: Target, scratch: Path, tick: Tick
) -> dict[str, int]:
    """Each pin with the size of its wheel, or 0 where the index does not say.

    The SDK's dependencies are not pinned, so that a later release can upgrade them.
    """
    _check_against_sdk(requirements)
    (scratch / "wanted.txt").write_text("\n".join(requirements))
    (scratch / "sdk.txt").write_text("\n".join(sdk_pins()))
    options, env = _settings_for_uv(scratch, tick)
    command = [find_uv_bin(), *_UV_COMPILE, *options, *target.uv_options()]
    failure = partial(_unresolved, target=target)
    try:
        _run([*command, "--index-strategy=unsafe-best-match"], env, scratch, tick, failure)
    except Rejected:
        # With that strategy, which is pip's, uv takes a 401 or a 403 for a missing package. With
        # this one it names the status, and `failure` raises `IndexFailed`.
        with suppress(Rejected):
            _run([*command, "--index-strategy=first-index"], env, scratch, tick, failure)
        raise
    packages = tomllib.loads((scratch / "pylock.toml").read_text()).get("packages", [])
    return {
        f"{package['name']}=={package['version']}": min(
            wheel.get("size", 0) for wheel in package["wheels"]
        )
        for package in packages
        if package["name"] not in SDK_NEEDS
    }


def download(
    pins: Mapping[str, Collection[str]], target: Target, scratch: Path, tick: Tick
) -> list[Path]:
    """Fetch a wheel for each pin. Where a pin has hashes, its wheel must have one of them.

    While it runs, `wheels_so_far` lists what has come.
    """
    failure = partial(_unfetched, pins=pins, target=target)
    # In one run, pip wants hashes for every package or for none.
    for has_hashes in {bool(hashes) for hashes in pins.values()}:
        lines = [
            " ".join([pin, *(f"--hash={each}" for each in hashes)])
            for pin, hashes in pins.items()
            if bool(hashes) == has_hashes
        ]
        (scratch / "pins.txt").write_text("\n".join(lines))
        command = [*_PIP, *_PIP_DOWNLOAD, *target.pip_options(), "--requirement=pins.txt"]
        _run(command, _pip_environment(), scratch, tick, failure)
    return sorted(scratch.glob("wheels/*.whl"))


def wheels_so_far(scratch: Path) -> dict[str, int]:
    """The size of each, by its file's name."""
    sizes: dict[str, int] = {}
    # pip removes its temporary folders as it goes.
    with suppress(FileNotFoundError):
        for wheel in [*scratch.glob("pip-*/*.whl"), *scratch.glob("wheels/*.whl")]:
            sizes.setdefault(wheel.name, wheel.stat().st_size)
    return sizes


def _check_against_sdk(requirements: Sequence[str]) -> None:
    for requirement in map(Requirement, requirements):
        name = requirement.name
        if name in SDK_NEEDS and not requirement.specifier.contains(version(name), True):
            raise Rejected(
                f"The bot asks for {requirement}, which conflicts with the SDK's "
                f"{name} {version(name)}. Leave that line out: every sandbox has {name}."
            )


def _pip_environment() -> dict[str, str]:
    quiet = {"PIP_NO_INPUT": "1", "PIP_DISABLE_PIP_VERSION_CHECK": "1", "PIP_NO_CACHE_DIR": "1"}
    return {"PIP_RETRIES": "2", **os.environ, **quiet}


def _settings_for_uv(scratch: Path, tick: Tick) -> tuple[list[str], dict[str, str]]:
    """Options and an environment. An index's address may hold a password, so it is no option."""
    pip = _pip_settings(scratch, tick)
    env = {name: value for name, value in os.environ.items() if not name.startswith("UV_")}
    env |= {"UV_SYSTEM_CERTS": "1"}
    env |= {name: " ".join(pip[key].split()) for key, name in _UV_VARIABLES.items() if pip.get(key)}
    # pip passes over a folder that is missing, where uv would stop.
    links = [
        link for link in pip.get("find-links", "").split() if "://" in link or os.path.isdir(link)
    ]
    env |= {"UV_FIND_LINKS": ",".join(links)} if links else {}
    no_index = pip.get("no-index", "").lower() in ("1", "true", "yes", "on")
    return ["--no-index"] * no_index, env


def _pip_settings(scratch: Path, tick: Tick) -> dict[str, str]:
    listing = _run([*_PIP, "config", "list"], _pip_environment(), scratch, tick, _broken)
    settings = {}
    for section in ("global", "download", ":env:"):
        for key, value in re.findall(rf"^{section}\.([\w-]+)=(.*)", listing, re.MULTILINE):
            settings[key] = ast.literal_eval(value)
    return settings


def _run(
    command: Sequence[str],
    env: Mapping[str, str],
    scratch: Path,
    tick: Tick,
    failure: Callable[[str], Exception],
) -> str:
    give_up = time.monotonic() + _MAX_SECONDS
    with subprocess.Popen(
        command,
        cwd=scratch,
        env={**env, "TMPDIR": str(scratch)},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    ) as process:
        try:
            while (output := _output(process)) is None:
                tick()
                if time.monotonic() > give_up:
                    raise IndexFailed(f"The wheels were not fetched in {_MAX_SECONDS} s.")
        finally:
            process.kill()
    if process.returncode:
        # An index's address may hold a password, and authors get to read this.
        raise failure(re.sub(r"\w+://\S+", "<address>", output))
    return output


def _output(process: subprocess.Popen[str]) -> str | None:
    try:
        return process.communicate(timeout=0.3)[0]
    except subprocess.TimeoutExpired:
        return None


def _broken(output: str) -> Exception:
    return PlatformError(f"pip cannot read its configuration: {output.strip()[-300:]}")


def _index_failed(output: str) -> IndexFailed:
    status = _HTTP_STATUS.search(output)
    cause = f"answered with the error {status[1]}" if status else "could not be used"
    return IndexFailed(f"The arena could not fetch the wheels: the package index {cause}.")


def _unfetched(output: str, pins: Mapping[str, Collection[str]], target: Target) -> Exception:
    """The index listed each of these wheels when it was chosen, so only a hash can be the bot's."""
    wrong = [pin for pin in _WRONG_HASH.findall(output) if pins.get(pin)]
    if not wrong:
        return _index_failed(output)
    return Rejected(
        f"The wheel of {', '.join(wrong)} for {target} has none of the hashes that are listed "
        "for it.\nList the hashes for every platform, as lock tools do, or leave them out."
    )


def _unresolved(output: str, target: Target) -> Exception:
    if _UNREACHABLE.search(output):
        return _index_failed(output)
    cause = re.search(r"(Because .*?)(\n\s*hint:|$)", output, re.DOTALL)
    said = " ".join((cause[1] if cause else output[-500:]).split())[:1500]
    return Rejected(
        f"The packages cannot be met from wheels for {target}.\n{said}\n"
        "Remove what the bot does not import, and leave out a version that has no such wheel. "
        "A package that ships only source cannot be installed: put its code in the bot's folder."
    )
