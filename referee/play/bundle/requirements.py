"""The lines of a dependency list as tools write them, cut down to names, versions and hashes.

No URL, path or option that a line names is ever passed on.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.metadata import version
from urllib.parse import unquote

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import InvalidWheelFilename, canonicalize_name, parse_wheel_filename
from packaging.version import Version

from referee.common.errors import Rejected

MAX_REQUIREMENTS = 500
_MAX_LINE = 1000
# Every sandbox has the SDK, and these in the referee's own versions.
SDK_NEEDS = ("grpcio", "protobuf")
_SDK = ("arena99", "arena-sdk")

_ONLY = "Write a package's name and version, as in numpy==2.1.0."
_COMMENT = re.compile(r"(^|\s)#.*")
_OPTIONS_AFTER = re.compile(r"\s--[a-z].*")
_HASH = re.compile(r"\s--hash[=\s]\s*(\S+)")
# Only a wheel for every platform is the very file that the sandbox gets.
_HASH_IN_URL = re.compile(r"-none-any\.whl#(sha\d+)=(\w+)")
_OPTION = re.compile(r"--[a-z-]*|-.?")
_INDEX_OPTIONS = ("-i", "--index-url", "--extra-index-url", "-f", "--find-links")
_HARMLESS_OPTIONS = (
    "--hash", "--no-binary", "--no-index", "--only-binary", "--pre", "--prefer-binary",
    "--require-hashes", "--trusted-host", "--use-feature",
)  # fmt: skip
_LOCATION = re.compile(r"[/\\@]|^\.|\.(whl|zip|tar|gz|tgz|bz2|xz)\b")
_NAMED_URL = re.compile(r"([\w.-]+(?:\[[\w\s,.-]*\])?)\s*@\s*(\S+)(?:\s+(;.*))?")
# Where conda built a package, which is what `pip freeze` gives in place of its version.
_CONDA_BUILD = re.compile(r"file:.*(_\d{9,}/|/work/?$|croot|conda-bld|feedstock_root)")
# From `conda list --export`, and from `conda list`.
_CONDA_EXPORT = re.compile(r"([\w.-]+)=(\d[\w.!+*]*)(?:=([\w.]+))?")
_CONDA_TABLE = re.compile(r"([\w.-]+)\s+(\d[\w.!+]*)\s+(\w[\w.]*)(?:\s+\S+)?")
_CONDA_PYTHON_BUILD = re.compile(r"(^|_|\d)py(\d|h|pi|_)")
_CONDA_NAMES = {
    "brotli-python": "brotli", "matplotlib-base": "matplotlib", "msgpack-python": "msgpack",
    "numpy-base": "numpy", "py-xgboost": "xgboost", "python-tzdata": "tzdata", "pytorch": "torch",
}  # fmt: skip


@dataclass
class RequirementList:
    """The requirements read from one file. Adding a line that cannot be used raises `Rejected`."""

    file: str
    found: set[str] = field(default_factory=set)
    warnings: list[str] = field(default_factory=list)
    # As written, for those of `found` that have any.
    hashes: dict[str, set[str]] = field(default_factory=dict)

    def add_lines(self, text: str) -> None:
        for number, line in _logical_lines(text):
            self.add(line, f"{self.file}, line {number}")

    def add(self, line: str, place: str) -> None:
        # A URL may hold a password, and the message is stored.
        where = f"{place}: {re.sub(r'(?<=//)[^/@ ]*@', '', line[:_MAX_LINE])[:100]!r}"
        hashes = {*_HASH.findall(line), *map(":".join, _HASH_IN_URL.findall(line))}
        if line.startswith("-"):
            self._pass_over_option(line, where)
        elif len(line := _OPTIONS_AFTER.sub("", line).strip()) > _MAX_LINE:
            raise Rejected(f"{where} has over {_MAX_LINE:,} characters.")
        elif plain := _without_location(_from_conda(line), where):
            self._keep(_parse(plain, where), hashes, where)

    def _pass_over_option(self, line: str, where: str) -> None:
        option = _OPTION.findall(line)[0]
        if option in ("-e", "--editable"):
            if not _names_the_sdk(line) and line.split()[1:] != ["."]:
                self.warnings.append(
                    f"{where} was passed over. If the bot needs that code, put it in its folder."
                )
        elif option in _INDEX_OPTIONS:
            self.warnings.append(f"{where} was passed over. Only an organiser can add an index.")
        elif option in ("-r", "--requirement", "-c", "--constraint"):
            raise Rejected(f"{where} names another file. Copy that file's lines in instead.")
        elif option not in _HARMLESS_OPTIONS:
            raise Rejected(f"{where} has a pip option that cannot be used. {_ONLY}")

    def _keep(self, requirement: Requirement, hashes: set[str], where: str) -> None:
        if _is_another_pin_of_the_sdks(requirement):
            ours = f"{requirement.name} {version(requirement.name)}"
            self.warnings.append(f"{where} was passed over. Every sandbox has {ours}.")
        elif requirement.name not in _SDK:
            self.found.add(str(requirement))
            if hashes:
                self.hashes.setdefault(str(requirement), set()).update(hashes)
        if len(self.found) > MAX_REQUIREMENTS:
            raise Rejected(f"{self.file} may list at most {MAX_REQUIREMENTS} packages.")


def _is_another_pin_of_the_sdks(requirement: Requirement) -> bool:
    """A freeze has whichever compatible version came with the author's own copy of the arena."""
    pin = re.fullmatch(r"==((\d{1,9})\.[\w.]+)", str(requirement.specifier))
    if not pin or requirement.name not in SDK_NEEDS:
        return False
    ours = version(requirement.name)
    return pin[1] != ours and int(pin[2]) >= Version(ours).major


