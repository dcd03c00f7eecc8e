"""A package index that is a folder, or a server of that folder."""

import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from referee.common.limits import MB
from referee.play.bundle.bundle import Bundle, File
from referee.play.bundle.target import Target
from referee.play.bundle.wheels import Installer

HOST = Target()


def add_wheel(index, name, version, files, tag="py3-none-any", metadata=()):
    with zipfile.ZipFile(index / f"{name}-{version}-{tag}.whl", "w") as wheel:
        about = f"{name}-{version}.dist-info"
        lines = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}", *metadata]
        wheel.writestr(f"{about}/METADATA", "\n".join(lines))
        wheel.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr(f"{about}/RECORD", "")
        for path, content in files.items():
            wheel.writestr(path, content)


def install(requirements=(), pins=None, target=HOST, notify=print):
    """With a limit of 1 MB."""
    files = {"bot.py": File(b""), "requirements.txt": File("\n".join(requirements).encode())}
    return Installer(target, MB, notify).install(Bundle(files, "needy"), pins)


def cached_wheels(home):
    return sorted(folder.name.split("-")[1] for folder in home.glob("cache/wheel-*"))


class _IndexHandler(SimpleHTTPRequestHandler):
    def send_head(self):
        is_file = self.path.endswith(".whl")
        if status := self.server.failure(is_file):
            return self.send_error(status)
        return super().send_head()

    def log_message(self, *_):
        pass


class IndexServer(ThreadingHTTPServer):
    """Set `failure` to a function of whether a wheel's file is asked for."""

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), partial(_IndexHandler, directory=folder))
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.failure = lambda is_file: None
        self._folder = folder
        threading.Thread(target=partial(self.serve_forever, 0.05), daemon=True).start()

    def add(self, name, version="1.0"):
        (self._folder / name).mkdir(exist_ok=True)
        add_wheel(self._folder / name, name, version, {f"{name}.py": ""})
        return next((self._folder / name).glob(f"*-{version}-*"))
