"""A bot's image, in layers: a base with Python, the SDK, its engine, wheels, and its own files.

For a bot in another language, the base also has its toolchain. Files are only ever copied in. No
submitted code runs while an image is made, and a bot's source is built in a sandbox beforehand.
"""

from __future__ import annotations

import hashlib
import sys
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from importlib.metadata import distribution
from pathlib import Path

import arena_sdk
from referee.common import settings
from referee.common.errors import PlatformError
from referee.common.limits import MAX_LIMITS, MB, Limits
from referee.common.locks import file_lock
from referee.common.text import Notify, occasionally
from referee.common.ticks import Tick, no_tick
from referee.play import cache
from referee.play.bundle import wheels
from referee.play.bundle.bundle import Bundle, File
from referee.play.bundle.requirements import SDK_NEEDS
from referee.play.bundle.target import PROBE, Target
from referee.play.languages.language import Language
from referee.play.sandbox import daemon, local_base, relay, toolchains
from referee.play.sandbox.base import SHARED, ChooseDigests
from referee.play.sandbox.build import Compiler, build
from referee.play.sandbox.container import (
    BOT_FOLDER,
    BUILT_FOLDER,
    PACKAGES_FOLDER,
    RELAY,
    SDK_FOLDER,
    PreparedContainer,
)
from referee.play.sandbox.engine_builds import EngineBuild, is_source
from referee.play.sandbox.engine_layer import with_engine
from referee.play.sandbox.image_removal import PACKAGES_LABEL, bot_tag, remove_bot_images
from referee.play.sandbox.launch import Launch, launch_for, launch_from_source
from referee.play.sandbox.layers import (
    Files,
    add_layer,
    files_in,
    image_tag,
    inspect_image,
    output_of,
)

DEFAULT_BASE = "python:3.13-slim"
# What any bot may import.
_LIBRARIES = (*SDK_NEEDS, "typing-extensions", "charset-normalizer")
_TARGET_LABEL = "arena99.target"
# Bytecode cannot be written on a read-only root, and compiling at each start is slow.
_COMPILE = "import compileall, os; [compileall.compile_dir(d, quiet=2, workers=0) for d in ({},)]"


@dataclass(frozen=True)
class _Runtime:
    image: str
    target: Target
    engine: EngineBuild


