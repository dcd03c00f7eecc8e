"""Make an image from another, by copying files in and running a script. It needs no Dockerfile."""

import hashlib
import io
import tarfile
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, TypeAlias

from docker.errors import ImageNotFound

from referee.common.errors import PlatformError
from referee.common.limits import MB
from referee.play.bundle.bundle import File
from referee.play.sandbox import daemon

# Each with its path in the image.
Files: TypeAlias = Iterable[tuple[str, File]]


class ScriptFailed(PlatformError):
    """The failure of a script in an image, where Docker itself worked."""


def image_tag(kind: str, *parts: str) -> str:
    return f"arena99-{kind}:{hashlib.sha256(' '.join(parts).encode()).hexdigest()[:24]}"


def inspect_image(image: str) -> dict[str, Any]:
    with daemon.operation("look for an image") as client:
        try:
            return dict(client.inspect_image(image))
        except ImageNotFound:
            return {}


def files_in(folder: Path, destination: str) -> Iterator[tuple[str, File]]:
    for path in sorted(folder.rglob("*")):
        if path.is_file() and "__pycache__" not in path.parts:
            file = File(path.read_bytes(), bool(path.stat().st_mode & 0o100))
            yield f"{destination}/{path.relative_to(folder).as_posix()}", file


def add_layer(
    tag: str,
    parent: str,
    files: Callable[[], Files],
    script: str = "",
    labels: dict[str, str] | None = None,
) -> None:
    """Unless `tag` exists, make it: `parent` with the files, after `script` has run there."""
    if inspect_image(tag):
        return
    with tempfile.TemporaryFile() as archive, daemon.image_operation("make an image") as client:
        with tarfile.open(fileobj=archive, mode="w") as tar:
            for path, file in files():
                info = tarfile.TarInfo(path.lstrip("/"))
                info.size, info.mode = len(file.data), file.mode
                tar.addfile(info, io.BytesIO(file.data))
        archive.seek(0)
        container = _create(client, parent, script)
        try:
            client.put_archive(container, "/", archive)
            if script:
                _run(client, container)
            if not inspect_image(tag):
                marks = {daemon.LABEL: "image", **(labels or {})}
                client.commit(container, *tag.split(":"), conf={"Labels": marks})
        finally:
            daemon.remove(container)


def _create(client: Any, image: str, script: str) -> str:
    host_config = client.create_host_config(
        network_mode="none", mem_limit=2048 * MB, log_config={"type": "json-file"}
    )
    created = client.create_container(
        image,
        entrypoint=["python3", "-I", "-S", "-c"],
        command=[script or "pass"],
        user="0",
        use_config_proxy=False,
        labels=daemon.labels(),
        host_config=host_config,
    )
    return str(created["Id"])


def _run(client: Any, container: str) -> None:
    client.start(container)
    if client.wait(container, timeout=600)["StatusCode"]:
        output = client.logs(container).decode(errors="replace")[-500:]
        raise ScriptFailed(f"Python failed while an image was being made: {output}")


def output_of(image: str, script: str) -> str:
    """Run a Python script in an image, and return what it prints."""
    with daemon.operation(f"run python3 in {image}") as client:
        container = _create(client, image, script)
        try:
            _run(client, container)
            return str(client.logs(container, stderr=False).decode().strip())
        finally:
            daemon.remove(container)
