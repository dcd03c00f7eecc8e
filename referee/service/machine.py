"""Upkeep of this machine. It needs no open arena, and no server offers it."""


def move_arena(source_url: str | None, target_url: str | None) -> dict[str, int]:
    """Returns the rows copied, by table."""
    from referee.store import copying

    return copying.move_arena(source_url, target_url)


def remove_unused_images() -> int:
    from referee.sandbox import daemon, images

    daemon.sweep()
    return images.remove_images()