def _logical_lines(text: str) -> Iterator[tuple[int, str]]:
    """Without comments, and joined where a backslash continues them."""
    parts: list[str] = []
    for number, line in enumerate([*text.split("\n"), ""], start=1):
        line = _COMMENT.sub("", line).strip()
        parts.append(line.removesuffix("\\"))
        if not line.endswith("\\"):
            if whole := " ".join(parts).strip():
                yield number - len(parts) + 1, whole
            parts = []


def _from_conda(line: str) -> str:
    """A line of conda's in pip's form, or nothing if it is not a Python package."""
    if not (found := _CONDA_EXPORT.fullmatch(line) or _CONDA_TABLE.fullmatch(line)):
        return line
    name, number, build = found.groups()
    if name == "python" or (build and not _CONDA_PYTHON_BUILD.search(build)):
        return ""
    # With no build, numpy=2.1 means any 2.1.
    number = number if build else f"{number.rstrip('.*')}.*"
    return f"{_CONDA_NAMES.get(name, name)}=={number}"


def _without_location(line: str, where: str) -> str:
    """The same name on an index may be a stranger's, so it is taken only for a built package."""
    if not _LOCATION.search(line.partition(";")[0]):
        return line
    if named := _NAMED_URL.fullmatch(line):
        name, url, marker = named.groups("")
        with suppress(InvalidWheelFilename):
            wheel = parse_wheel_filename(unquote(url.partition("#")[0].rpartition("/")[2]))
            return f"{name}=={wheel[1]}{marker}"
        if _CONDA_BUILD.match(url):
            return name + marker
    if _names_the_sdk(named[1] if named else line):
        return ""
    raise Rejected(
        f"{where} is a URL or a path, and those are never fetched. {_ONLY} "
        "If it is on no index, put its code in the bot's folder."
    )


def _names_the_sdk(text: str) -> bool:
    return any(name in text.lower().replace("_", "-") for name in _SDK)


def _parse(line: str, where: str) -> Requirement:
    try:
        requirement = Requirement(line)
    except (InvalidRequirement, RecursionError):
        raise Rejected(f"{where} cannot be read. {_ONLY}") from None
    # After ===, any text at all passes for a version.
    if any(specifier.operator == "===" for specifier in requirement.specifier):
        raise Rejected(f"{where} uses ===. Write == instead.")
    requirement.name = canonicalize_name(requirement.name)
    return requirement
