"""A package index that is a folder."""

import zipfile

from referee.bundle.bundle import Bundle, File
from referee.bundle.target import Target
from referee.bundle.wheels import Installer
from referee.limits import MB

HOST = Target()


def add_wheel(index, name, version, files, tag="py3-none-any", metadata=()):
    with zipfile.ZipFile(index / f"{name}-{version}-{tag}.whl", "w") as wheel:
        about = f"{name}-{version}.dist-info"
        lines = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}", *metadata]
        wheel.writestr(f"{about}/METADATA", "\n".join(lines))
        wheel.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
        wheel.writestr(f"{about}/RECORD", "")
        for path, content in files.items():
            wheel.writestr(path, content)


def install(requirements=(), pins=None, target=HOST, notify=print):
    """With a limit of 1 MB."""
    files = {"bot.py": File(b""), "requirements.txt": File("\n".join(requirements).encode())}
    return Installer(target, MB, notify).install(Bundle(files, "needy"), pins).packages


def cached_wheels(home):
    return sorted(folder.name.split("-")[1] for folder in home.glob("cache/wheel-*"))
