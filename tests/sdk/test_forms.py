"""The engine's two forms. `make uncompiled` runs the SDK's other tests on the second."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from arena_sdk._engine import core
from arena_sdk._engine.core import build
from tests.support.command import ROOT
from tests.support.marks import HEADERS, needs_a_compiler, soak

WHICH = "import arena_sdk._engine.core.table as table; print(table.__file__)"


def python(*arguments, sdk=ROOT / "sdk", form="compiled"):
    env = os.environ | {"PYTHONPATH": str(sdk), "ARENA_ENGINE": form}
    command = [sys.executable, "-X", "faulthandler", *map(str, arguments)]
    return subprocess.check_output(command, env=env, text=True).strip()


@needs_a_compiler
def test_an_install_is_compiled_unless_plain_python_is_asked_for():
    assert python("-c", WHICH).endswith("table.abi3.so")
    assert python("-c", WHICH, form="python").endswith("table.py")


@needs_a_compiler
@pytest.mark.parametrize("changed", ["table.py", "engine.pxd"])
def test_a_build_of_other_source_is_not_loaded(tmp_path, changed):
    sdk = shutil.copytree(ROOT / "sdk", tmp_path / "sdk")
    with (sdk / "arena_sdk/_engine/core" / changed).open("a") as file:
        file.write("# A change.\n")

    assert python("-c", WHICH, sdk=sdk) == str(sdk / "arena_sdk/_engine/core/table.py")


@needs_a_compiler
def test_a_build_for_a_newer_python_is_not_loaded(tmp_path):
    sdk = shutil.copytree(ROOT / "sdk", tmp_path / "sdk")
    for folder in (sdk / "arena_sdk/_engine/core").glob("compiled-*"):
        folder.rename(folder.with_name(re.sub(r"-3\.\d+-", "-3.99-", folder.name)))

    assert python("-c", WHICH, sdk=sdk).endswith("table.py")


@needs_a_compiler
@pytest.mark.slow
@pytest.mark.parametrize("rounds", [1000, soak(30_000)])
def test_no_wrong_argument_crashes_it_or_reaches_outside_an_array(tmp_path, rounds):
    """This build stops the process at any index that is out of bounds."""
    sdk = shutil.copytree(
        ROOT / "sdk", tmp_path / "sdk", ignore=shutil.ignore_patterns("compiled-*")
    )
    checks = ["-fsanitize=bounds,null", "-fsanitize-undefined-trap-on-error"]
    linker = build._LINKER_FLAGS[sys.platform]
    folder = sdk / "arena_sdk/_engine/core" / core.compiled_name()
    build.compile_with(["cc", f"-I{HEADERS}", *checks, *linker], folder)

    assert python(Path(__file__).with_name("wrong_arguments.py"), rounds, sdk=sdk) == "compiled"
