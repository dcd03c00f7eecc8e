"""A bot's wheels, each unpacked into the cache once. Nothing in a wheel is run."""

import hashlib
import os
import re
import stat
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name, parse_wheel_filename

from referee.common import settings
from referee.common.errors import Rejected
from referee.common.limits import MB
from referee.common.text import Notify, occasionally
from referee.common.ticks import Tick, no_tick
from referee.play import cache
from referee.play.bundle import index
from referee.play.bundle.bundle import Bundle
from referee.play.bundle.dependencies import Dependencies, going_without
from referee.play.bundle.target import Target

_MAX_EXPANSION = 8
_INSTALL_PREFIX = re.compile(r"^[^/]+\.data/(purelib|platlib|data)/")
_FRAMEWORKS = re.compile(r"torch|tensorflow|jax|keras|stable-baselines|nvidia-")
_NETWORK_ADVICE = (
    "A bot can play a neural network without its framework: save the weights for NumPy, or export "
    "them for onnxruntime. Or an organiser can allow a CPU build. See docs/neural-networks.md."
)


@dataclass(frozen=True)
class Packages:
    """The unpacked wheels for some requirements."""

    # A cache folder that lists the others. Holding it keeps them all from being removed.
    listing: Path
    # To put on `sys.path`. Each is named wheel-NAME-VERSION-SIZE-DIGEST.
    folders: tuple[Path, ...]
    # Those of the folders that were not in the cache before.
    fetched: tuple[Path, ...] = ()

    @property
    def pins(self) -> tuple[str, ...]:
        return tuple(self.sizes)

    @property
    def sizes(self) -> dict[str, int]:
        """Of the wheels as they were downloaded, by pin."""
        named = (folder.name.split("-")[1:4] for folder in self.folders)
        return {f"{canonicalize_name(name)}=={number}": int(size) for name, number, size in named}


@dataclass(frozen=True)
class Installation:
    """What became of a bot's dependencies."""

    packages: Packages | None = None
    # Why an optional list was not installed.
    failure: Rejected | None = None

    @property
    def pins(self) -> tuple[str, ...]:
        return self.packages.pins if self.packages else ()

    @property
    def folders(self) -> list[str]:
        return list(map(str, self.packages.folders)) if self.packages else []

    @property
    def fetched(self) -> tuple[Path, ...]:
        return self.packages.fetched if self.packages else ()

    @property
    def warnings(self) -> list[str]:
        return [going_without(self.failure)] if self.failure else []


