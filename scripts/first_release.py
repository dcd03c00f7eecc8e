"""Install release 0.1.0 from this repository's history, to run beside the present code."""

import shutil
import subprocess
import sys
from pathlib import Path

_COMMIT = "11e29d6"


def install_first_release(folder: Path) -> None:
    """Its source goes to `source` in the folder, and its packages to `lib`, for PYTHONPATH."""
    archive, pip = folder / "source.tar", [sys.executable, "-m", "pip", "install", "--quiet"]
    repository = Path(__file__).parent.parent
    subprocess.run(["git", "archive", "--output", archive, _COMMIT], cwd=repository, check=True)
    shutil.unpack_archive(archive, folder / "source")
    subprocess.run([*pip, "--no-deps", "--target", folder / "lib", folder / "source"], check=True)
    # Only the installed copies have their bundled files.
    shutil.rmtree(folder / "source/referee")
