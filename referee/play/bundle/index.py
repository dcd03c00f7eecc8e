"""The package index, from which uv chooses and installs wheels for the target."""

import ast
import os
import re
import shutil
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
from referee.common.limits import MB
from referee.common.proxies import usable_proxy
from referee.common.ticks import Tick
from referee.play.bundle.requirements import SDK_NEEDS
from referee.play.bundle.target import Target

# The folder in `scratch` into which uv unpacks as it downloads.
UV_CACHE = "uv"
_MAX_SECONDS = 900
_UV_OPTIONS = (
    "--color=never", "--no-config", "--no-python-downloads", f"--cache-dir={UV_CACHE}",
    "--only-binary=:all:", f"--python={sys.executable}",
)  # fmt: skip
# Organisers set up pip, whose settings uv does not read.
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
_ANNOUNCED_SIZE = re.compile(r"^Downloading \S+ \(([\d.]+)([MG])iB\)", re.MULTILINE)


class IndexFailed(PlatformError):
    """A failure of the package index to answer usably. It says nothing about the bot's packages."""


def sdk_pins() -> tuple[str, ...]:
    return tuple(f"{name}=={version(name)}" for name in SDK_NEEDS)


class Index:
    """The indexes that pip is set up to use. All that is fetched goes into `scratch`."""

    def __init__(self, target: Target, scratch: Path, tick: Tick) -> None:
        self._target, self._scratch, self._tick = target, scratch, tick
        pip = self._pip_settings()
        # An index's address may hold a password, so it is not passed as an option.
        self._env = {name: value for name, value in os.environ.items() if name[:3] != "UV_"}
        self._env |= {"UV_SYSTEM_CERTS": "1", "UV_NO_INSTALLER_METADATA": "1"}
        self._env |= {
            name: " ".join(pip[key].split()) for key, name in _UV_VARIABLES.items() if key in pip
        }
        self._env |= {
            name: usable_proxy(value)
            for name, value in self._env.items()
            if value and name.lower() in ("all_proxy", "http_proxy", "https_proxy")
        }
        # pip passes over a folder that is missing, where uv would stop.
        links = (
            each
            for each in pip.get("find-links", "").split()
            if "://" in each or os.path.isdir(each)
        )
        self._env |= {"UV_FIND_LINKS": found} if (found := ",".join(links)) else {}
        no_index = pip.get("no-index", "").lower() in ("1", "true", "yes", "on")
        self._options = [*_UV_OPTIONS, *target.uv_options(), *(["--no-index"] if no_index else [])]

    def resolve(self, requirements: Sequence[str]) -> dict[str, int]:
        """Choose versions, and return each pin with its wheel's size, or 0 if that is unknown.

        The SDK's dependencies are not pinned, so that a later release can upgrade them.
        """
        _check_against_sdk(requirements)
        (self._scratch / "wanted.txt").write_text("\n".join(requirements))
        (self._scratch / "sdk.txt").write_text("\n".join(sdk_pins()))
        command = ["compile", "wanted.txt", "--quiet", "-c", "sdk.txt", "-o", "pylock.toml"]
        failure = partial(_unresolved, target=self._target)
        try:
            self._uv(command, failure)
        except Rejected:
            # With pip's strategy, uv takes a 401 or a 403 for a missing package. With this one it
            # names the status, and `failure` raises `IndexFailed`.
            with suppress(Rejected):
                self._uv(command, failure, strategy="first-index")
            raise
        packages = tomllib.loads((self._scratch / "pylock.toml").read_text()).get("packages", [])
        return {
            f"{package['name']}=={package['version']}": min(
                wheel.get("size", 0) for wheel in package["wheels"]
            )
            for package in packages
            if package["name"] not in SDK_NEEDS
        }

    def install(self, pin: str, hashes: Collection[str], folder: Path) -> int:
        """Unpack one wheel, which must have one of the hashes if there are any.

        Returns the size of the download, or 0 if uv does not say, as for one below 1 MB.
        """
        line = " ".join([pin, *(f"--hash={each}" for each in hashes)])
        (self._scratch / "pin.txt").write_text(line)
        command = ["install", "--no-deps", "--requirements=pin.txt", f"--target={folder}"]
        output = self._uv(command, partial(self._not_installed, pin, bool(hashes)))
        # Its scripts name this machine's Python.
        shutil.rmtree(folder / "bin", ignore_errors=True)
        size = _ANNOUNCED_SIZE.search(output)
        return int(float(size[1]) * MB * (1024 if size[2] == "G" else 1)) if size else 0

    def _not_installed(self, pin: str, has_hashes: bool, output: str) -> Exception:
        """Blame the index, which listed the wheel, unless the wheel came and was wrong."""
        if has_hashes and "Hash mismatch" in output:
            return Rejected(
                f"The wheel of {pin} for {self._target} has none of the hashes that are listed "
                "for it.\nList the hashes for every platform, as lock tools do, or leave them out."
            )
        if "The wheel is invalid" in output:
            return Rejected(f"The wheel of {pin} for {self._target} is malformed.")
        return _index_failed(output)

    def _pip_settings(self) -> dict[str, str]:
        command = [sys.executable, "-P", "-m", "pip", "config", "list"]
        listing = _run(command, os.environ, self._scratch, self._tick, _broken)
        settings = {
            key: ast.literal_eval(value)
            for section in ("global", "download", ":env:")
            for key, value in re.findall(rf"^{section}\.([\w-]+)=(.*)", listing, re.MULTILINE)
        }
        return {"retries": "2"} | {key: value for key, value in settings.items() if value}

    def _uv(
        self,
        arguments: Sequence[str],
        failure: Callable[[str], Exception],
        strategy: str = "unsafe-best-match",
    ) -> str:
        command = [find_uv_bin(), "pip", *arguments, *self._options, f"--index-strategy={strategy}"]
        return _run(command, self._env, self._scratch, self._tick, failure)


def _check_against_sdk(requirements: Sequence[str]) -> None:
    for requirement in map(Requirement, requirements):
        name = requirement.name
        if name in SDK_NEEDS and not requirement.specifier.contains(version(name), True):
            raise Rejected(
                f"The bot asks for {requirement}, which conflicts with the SDK's "
                f"{name} {version(name)}. Leave that line out: every sandbox has {name}."
            )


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
