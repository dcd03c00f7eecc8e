"""Make an image from another, by copying files in and running a script. It needs no Dockerfile."""

import hashlib
import io
import json
import tarfile
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, TypeAlias

from docker.errors import APIError, ImageNotFound

from referee.common.errors import PlatformError
from referee.common.limits import MB
from referee.play.bundle.bundle import File
from referee.play.sandbox import daemon

# Each with its path in the image.
Files: TypeAlias = Iterable[tuple[str, File]]
_TAG_LABEL = "arena99.tag"
# One may download a compiler, over a slow line.
_SCRIPT_SECONDS = 3600


class ScriptFailed(PlatformError):
    """The failure of a script in an image, where Docker itself worked."""

    output = ""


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
    *,
    has_network: bool = False,
) -> None:
    """Unless `tag` exists, make it: `parent` with the files, after `script` has run there."""
    if inspect_image(tag):
        return
    labels = {daemon.LABEL: "image", **(labels or {})}
    with tempfile.TemporaryFile() as layer, daemon.image_operation("make an image") as client:
        with tarfile.open(fileobj=layer, mode="w") as tar:
            for path, file in files():
                _add_file(tar, path.lstrip("/"), file)
        if not script and _load(client, tag, parent, layer, labels):
            return
        layer.seek(0)
        # The image inherits these labels. Podman ignores any that are given with the commit.
        container = _create(client, parent, script, labels, "bridge" if has_network else "none")
        try:
            client.put_archive(container, "/", layer)
            if script:
                _run(client, container)
            if not inspect_image(tag):
                client.commit(container, *tag.split(":"))
        finally:
            daemon.remove(container)


def _load(
    client: Any, tag: str, parent: str, layer: io.BufferedRandom, labels: dict[str, str]
) -> bool:
    """Send an image of which only the top layer is new, and say whether the daemon took it.

    That is far quicker than a commit, which may compare every file of the parent. Podman and
    Docker's containerd store refuse an image that lacks its lower layers.
    """
    below = client.inspect_image(parent)
    layer.seek(0)
    digest = hashlib.file_digest(layer, "sha256").hexdigest()
    layers = [*below["RootFS"]["Layers"], f"sha256:{digest}"]
    # The tag among the labels keeps two groups' images of the same files apart.
    labels = (below["Config"].get("Labels") or {}) | labels | {_TAG_LABEL: tag}
    config = {
        "architecture": below["Architecture"],
        "os": below["Os"],
        "created": below["Created"],
        "config": below["Config"] | {"Labels": labels},
        "rootfs": {"type": "layers", "diff_ids": layers},
    }
    names = [f"{number}.tar" for number in range(len(layers))]
    manifest = [{"Config": "config.json", "RepoTags": [tag], "Layers": names}]
    with tempfile.TemporaryFile() as image:
        with tarfile.open(fileobj=image, mode="w") as tar:
            _add_file(tar, "manifest.json", File(json.dumps(manifest).encode()))
            _add_file(tar, "config.json", File(json.dumps(config).encode()))
            layer.seek(0)
            tar.addfile(tar.gettarinfo(arcname=names[-1], fileobj=layer), layer)
        image.seek(0)
        try:
            return not [line for line in client.load_image(image) if "error" in line]
        except APIError:
            return False


def _add_file(tar: tarfile.TarFile, path: str, file: File) -> None:
    info = tarfile.TarInfo(path)
    info.size, info.mode = len(file.data), file.mode
    tar.addfile(info, io.BytesIO(file.data))


def _create(client: Any, image: str, script: str, labels: dict[str, str], network: str) -> str:
    host_config = client.create_host_config(
        network_mode=network, mem_limit=2048 * MB, log_config={"type": "json-file"}
    )
    created = client.create_container(
        image,
        entrypoint=["python3", "-I", "-S", "-c"],
        command=[script or "pass"],
        user="0",
        use_config_proxy=False,
        labels=daemon.labels() | labels,
        host_config=host_config,
    )
    return str(created["Id"])


def _run(client: Any, container: str) -> None:
    client.start(container)
    if client.wait(container, timeout=_SCRIPT_SECONDS)["StatusCode"]:
        output = client.logs(container).decode(errors="replace")[-500:].strip()
        failure = ScriptFailed(f"Python failed while an image was being made: {output}")
        failure.output = output
        raise failure


def output_of(image: str, script: str) -> str:
    """Run a Python script in an image, and return what it prints."""
    with daemon.operation(f"run python3 in {image}") as client:
        container = _create(client, image, script, {}, "none")
        try:
            _run(client, container)
            return str(client.logs(container, stderr=False).decode().strip())
        finally:
            daemon.remove(container)
