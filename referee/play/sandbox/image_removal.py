"""Removing images. A bot's tag says whose image it is, and of which files."""

import hashlib
from contextlib import suppress
from typing import Any

from docker.errors import APIError

from referee.play.sandbox import daemon
from referee.play.sandbox.base import ChooseDigests

# On a layer of wheels, and so on each bot's image above it: the tag of that layer.
PACKAGES_LABEL = "arena99.packages"
_BOTS = "arena99-bot"


def bot_tag(group: str, digest: str, parent: str) -> str:
    return f"{_BOTS}:{group}-{digest}-{hashlib.sha256(parent.encode()).hexdigest()[:12]}"


def remove_bot_images(group: str, choose: ChooseDigests, with_wheels: bool) -> None:
    prefix = f"{_BOTS}:{group}-"
    with daemon.operation("remove images") as client:
        found = [
            (tag, tag.removeprefix(prefix).partition("-")[0], image["Labels"].get(PACKAGES_LABEL))
            for image in client.images(filters={"reference": f"{prefix}*"})
            for tag in map(_without_registry, image["RepoTags"] or ())
            if tag.startswith(prefix)
        ]
        chosen = choose({digest for _, digest, _ in found})
        for tag, digest, packages in found:
            if digest in chosen:
                _remove(client, tag)
                if with_wheels and packages and not _has_bots(client, packages):
                    _remove(client, packages)


def remove_all_images() -> int:
    """Remove the arena's images that no container uses, and say how many went."""
    with daemon.image_operation("remove images") as client:
        # One by one, since Podman 4 refuses to prune images that have tags.
        before = client.images(filters={"label": daemon.LABEL})
        for image in before:
            tags = [tag for tag in image["RepoTags"] or () if tag != "<none>:<none>"]
            for name in tags or [image["Id"]]:
                _remove(client, name)
        return len(before) - len(client.images(filters={"label": daemon.LABEL}))


def _without_registry(tag: str) -> str:
    """Drop the localhost/ or docker.io/library/ that Podman puts before a local tag."""
    return tag.rpartition("/")[2]


def _has_bots(client: Any, packages: str) -> bool:
    label = f"{PACKAGES_LABEL}={packages}"
    return bool(client.images(filters={"reference": _BOTS, "label": label}))


def _remove(client: Any, tag: str) -> None:
    """The daemon refuses while a container uses it, and another process may have been quicker."""
    with suppress(APIError):
        client.remove_image(tag)