class ContainerProvider:
    def __init__(self, notify: Notify, requires_limits: bool = False) -> None:
        """Without `requires_limits`, a daemon that cannot enforce one gets only a warning."""
        info = daemon.info()
        if missing := daemon.missing_limits(info):
            if requires_limits:
                daemon.require_limits(missing)
            notify(f"Warning: Docker cannot enforce the sandbox's limits here. {' '.join(missing)}")
        self._notify = notify
        self._requires_limits = requires_limits
        self._memory = int(info["MemTotal"])
        self._runtime: _Runtime | None = None
        # Their images, by language.
        self._toolchains: dict[str, str] = {}
        self._lock = threading.Lock()
        daemon.sweep()

    def memory(self) -> int:
        return self._memory

    def prepare(
        self,
        bundle: Bundle,
        limits: Limits,
        pins: Sequence[str] | None = None,
        tick: Tick = no_tick,
        group: str = SHARED,
    ) -> PreparedContainer:
        runtime = self.runtime()
        if language := bundle.manifest.language:
            return self._prepare_source(language, bundle, limits, tick, group)
        if pins and inspect_image(tag := image_tag("packages", runtime.image, *sorted(pins))):
            parent, packages = tag, wheels.Packages()
        else:
            installer = wheels.Installer(runtime.target, limits.wheels_size, self._notify, tick)
            packages = installer.install(bundle, pins)
            parent = _with_packages(runtime.image, packages)
        image = bot_tag(group, bundle.digest, parent)
        add_layer(image, parent, lambda: _own_files(bundle))
        folders = [PACKAGES_FOLDER] if parent != runtime.image else []
        launch = launch_for(
            bundle, runtime.target, "python3", bundle.manifest.entry, folders, runtime.engine
        )
        return PreparedContainer(image, launch, packages, self._requires_limits)

    def prepare_toolchain(self, language: Language) -> str:
        return toolchains.version_in(self._with_toolchain(language), language)

    def _prepare_source(
        self, language: Language, bundle: Bundle, limits: Limits, tick: Tick, group: str
    ) -> PreparedContainer:
        engine, parent = self.runtime().engine, self._with_toolchain(language)

        def prepared(image: str, launch: Launch) -> PreparedContainer:
            return PreparedContainer(image, launch, wheels.Packages(), self._requires_limits)

        image, warnings = bot_tag(group, bundle.digest, parent), ""
        if not inspect_image(image):
            files = list(_own_files(bundle))
            if language.build:
                compiler = Compiler(parent, "python3", engine, partial(prepared, parent))
                built, warnings = build(language, bundle, compiler, limits, tick)
                with cache.hold(built):
                    files += files_in(built, BUILT_FOLDER)
            add_layer(image, parent, lambda: files)
        launch = launch_from_source(language, bundle, "python3", BUILT_FOLDER, engine, warnings)
        return prepared(image, launch)

    def _with_toolchain(self, language: Language) -> str:
        """Return the image with a language's toolchain and the SDK, and make it if it is missing.

        Each language has a lock of its own, so only its own bots wait for that.
        """
        with file_lock(settings.cache() / f"toolchain-{language.name}.lock"):
            if not (image := self._toolchains.get(language.name)) or not inspect_image(image):
                toolchain = toolchains.provide(language, self.base(), self._notify)
                image = self._toolchains[language.name] = self._with_sdk(toolchain)[0]
            return image

    def remove_images(
        self, group: str, choose: ChooseDigests = set, with_wheels: bool = False
    ) -> None:
        remove_bot_images(group, choose, with_wheels)

    def runtime(self) -> _Runtime:
        """Return the base image with the SDK on it, and make it first if it is missing."""
        with self._lock:
            if self._runtime is None or not inspect_image(self._runtime.image):
                with file_lock(settings.cache() / "runtime.lock"):
                    image, target = self._with_sdk(self.base())
                    image, engine = with_engine(image, target, self._notify)
                self._runtime = _Runtime(image, target, engine)
            return self._runtime

    def base(self) -> str:
        chosen = settings.base_image()
        for name in [chosen] if chosen else [DEFAULT_BASE, local_base.tag()]:
            if inspect_image(name):
                return name
        name = chosen or DEFAULT_BASE
        self._notify(f"Pulling {name}. This happens once.")
        try:
            _pull(name, self._notify)
        except PlatformError:
            if chosen or sys.platform != "linux":
                raise
            self._notify(f"{name} cannot be pulled. Making a base image from this Python instead.")
            return local_base.make_image()
        return name

    def _with_sdk(self, base: str) -> tuple[str, Target]:
        sdk = Path(arena_sdk.__file__).parent
        own = [(RELAY, File(Path(relay.__file__).read_bytes()))]
        own += (
            each for each in files_in(sdk, f"{SDK_FOLDER}/arena_sdk") if is_source(Path(each[0]))
        )
        content = hashlib.sha256(b"".join(file.data for _, file in own)).hexdigest()
        tag = image_tag("runtime", inspect_image(base)["Id"], content, PROBE, *_pins(*_LIBRARIES))
        if found := inspect_image(tag):
            return tag, _target(found["Config"]["Labels"][_TARGET_LABEL])

        self._notify("Making the sandbox's image. This happens once.")
        probed = output_of(base, PROBE)
        target = _target(probed)
        add_layer(
            tag,
            base,
            lambda: [*own, *self._libraries(target)],
            _COMPILE.format(f"{SDK_FOLDER!r}, os.path.dirname(os.__file__)"),
            {_TARGET_LABEL: probed},
        )
        return tag, target

    def _libraries(self, target: Target) -> Files:
        """Our own copies if they suit the image, which needs no network."""
        ours = list(map(distribution, _LIBRARIES))
        if not all(target.suits(package.read_text("WHEEL") or "") for package in ours):
            installer = wheels.Installer(target, MAX_LIMITS.wheels_size, self._notify)
            return _wheel_files(installer.fetch(_pins(*_LIBRARIES)), SDK_FOLDER)
        return [
            (f"{SDK_FOLDER}/{path}", File(path.read_binary()))
            for package in ours
            for path in package.files or ()
            if path.suffix != ".pyc" and ".." not in path.parts
        ]


def _own_files(bundle: Bundle) -> Files:
    return ((f"{BOT_FOLDER}/{path}", file) for path, file in bundle.files_to_run.items())


def _pins(*names: str) -> list[str]:
    return [f"{name}=={distribution(name).version}" for name in names]


def _with_packages(runtime: str, packages: wheels.Packages) -> str:
    if not packages.pins:
        return runtime
    tag = image_tag("packages", runtime, *sorted(packages.pins))
    script = _COMPILE.format(repr(PACKAGES_FOLDER))
    add_layer(
        tag, runtime, lambda: _wheel_files(packages, PACKAGES_FOLDER), script, {PACKAGES_LABEL: tag}
    )
    return tag


def _pull(name: str, notify: Notify) -> None:
    report, layers = occasionally(notify), dict[str, int]()
    with daemon.operation(f"pull {name}") as client:
        for line in client.pull(name, stream=True, decode=True):
            if "error" in line:
                raise PlatformError(f"Docker failed to pull {name}: {line['error']}")
            if line.get("status") == "Downloading":
                layers[line["id"]] = line.get("progressDetail", {}).get("current", 0)
                report(f"Pulled {sum(layers.values()) / MB:,.0f} MB.")


def _target(probed: str) -> Target:
    target = Target.from_probe(probed)
    if target.python < (3, 11):
        raise PlatformError(f"The base image has Python {target.version}. It needs 3.11 or later.")
    return target


def _wheel_files(packages: wheels.Packages, destination: str) -> Iterator[tuple[str, File]]:
    assert packages.listing
    with cache.hold(packages.listing):
        for folder in packages.folders:
            yield from files_in(folder, destination)
