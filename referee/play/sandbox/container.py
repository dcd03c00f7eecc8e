"""A bot in a locked-down container, reached over its attached stdin and stdout."""

from __future__ import annotations

import socket
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from docker.types import LogConfig, Ulimit

from referee.common import settings
from referee.common.errors import PlatformError
from referee.common.limits import MB, Limits
from referee.play.bundle.wheels import Packages
from referee.play.sandbox import daemon
from referee.play.sandbox.base import HostOutOfMemory, Sandbox, bot_environment
from referee.play.sandbox.container_usage import ContainerUsage
from referee.play.sandbox.frames import Deframer
from referee.play.sandbox.launch import Launch

BOT_FOLDER = "/bot"
SDK_FOLDER = "/opt/arena/sdk"
PACKAGES_FOLDER = "/opt/arena/packages"
BUILT_FOLDER = "/opt/arena/built"
RELAY = "/opt/arena/relay.py"
_NOBODY = "65534:65534"
_STDOUT = 1
# Docker's OOM event, or the loss of the daemon, may be seen a little after the relay's exit.
_EVENT_DELAY_SECONDS = 0.5
_RELAY_ADVICE = (
    "\nDocker from Ubuntu's snap can run nothing with no-new-privileges: install Docker Engine "
    "instead. Otherwise check ARENA_BASE_IMAGE and ARENA_DOCKER_RUNTIME."
)


@dataclass(frozen=True)
class PreparedContainer:
    image: str
    launch: Launch
    packages: Packages
    # Whether to refuse a container from which the daemon drops a limit.
    requires_limits: bool

    def start(self, limits: Limits) -> Sandbox:
        watch = daemon.EventMonitor.current()
        with daemon.operation("start a container") as client:
            created = self._create(client, limits)
            container = created["Id"]
            try:
                if self.requires_limits:
                    daemon.require_limits(daemon.dropped_limits(created))
                # Attach first: no output can then be missed, or left in the HTTP client's buffer.
                wanted = dict.fromkeys(("stdin", "stdout", "stderr", "stream"), 1)
                attached = client.attach_socket(container, wanted)
                sandbox = _Container(container, attached, watch, limits, self.launch)
                client.start(container)
            except BaseException:
                daemon.remove(container)
                raise
        sandbox.wait_for_relay(_RELAY_ADVICE)
        return sandbox

    def _create(self, client: Any, limits: Limits) -> dict[str, Any]:
        host_config = client.create_host_config(
            network_mode="none",
            read_only=True,
            tmpfs={"/tmp": f"rw,exec,nosuid,nodev,mode=1777,size={limits.scratch_size}"},
            ipc_mode="private",
            shm_size=limits.scratch_size,
            cap_drop=["ALL"],
            security_opt=["no-new-privileges"],
            mem_limit=limits.memory_size,
            memswap_limit=limits.memory_size,
            cpu_period=100_000,
            cpu_quota=round(limits.cpus * 100_000),
            pids_limit=limits.processes,
            ulimits=[
                Ulimit(name="core", soft=0, hard=0),
                Ulimit(name="nofile", soft=1024, hard=1024),
            ],
            log_config=LogConfig(type="none"),
            auto_remove=True,
            init=False,
            runtime=settings.docker_runtime(),
        )
        paths = {"HOME": "/tmp", "PYTHONPATH": f"{SDK_FOLDER}:{PACKAGES_FOLDER}"}
        launch = self.launch.within(limits)
        # Without detach, stdin closes when the referee goes, and that ends the relay.
        created = client.create_container(
            self.image,
            entrypoint=["python3", "-I", "-S", RELAY, str(limits.log_size)],
            command=list(launch.command),
            stdin_open=True,
            detach=False,
            user=_NOBODY,
            hostname="arena",
            working_dir=BOT_FOLDER,
            environment=bot_environment(launch, limits, "/tmp") | paths,
            use_config_proxy=False,
            healthcheck={"test": ["NONE"]},
            labels=daemon.labels(),
            host_config=host_config,
        )
        return dict(created)


class _Container(Sandbox):
    # Docker's own processes, such as the shim, are outside a container's cgroup.
    overhead = 16 * MB

    def __init__(
        self,
        container: str,
        attached: Any,
        watch: daemon.EventMonitor,
        limits: Limits,
        launch: Launch,
    ) -> None:
        link = getattr(attached, "_sock", attached)
        if not isinstance(link, socket.socket) or link.fileno() < 0:
            raise PlatformError(
                "Docker must be reached by a unix socket or by TCP. "
                "Forward the daemon's socket with ssh -L, or on Windows use WSL."
            )
        super().__init__(link, limits, launch)
        self._id = container
        self._attached = attached
        self._watch = watch
        self._streams = Deframer(most=16 * MB)
        self._usage = ContainerUsage(container, self.check_platform)

    def cpu_seconds(self) -> float | None:
        return self._usage.cpu_seconds()

    def cpu_wait_seconds(self) -> float:
        return self._usage.cpu_wait_seconds()

    def held_memory(self) -> int:
        return self._usage.memory()

    def peak_memory(self) -> int:
        return self._usage.peak_memory()

    def whereabouts(self) -> str:
        return f"container {self._id[:12]}"

    def check_platform(self) -> None:
        with daemon.operation("answer") as client:
            client.ping()
        if self._watch.lost.wait(0.05):
            raise PlatformError("The connection to Docker was lost.")

    def ran_out_of_memory(self) -> bool:
        was_killed = self._was_killed_for_memory()
        has_reached_limit = self._usage.has_reached(self.limits.memory_size)
        if was_killed and has_reached_limit is False:
            raise HostOutOfMemory("The machine ran out of memory, and killed a bot.")
        return was_killed or bool(has_reached_limit)

    def _was_killed_for_memory(self) -> bool:
        """Whether Linux killed one of its processes, for want of its memory or the machine's."""
        give_up = time.monotonic() + _EVENT_DELAY_SECONDS
        while not (self._id in self._watch.out_of_memory or self._usage.counts_a_kill()):
            if self._watch.lost.wait(0.02) or time.monotonic() > give_up:
                return False
        return True

    def _destroy(self) -> None:
        # The daemon cannot finish with a container whose output is still waiting to be read.
        with suppress(OSError):
            self.link.shutdown(socket.SHUT_RDWR)
        with suppress(OSError, ValueError):
            self._attached._response.close()
        daemon.remove(self._id)

    def _unwrap(self, data: bytes) -> bytes:
        output = []
        for stream, payload in self._streams.feed(data):
            if stream == _STDOUT:
                output.append(payload)
            else:
                self.log.write(payload)
        return b"".join(output)
