"""Upkeep of this machine. It needs no open arena, and no server offers it."""

from referee import cache, settings


def move_arena(source_url: str | None, target_url: str | None) -> dict[str, int]:
    """Returns the rows copied, by table."""
    from referee.store import copying

    return copying.move_arena(source_url, target_url)


def clear_cache() -> int:
    """All that is not in use. Returns the bytes that were freed."""
    return cache.trim(budget=0) if settings.home().exists() else 0


def remove_unused_images() -> int | None:
    """Says how many went, or None if there is no daemon."""
    from referee.sandbox import daemon, image_removal

    try:
        daemon.sweep()
    except daemon.NoDaemon:
        return None
    return image_removal.remove_all_images()