@dataclass(frozen=True)
class Installer:
    """What was installed before needs no network, while its wheels are cached."""

    target: Target
    max_bytes: int
    notify: Notify
    tick: Tick = no_tick

    def install(self, bundle: Bundle, pins: Sequence[str] | None = None) -> Installation:
        """With `pins`, exactly those: not what they depend on, nor what the bot's files list."""
        if pins is not None:
            return Installation(self.fetch(pins) if pins else None)
        if not (dependencies := bundle.dependencies).requirements:
            return Installation()
        try:
            return Installation(self._resolve_and_fetch(dependencies))
        except Rejected as error:
            if _has_framework(dependencies.requirements):
                error = Rejected(f"{error}\n{_NETWORK_ADVICE}")
            if not dependencies.is_optional:
                raise error from None
            return Installation(failure=error)

    def _resolve_and_fetch(self, dependencies: Dependencies) -> Packages:
        requirements, hashes = dependencies.requirements, map(" ".join, dependencies.hashes)
        listing = self._listing("resolved", [*requirements, *hashes], index.sdk_pins())
        if packages := self._cached(listing):
            return packages
        self.notify(f"Choosing versions for {', '.join(requirements)[:200]}.")
        with cache.scratch() as scratch:
            sizes = index.resolve(requirements, self.target, scratch, self.tick)
            packages = self._fetch(sizes, dependencies.hashes_by_pin(sizes))
        cache.set_needs(listing, packages.folders)
        return packages

    def fetch(self, pins: Sequence[str]) -> Packages:
        """Exactly these, each NAME==VERSION."""
        return self._fetch(dict.fromkeys(pins, 0), dict.fromkeys(pins, ()))

    def _fetch(self, sizes: Mapping[str, int], hashes: Mapping[str, Sequence[str]]) -> Packages:
        """Both go by pin. A size is 0 if it is not known."""
        listing = self._listing("pinned", sizes)
        # The cache holds wheels unpacked, so it cannot show that one has a hash.
        if not any(hashes.values()) and (packages := self._cached(listing)):
            return packages
        self._check_size(sizes)
        with cache.scratch() as scratch:
            wheels = self._download(sizes, hashes, scratch) if sizes else []
            if sum(map(_unpacked_size, wheels)) > (most := _MAX_EXPANSION * self.max_bytes):
                raise Rejected(f"The wheels unpack to over {most // MB:,} MB.")
            return _store(wheels, listing, scratch)

    def _download(
        self, sizes: Mapping[str, int], hashes: Mapping[str, Sequence[str]], scratch: Path
    ) -> list[Path]:
        total = f" of {sum(sizes.values()) / MB:,.0f}" if all(sizes.values()) else ""
        report = occasionally(self.notify)

        def watch() -> None:
            self.tick()
            self._check_size(so_far := _by_pin(index.wheels_so_far(scratch)))
            report(f"Fetched {sum(so_far.values()) / MB:,.0f}{total} MB.")

        self.notify(f"Fetching wheels for {', '.join(sizes)[:200]}.")
        wheels = index.download(hashes, self.target, scratch, watch)
        watch()
        return wheels

    def _listing(self, kind: str, *lists: Iterable[str]) -> Path:
        key = hashlib.sha256(repr((*map(sorted, lists), self.target)).encode())
        return settings.cache() / f"{kind}-{key.hexdigest()[:32]}"

    def _cached(self, listing: Path) -> Packages | None:
        with suppress(FileNotFoundError), cache.hold(listing):
            packages = Packages(listing, tuple(cache.needs_of(listing)))
            self._check_size(packages.sizes)
            return packages
        return None

    def _check_size(self, sizes: Mapping[str, int]) -> None:
        if sum(sizes.values()) > self.max_bytes:
            largest = sorted(filter(sizes.get, sizes), key=sizes.__getitem__, reverse=True)[:5]
            named = ", ".join(f"{pin} ({sizes[pin] / MB:,.0f} MB)" for pin in largest)
            raise Rejected(
                f"The bot's wheels come to over {self.max_bytes // MB:,} MB, which is the limit.\n"
                f"The largest: {named}.\n"
                "List only what the bot imports while it plays."
            )


def _has_framework(requirements: Sequence[str]) -> bool:
    return any(_FRAMEWORKS.search(Requirement(each).name) for each in requirements)


def _by_pin(sizes: Mapping[str, int]) -> dict[str, int]:
    return {"{}=={}".format(*parse_wheel_filename(name)): size for name, size in sizes.items()}


def _store(wheels: list[Path], listing: Path, scratch: Path) -> Packages:
    folders = tuple(map(_folder_of, wheels))
    cache.set_needs(scratch, folders)
    missing = {folder: w for folder, w in zip(folders, wheels, strict=True) if not folder.exists()}
    for folder, wheel in missing.items():
        _unpack(wheel, scratch / folder.name)
        cache.add(scratch / folder.name, folder)
    cache.set_needs(listing, folders)
    return Packages(listing, folders, tuple(missing))


def _folder_of(wheel: Path) -> Path:
    name, number, _, _ = parse_wheel_filename(wheel.name)
    with wheel.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()[:16]
    parts = ("wheel", name.replace("-", "_"), number, wheel.stat().st_size, digest)
    return settings.cache() / "-".join(map(str, parts))


def _unpack(wheel: Path, folder: Path) -> None:
    """Lay it out as `pip install --target` does, which would take a process for each wheel."""
    with zipfile.ZipFile(wheel) as archive:
        for info in archive.infolist():
            if name := _INSTALL_PREFIX.sub("", info.filename):
                info.filename = name
                path = archive.extract(info, folder)
                if info.external_attr >> 16 & stat.S_IXUSR:
                    os.chmod(path, 0o755)


def _unpacked_size(wheel: Path) -> int:
    with zipfile.ZipFile(wheel) as archive:
        return sum(info.file_size for info in archive.infolist())
