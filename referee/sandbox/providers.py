"""Open the sandbox provider that `--sandbox` names."""

from referee.sandbox.base import SandboxProvider
from referee.text import Notify


def open_provider(kind: str, notify: Notify) -> SandboxProvider:
    """Both are slow to import, so only the chosen one is imported."""
    if kind == "process":
        from referee.sandbox.process import ProcessProvider

        return ProcessProvider(notify)
    from referee.sandbox.images import ContainerProvider

    return ContainerProvider(notify)
