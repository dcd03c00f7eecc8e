"""Lists of packages as tools write them."""

from importlib.metadata import version

import pytest

from referee.common.errors import Rejected
from referee.play.bundle.dependencies import read_dependencies

PYPROJECT = '[project]\nname = "otter"\ndependencies = ["Six>=1", "arena99"]'
WRITTEN_BY = {
    "pip freeze": "arena99 @ git+https://git.example.org/arena99.git@0123abc\nsix==1.16.0",
    "pip freeze, editable": "# Editable install\n-e /home/me/arena99\nsix==1.16.0\n",
    "pip freeze, from a folder": "arena99 @ file:///home/me/Downloads/x\nsix==1.16.0",
    "pip freeze, from a wheel": "six @ file:///c/six-1.16.0-py2.py3-none-any.whl#sha256=8abb",
    "pip-compile": "six==1.16.0 \\\r\n  --hash=sha256:1e \\\r\n  --hash=sha256:8a\r\n  # via x\r\n",
    "uv export": "-e .\nsix==1.16.0 --hash=sha256:8a\n--require-hashes",
    "conda list --export": """
        # platform: osx-arm64
        _libgcc_mutex=0.1=main
        arena99=0.1.0=pypi_0
        ca-certificates=2024.3.11=h06a4308_0
        python=3.12.3=h4a7b5fc_0_cpython
        python_abi=3.12=4_cp312
        six=1.16.0=pyhd3eb1b0_1
    """,
    "conda list": """
        # Name     Version    Build         Channel
        openssl    3.0.13     h7f8727e_1
        six        1.16.0     py312h06a_0   conda-forge
    """,
}


def read(files):
    return read_dependencies({path: text.encode() for path, text in files.items()})


@pytest.mark.parametrize("tool", WRITTEN_BY)
def test_a_tools_list_gives_its_names_and_versions(tool):
    found = read({"requirements.txt": WRITTEN_BY[tool]})
    assert (found.requirements, found.warnings) == (("six==1.16.0",), ())


@pytest.mark.parametrize(
    ("line", "taken"),
    [
        ("six @ file:///croot/six_1700000000000/work", "six"),
        ("six @ file:///C:/ci/six_1623709665295/work/dist", "six"),
        ("pytorch=2.3.0=cpu_mkl_py312h3b_101", "torch==2.3.0"),
        ("numpy=2.1", "numpy==2.1.*"),
        ("numpy == 2.1", "numpy==2.1"),
        ('a[b]==1 ; os_name == "nt" \\\n --hash=sha256:8a', 'a[b]==1; os_name == "nt"'),
    ],
)
def test_a_line_is_cut_down(line, taken):
    assert read({"requirements.txt": line}).requirements == (taken,)


@pytest.mark.parametrize(
    ("line", "why"),
    [
        ("--extra-index-url=https://me:hush@example.org/cpu", "Only an organiser can add an index"),
        ("-e git+https://git.example.org/tactics.git#egg=tactics", "put it in its folder"),
        ("grpcio==1.0.0", f"Every sandbox has grpcio {version('grpcio')}"),
    ],
)
def test_a_line_that_is_passed_over_is_named(line, why):
    found = read({"requirements.txt": f"six\n{line}"})
    (warning,) = found.warnings
    assert found.requirements == ("six",)
    assert ("line 2" in warning, why in warning, "hush" in warning) == (True, True, False)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x @ https://example.org/x.whl", "line 1.*never fetched"),
        ("tactics @ file:///home/me/work/tactics", "never fetched.*put its code in the bot's"),
        ("numpy\n../vendored", "line 2.*URL or a path"),
        ("-r ../base.txt", "Copy that file's lines"),
        ("--config-settings x=y", "pip option"),
        ("numpy 2", "cannot be read"),
        ("numpy===x", "Write == instead"),
        ("n" * 1001, "over 1,000 characters"),
        ("\n".join(f"p{number}" for number in range(501)), "at most 500 packages"),
        ("#" * 2**21 + "\n", "at most 2,048 KB"),
    ],
    ids=range(10),
)
def test_a_bad_list_is_refused_with_its_cause(text, cause):
    with pytest.raises(Rejected, match=cause):
        read({"requirements.txt": text})


def test_requirements_txt_wins_and_the_other_files_are_named():
    others = {"pyproject.toml": PYPROJECT, "environment.yml": "", "ml/requirements.txt": ""}
    found = read({"requirements.txt": "dice"} | others)

    assert found.requirements == ("dice",)
    assert found.warnings == (f"Passed over: {', '.join(others)}. Only requirements.txt is read.",)


@pytest.mark.parametrize(
    ("text", "requirements", "warning"),
    [
        (PYPROJECT, ("six>=1",), None),
        ("[tool.ruff]\nline-length = 100", (), None),
        ('[tool.poetry.dependencies]\nsix = "*"', (), "Passed over: pyproject.toml"),
        ('[project]\ndependencies = ["six", "x @ git+https://example.org/x"]', (), "never fetched"),
        ('[project]\ndependencies = "six"', (), "must be a list"),
        ("[project", (), "not valid TOML"),
    ],
)
def test_pyproject_gives_its_list_or_says_why_not(text, requirements, warning):
    found = read({"pyproject.toml": text})
    assert found.requirements == requirements
    said = filter(None, [*found.warnings, found.refusal])
    assert [warning in each for each in said] == [True] * bool(warning)
