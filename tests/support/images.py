"""The tests' own Docker images. They stand on a base with a label, which all of them inherit."""

import hashlib
import tempfile
from contextlib import suppress
from pathlib import Path

from docker.errors import APIError

from referee.common.locks import file_lock
from referee.play.sandbox import daemon, layers
from tests.support.command import ROOT

_CHECKOUT = hashlib.sha256(bytes(ROOT)).hexdigest()[:12]
_LABEL = "arena99.tests"


def labelled_base(base):
    """Give the name of that image with this checkout's label. It is kept for the next run."""
    tag = layers.image_tag("test-base", layers.inspect_image(base)["Id"], _CHECKOUT)
    with file_lock(Path(tempfile.gettempdir(), f"arena99-tests-{_CHECKOUT}.lock")):
        layers.add_layer(tag, base, list, labels={_LABEL: _CHECKOUT})
    return tag


def remove_own_images():
    """Remove the bots' and packages' images that were made on that base, and no others."""
    with daemon.operation("remove images") as client:
        for name in ("arena99-bot", "arena99-packages"):
            for image in client.images(name, filters={"label": f"{_LABEL}={_CHECKOUT}"}):
                for tag in image["RepoTags"] or ():
                    with suppress(APIError):
                        client.remove_image(tag)
