"""From the name of a kind of sandbox to its provider."""

from referee.sandbox.base import Provider
from referee.text import Notify


def open_provider(kind: str, notify: Notify) -> Provider:
    """Importing either kind is slow enough to notice, so only the chosen one is."""
    if kind == "process":
        from referee.sandbox.process import ProcessProvider

        return ProcessProvider(notify)
    from referee.sandbox.images import ContainerProvider

    return ContainerProvider(notify)
