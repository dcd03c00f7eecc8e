"""What Podman can enforce, which it does not report truly through Docker's API."""

from typing import Any


def is_podman(info: dict[str, Any]) -> bool:
    """Say whether an answer to `docker info` came from Podman."""
    return "BuildahVersion" in info


def enforced_limits(client: Any) -> dict[str, bool]:
    """Ask Podman's own API which limits it enforces, and answer with the keys of `docker info`.

    Its answer through Docker's API cannot be trusted. There, a rootless Podman under cgroup v1
    claims limits that it ignores, and a Podman under cgroup v2 may deny limits that it enforces.
    """
    answer = client.get(f"{client.base_url}/v4.0.0/libpod/info", timeout=client.timeout)
    answer.raise_for_status()
    host = answer.json()["host"]
    # Without root, it can make a cgroup only through systemd.
    has_cgroups = not host["security"]["rootless"] or host["cgroupManager"] == "systemd"
    controllers = (host["cgroupControllers"] or []) if has_cgroups else []
    return {
        "MemoryLimit": "memory" in controllers,
        "SwapLimit": "memory" in controllers,
        "CpuCfsQuota": "cpu" in controllers,
        "PidsLimit": "pids" in controllers,
    }
