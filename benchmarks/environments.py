"""Other Python environments, to measure against: the last release's, and the peers'."""

import hashlib
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
RELEASE, _RELEASE_COMMIT = "0.2.0", "f06a97862ccb3e15278cba74730f1c918fd4cf6c"


def last_release() -> Path:
    """Install the last release from this checkout's history, and return its `bin` folder."""
    constraints = f"--constraint={ROOT}/constraints.txt"
    # An older pip takes extras only with an address that names a host.
    source = f"git+{ROOT.as_uri().replace('//', '//localhost', 1)}@{_RELEASE_COMMIT}"
    return environment_with(constraints, f"arena99[server,train] @ {source}")


def environment_with(*wanted: str) -> Path:
    """Make an environment with these packages, or find it in `build/`. Return its `bin` folder."""
    folder = ROOT / "build" / f"env-{hashlib.sha256(repr(wanted).encode()).hexdigest()[:12]}"
    if not (folder / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
        subprocess.run([folder / "bin/pip", "install", "--quiet", *wanted], check=True)
        (folder / "ready").touch()
    return folder / "bin"
