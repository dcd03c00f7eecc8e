import shutil
import sysconfig
from pathlib import Path

import pytest

HEADERS = Path(sysconfig.get_path("include"))
needs_a_compiler = pytest.mark.skipif(
    not (shutil.which("cc") and (HEADERS / "Python.h").exists()),
    reason="There is no C compiler, or Python's headers are missing.",
)


def soak(*values):
    """A test's parameters at full size, which `make soak` runs."""
    return pytest.param(*values, marks=pytest.mark.soak)
