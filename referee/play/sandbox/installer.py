"""Runs as root in a new image, and puts a toolchain in place. It needs only the stdlib.

No bot's file is in that image. If this fails, the last thing that it prints says why.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

# It is deleted once it is read, since a proxy's address may hold a password.
ORDER_FILE = "/toolchain.json"


class Order(NamedTuple):
    programs: tuple[str, ...]
    # They are installed unless the image has the programs already.
    packages: tuple[str, ...]
    proxy: str | None
    # By program: where its file has been copied to.
    links: dict[str, str]
    warm_up: tuple[str, ...]
    environment: dict[str, str]


def run(command: list[str], environment: dict[str, str]) -> None:
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, check=False)
    if done.returncode:
        sys.exit(done.stderr.decode(errors="replace").strip())


def install_packages(order: Order) -> None:
    if not shutil.which("apt-get"):
        sys.exit("The base image has no apt-get.")
    variables = {"DEBIAN_FRONTEND": "noninteractive", "http_proxy": order.proxy or ""}
    # Slim images lack this folder, and Java's package cannot be installed without it.
    os.makedirs("/usr/share/man/man1", exist_ok=True)
    run(["apt-get", "update", "-qq", "-oAPT::Update::Error-Mode=any"], variables)
    run(["apt-get", "install", "-qq", "--no-install-recommends", *order.packages], variables)
    run(["apt-get", "clean"], variables)


def main() -> None:
    order = Order(*json.loads(Path(ORDER_FILE).read_text()))
    os.remove(ORDER_FILE)
    for name, path in order.links.items():
        if not os.path.exists(link := f"/usr/local/bin/{name}"):
            os.symlink(path, link)
    if not all(map(shutil.which, order.programs)):
        install_packages(order)
    if order.warm_up:
        with tempfile.TemporaryDirectory() as home:
            run(list(order.warm_up), order.environment | {"HOME": home})


if __name__ == "__main__":
    main()
