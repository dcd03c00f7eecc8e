"""Which of a bot's files lists its packages, and what it lists."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import groupby
from operator import itemgetter

from packaging.requirements import Requirement

from referee.common.errors import Rejected
from referee.common.limits import MB
from referee.play.bundle.requirements import RequirementList
from referee.play.bundle.settings_files import read_text, read_toml

REQUIREMENTS, PYPROJECT = "requirements.txt", "pyproject.toml"
# A lock export has a hash for every wheel of every package.
_MAX_BYTES = 2 * MB
_MAX_NAMED = 10
_HASH = re.compile(r"sha256:[0-9a-f]{64}|sha384:[0-9a-f]{96}|sha512:[0-9a-f]{128}")
_DEPENDENCY_FILE = re.compile(
    r"(.*/)?(requirements?[^/]*\.(txt|in)|requirements|environment\.ya?ml|pipfile(\.lock)?"
    r"|(uv|poetry|pdm|pixi)\.lock|pylock[^/]*\.toml|pyproject\.toml|setup\.(py|cfg))"
)


@dataclass(frozen=True)
class Dependencies:
    file: str = REQUIREMENTS
    requirements: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    # Each a requirement, and one hash that its wheel may have.
    hashes: tuple[tuple[str, str], ...] = ()
    # Why the list cannot be used. A stored version goes by its pins, and plays all the same.
    refusal: str | None = None

    def hashes_by_pin(self, pins: Iterable[str]) -> dict[str, list[str]]:
        """Collect the hashes listed for each NAME==VERSION. A malformed hash is refused."""
        hashes = {pin: list[str]() for pin in pins}
        versions = dict(pin.split("==") for pin in hashes)
        for line, listed in groupby(self.hashes, key=itemgetter(0)):
            requirement, own = Requirement(line), [each.lower() for _, each in listed]
            if wrong := next((each for each in own if not _HASH.fullmatch(each)), None):
                raise Rejected(
                    f"{self.file} has {wrong!r:.100} for {requirement.name}, which is not a "
                    "SHA-256, SHA-384 or SHA-512 hash."
                )
            version = versions.get(requirement.name)
            if version and requirement.specifier.contains(version, prereleases=True):
                hashes[f"{requirement.name}=={version}"] += own
        return hashes


def read_dependencies(files: Mapping[str, bytes]) -> Dependencies:
    by_folded = {path.lower(): path for path in files}
    if used := by_folded.get(REQUIREMENTS):
        found = _from_requirements(files[used])
    elif (used := by_folded.get(PYPROJECT)) and (listed := _from_pyproject(files[used])):
        found = listed
    else:
        found, used = Dependencies(), None
    others = [
        path
        for folded, path in by_folded.items()
        if path != used and _DEPENDENCY_FILE.fullmatch(folded) and _may_list(folded, files[path])
    ]
    if not others:
        return found
    cause = (
        f"Only {used} is read."
        if used
        else f"Packages are read from {REQUIREMENTS}, or [project] dependencies in {PYPROJECT}, "
        "at the top of the bot's folder."
    )
    warning = f"Passed over: {', '.join(others[:_MAX_NAMED])}. {cause}"
    return replace(found, warnings=(*found.warnings, warning))


def _from_requirements(data: bytes) -> Dependencies:
    listed = RequirementList(REQUIREMENTS)
    listed.add_lines(read_text(REQUIREMENTS, data, _MAX_BYTES))
    return _finish(listed)


def _from_pyproject(data: bytes) -> Dependencies | None:
    listed = RequirementList(PYPROJECT)
    try:
        project = read_toml(PYPROJECT, data).get("project")
        if not isinstance(project, dict) or (lines := project.get("dependencies")) is None:
            return None
        if not isinstance(lines, list) or not all(isinstance(line, str) for line in lines):
            raise Rejected(f'The dependencies in {PYPROJECT} must be a list, as in ["numpy>=2"].')
        for line in lines:
            listed.add(line.strip(), PYPROJECT)
    except Rejected as error:
        return Dependencies(PYPROJECT, refusal=str(error))
    return _finish(listed)


def _finish(listed: RequirementList) -> Dependencies:
    hashes = sorted((line, each) for line, own in listed.hashes.items() for each in own)
    warnings = tuple(listed.warnings[:_MAX_NAMED])
    return Dependencies(listed.file, tuple(sorted(listed.found)), warnings, tuple(hashes))


def _may_list(folded: str, data: bytes) -> bool:
    """A pyproject.toml often holds only the settings of tools."""
    return not folded.endswith(PYPROJECT) or b"ependencies" in data.replace(b"\0", b"")
