"""The Docker daemon: reaching it, what it enforces, its loss, and its abandoned containers."""

from __future__ import annotations

import os
import re
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from typing import Any

import docker
import psutil
from docker.constants import DEFAULT_DOCKER_API_VERSION
from docker.errors import APIError, DockerException
from urllib3.exceptions import HTTPError

from referee.common.errors import PlatformError, Remedy
from referee.play.sandbox import podman

LABEL = "arena99"
_OWNER = "arena99.owner"
# No referee keeps a container idle for nearly this long.
_ABANDONED_SECONDS = 3600
_ANSWER_SECONDS = 60
# The containerd image store compresses each new layer, at about 12 MB a second.
_IMAGE_SECONDS = 3600
# The keys of `docker info` that say whether a limit can be enforced.
_LIMITS = {
    "MemoryLimit": "memory",
    "SwapLimit": "swap",
    "CpuCfsQuota": "CPU",
    "PidsLimit": "processes",
}
FAILURES = (DockerException, HTTPError, OSError)

_local = threading.local()


class NoDaemon(PlatformError):
    """A failure to reach any Docker daemon."""


def api() -> Any:
    """This thread's Docker client."""
    if not hasattr(_local, "client"):
        try:
            # Left to find the version itself, the client would ask for it through a proxy.
            with closing(_direct_client(DEFAULT_DOCKER_API_VERSION)) as first:
                version = first.api.version(api_version=False)["ApiVersion"]
            _local.client = _direct_client(version)
        except FAILURES as error:
            raise _unreachable(error) from error
    return _local.client.api


def _direct_client(version: str) -> docker.DockerClient:
    """Make a client that ignores the environment's proxies, which cannot carry a bot's streams."""
    client = docker.from_env(timeout=_ANSWER_SECONDS, version=version)
    client.api.trust_env = False
    return client


def info() -> dict[str, Any]:
    try:
        found = dict(api().info())
        return found | podman.enforced_limits(api()) if podman.is_podman(found) else found
    except FAILURES as error:
        raise _unreachable(error) from error


def missing_limits(info: dict[str, Any]) -> list[str]:
    """A sentence for each limit that the daemon says it cannot enforce."""
    return [f"It cannot limit {what}." for key, what in _LIMITS.items() if info.get(key) is False]


def dropped_limits(created: dict[str, Any]) -> list[str]:
    """A sentence for each limit that the daemon left off a container, unable to enforce it."""
    warnings = created.get("Warnings") or ()
    if dropped := [each for each in warnings if re.search("discarded|without swap", each)]:
        return dropped
    # Podman drops this one with no warning.
    has_swap_limit = api().inspect_container(created["Id"])["HostConfig"]["MemorySwap"] > 0
    return [] if has_swap_limit else ["It cannot limit swap."]


def require_limits(missing: list[str]) -> None:
    if missing:
        raise PlatformError(
            f"Docker cannot enforce the sandbox's limits here. {' '.join(missing)}\n"
            "One bot could then starve this machine. Enable those cgroup controllers, which "
            "rootless Docker and Podman often lack, or accept the risk with "
            "ARENA_ALLOW_UNENFORCED_LIMITS=1.",
            Remedy.ALLOW_UNENFORCED_LIMITS,
        )


def _unreachable(error: Exception) -> NoDaemon:
    denied = "Permission denied" in str(error)
    cause = "this user may not use its socket" if denied else "it is not installed or not running"
    return NoDaemon(
        f"Cannot reach Docker: {cause}.\n"
        "Install or start it (https://docs.docker.com/get-docker/), or set DOCKER_HOST.",
        Remedy.SKIP_DOCKER,
    )


@contextmanager
def operation(what: str) -> Iterator[Any]:
    """Yield the client, and turn any of its failures into a `PlatformError`."""
    try:
        yield api()
    except FAILURES as error:
        cause = error.explanation if isinstance(error, APIError) else error
        raise PlatformError(f"Docker failed to {what}: {cause}") from error


@contextmanager
def image_operation(what: str) -> Iterator[Any]:
    """Yield the client as `operation` does, with a long timeout for work on a large image."""
    with operation(what) as client:
        usual, client.timeout = client.timeout, _IMAGE_SECONDS
        try:
            yield client
        finally:
            client.timeout = usual


@cache
def _machine() -> str:
    """Identifies this host and PID namespace."""
    with suppress(OSError):
        return f"{socket.gethostname()}-{os.stat('/proc/self/ns/pid').st_ino}"
    return socket.gethostname()


def labels() -> dict[str, str]:
    return {LABEL: "container", _OWNER: f"{_machine()}/{os.getpid()}"}


def sweep() -> None:
    """Remove containers whose referee has died.

    A running one ends by itself when its stdin closes. One that was never started cannot.
    """
    with operation("list containers") as client:
        for container in client.containers(all=True, filters={"label": _OWNER}):
            machine, _, pid = container["Labels"][_OWNER].rpartition("/")
            if machine == _machine():
                abandoned = not _alive(int(pid))
            else:
                age = time.time() - container["Created"]
                abandoned = container["State"] != "running" and age > _ABANDONED_SECONDS
            if abandoned:
                remove(container["Id"])


def _alive(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def remove(container: str) -> None:
    """Remove a container and wait until it has gone. This never raises."""
    with suppress(PlatformError), operation("remove a container") as client:
        try:
            client.remove_container(container, force=True, v=True)
        except APIError as error:
            if error.status_code == 409:  # The daemon is already removing it.
                client.wait(container, timeout=10, condition="removed")


class EventMonitor:
    """A watcher of Docker's event stream, for OOM kills of this process's containers.

    `lost` is set when the stream breaks, which reveals even a brief restart of the daemon.
    """

    _current: EventMonitor | None = None

    def __init__(self) -> None:
        self.out_of_memory: set[str] = set()
        self.lost = threading.Event()
        wanted = {"event": "oom", "label": f"{_OWNER}={labels()[_OWNER]}"}
        with operation("report events") as client:
            events = client.events(filters=wanted, decode=True)
        threading.Thread(target=self._follow, args=(events,), daemon=True).start()

    @classmethod
    def current(cls) -> EventMonitor:
        if cls._current is None or cls._current.lost.is_set():
            cls._current = cls()
        return cls._current

    def _follow(self, events: Iterator[dict[str, Any]]) -> None:
        try:
            with suppress(*FAILURES):
                for event in events:
                    self.out_of_memory.add(event["Actor"]["ID"])
        finally:
            self.lost.set()
