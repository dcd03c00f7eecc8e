"""Where Podman differs from Docker, played by answers in the form that Podman 4.3 gives."""

import os
from unittest.mock import Mock

import pytest

from referee.common.limits import MB
from referee.play.sandbox import container_usage, daemon
from referee.play.sandbox.container_usage import ContainerUsage
from referee.play.sandbox.image_removal import bot_tag, remove_bot_images
from tests.support.bots import write_files

ALL = ["cpu", "memory", "pids"]
EVERY_LIMIT = ["memory", "swap", "CPU", "processes"]


@pytest.fixture
def client(monkeypatch):
    client = Mock()
    monkeypatch.setattr(daemon, "api", lambda: client)
    return client


@pytest.mark.parametrize(
    ("claims", "rootless", "manager", "controllers", "missing"),
    [
        (False, False, "cgroupfs", ALL, []),
        (False, True, "systemd", ALL, []),
        (False, True, "systemd", ["memory", "pids"], ["CPU"]),
        (True, True, "systemd", [], EVERY_LIMIT),
        (True, True, "cgroupfs", ALL, EVERY_LIMIT),
    ],
    ids=["root", "rootless", "cpu not delegated", "rootless under cgroup v1", "no systemd"],
)
def test_its_limits_are_those_of_its_controllers_whatever_it_claims(
    client, claims, rootless, manager, controllers, missing
):
    keys = ("MemoryLimit", "SwapLimit", "CpuCfsQuota", "PidsLimit")
    client.info.return_value = {"BuildahVersion": "1.28.2"} | dict.fromkeys(keys, claims)
    host = {"cgroupManager": manager, "cgroupControllers": controllers}
    client.get.return_value.json.return_value = {
        "host": host | {"security": {"rootless": rootless}}
    }

    assert daemon.missing_limits(daemon.info()) == [f"It cannot limit {each}." for each in missing]


@pytest.mark.parametrize("registry", ["localhost", "docker.io/library"])
def test_a_bots_image_is_removed_though_its_tag_has_a_prefix(client, registry):
    tags = [bot_tag("cup", digest, "parent") for digest in ("gone", "kept")]
    client.images.return_value = [{"RepoTags": [f"{registry}/{tag}"], "Labels": {}} for tag in tags]

    remove_bot_images("cup", lambda digests: digests - {"kept"}, with_wheels=False)

    client.remove_image.assert_called_once_with(tags[0])


@pytest.mark.parametrize(
    "group",
    [
        "machine.slice/libpod-abc.scope",
        "libpod_parent/libpod-abc",
        f"user.slice/user-{os.getuid()}.slice/user@{os.getuid()}.service/user.slice/libpod-abc.scope",
    ],
    ids=["systemd", "cgroupfs", "rootless"],
)
def test_a_kill_for_memory_is_read_from_the_cgroup(client, tmp_path, monkeypatch, group):
    monkeypatch.setattr(container_usage, "CGROUPS", tmp_path)
    # Some releases give this in place of the peak.
    client.stats.return_value = {"memory_stats": {"usage": 5 * MB, "max_usage": 2**64 - 1}}
    usage = ContainerUsage("abc", print)

    write_files(tmp_path / group, {"memory.events": "max 0\noom 0\noom_kill 1\n"})
    assert (usage.counts_a_kill(), usage.has_reached(100 * MB)) == (True, False)
    write_files(tmp_path / group, {"memory.events": "max 40\noom 1\noom_kill 1\n"})
    assert (usage.counts_a_kill(), usage.has_reached(100 * MB)) == (True, True)
