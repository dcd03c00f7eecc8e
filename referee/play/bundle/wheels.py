"""A bot's wheels, each unpacked into the cache once. Nothing in a wheel is run."""

import hashlib
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from referee.common import settings
from referee.common.errors import Rejected
from referee.common.limits import MB
from referee.common.text import Notify, occasionally
from referee.common.ticks import Tick, no_tick
from referee.play import cache
from referee.play.bundle.bundle import Bundle
from referee.play.bundle.dependencies import Dependencies
from referee.play.bundle.index import UV_CACHE, Index, sdk_pins
from referee.play.bundle.target import Target

_MAX_EXPANSION = 8
_FRAMEWORKS = re.compile(r"torch|tensorflow|jax|keras|stable-baselines|nvidia-")
_NETWORK_ADVICE = (
    "A bot can play a neural network without its framework: save the weights for NumPy, or export "
    "them for onnxruntime. Or an organiser can allow a CPU build. See docs/neural-networks.md."
)


@dataclass(frozen=True)
class Packages:
    """The unpacked wheels for some requirements."""

    # A cache folder that lists the others. Holding it keeps them all from being removed.
    listing: Path | None = None
    # To put on `sys.path`. Each is named wheel-NAME-VERSION-SIZE-DIGEST.
    folders: tuple[Path, ...] = ()
    # Those of the folders that were not in the cache before.
    fetched: tuple[Path, ...] = ()

    @property
    def pins(self) -> tuple[str, ...]:
        return tuple(self.sizes)

    @property
    def sizes(self) -> dict[str, int]:
        """The size of each wheel as it was downloaded, by pin."""
        named = (folder.name.split("-")[1:4] for folder in self.folders)
        return {f"{canonicalize_name(name)}=={number}": int(size) for name, number, size in named}


@dataclass(frozen=True)
class Installer:
    """An installer of a bot's wheels. A repeat install needs no network while they are cached."""

    target: Target
    max_bytes: int
    notify: Notify
    tick: Tick = no_tick

    def install(self, bundle: Bundle, pins: Sequence[str] | None = None) -> Packages:
        """Install what the bot's files list or, given `pins`, exactly those and no others."""
        if pins is not None:
            return self.fetch(pins) if pins else Packages()
        dependencies = bundle.dependencies
        if dependencies.refusal:
            raise Rejected(dependencies.refusal)
        try:
            return (
                self._resolve_and_fetch(dependencies) if dependencies.requirements else Packages()
            )
        except Rejected as error:
            if _has_framework(dependencies.requirements):
                raise Rejected(f"{error}\n{_NETWORK_ADVICE}") from None
            raise

    def _resolve_and_fetch(self, dependencies: Dependencies) -> Packages:
        requirements, hashes = dependencies.requirements, map(" ".join, dependencies.hashes)
        listing = self._listing("resolved", [*requirements, *hashes], sdk_pins())
        if packages := self._cached(listing):
            return packages
        self.notify(f"Choosing versions for {', '.join(requirements)[:200]}.")
        with cache.scratch() as scratch:
            sizes = Index(self.target, scratch, self.tick).resolve(requirements)
        packages = self._fetch(sizes, dependencies.hashes_by_pin(sizes))
        cache.set_needs(listing, packages.folders)
        return packages

    def fetch(self, pins: Sequence[str]) -> Packages:
        """Install exactly these pins, each written NAME==VERSION."""
        return self._fetch(dict.fromkeys(pins, 0), dict.fromkeys(pins, ()))

    def _fetch(self, sizes: dict[str, int], hashes: Mapping[str, Sequence[str]]) -> Packages:
        """Install some pins, given the size and the hashes of each. An unknown size is 0."""
        listing = self._listing("pinned", sizes)
        # The cache holds wheels unpacked, so it cannot show that one has a hash.
        if not any(hashes.values()) and (packages := self._cached(listing)):
            return packages
        self._check_size(sizes)
        report, most = occasionally(self.notify), _MAX_EXPANSION * self.max_bytes

        def watch() -> None:
            self.tick()
            if (unpacked := cache.size_of(scratch / UV_CACHE)) > most:
                raise Rejected(f"The wheels unpack to over {most // MB:,} MB.")
            report(f"Fetched {unpacked / MB:,.0f} MB, as unpacked.")

        self.notify(f"Fetching wheels for {', '.join(sizes)[:200]}.")
        with cache.scratch() as scratch:
            index, unpacked = Index(self.target, scratch, watch), dict[Path, Path]()
            for number, pin in enumerate(sorted(sizes)):
                folder = scratch / str(number)
                downloaded = index.install(pin, hashes[pin], folder)
                watch()
                sizes[pin] = sizes[pin] or downloaded or cache.size_of(folder)
                self._check_size(sizes)
                unpacked[_place_in_cache(folder, pin, sizes[pin])] = folder
            return _store(unpacked, listing, scratch)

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


def _store(unpacked: Mapping[Path, Path], listing: Path, scratch: Path) -> Packages:
    """Move the wheels into the cache. `unpacked` has where each is now, by its place there."""
    cache.set_needs(scratch, unpacked)
    missing = [place for place in unpacked if not place.exists()]
    for place in missing:
        cache.add(unpacked[place], place)
    cache.set_needs(listing, unpacked)
    return Packages(listing, tuple(unpacked), tuple(missing))


def _place_in_cache(folder: Path, pin: str, size: int) -> Path:
    """Name a wheel by the list of its files, which has their hashes."""
    records = b"".join(each.read_bytes() for each in folder.glob("*.dist-info/RECORD"))
    name = pin.replace("-", "_").replace("==", "-")
    digest = hashlib.sha256(records).hexdigest()[:16]
    # It may be there under another size, since only some ways of asking for it give the exact one.
    known = settings.cache().glob(f"wheel-{name}-*-{digest}")
    return next(known, settings.cache() / f"wheel-{name}-{size}-{digest}")
