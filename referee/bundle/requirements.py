"""requirements.txt, cut down to what is safe to hand to pip: names and versions."""

import re

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from arena_sdk._text import decode_text
from referee.errors import Rejected
from referee.limits import KB

MAX_BYTES = 64 * KB
MAX_REQUIREMENTS = 300
_ONLY = "Only package names and versions are allowed, as in numpy==2.1.0."
# Every sandbox has the SDK already.
_PROVIDED = ("arena99", "arena-sdk")


def read_requirements(data: bytes) -> tuple[str, ...]:
    if len(data) > MAX_BYTES:
        raise Rejected(f"requirements.txt may have at most {MAX_BYTES // KB} KB.")
    found = set()
    for number, line in enumerate(decode_text(data).split("\n"), start=1):
        if line := re.sub(r"(^|\s)#.*", "", line).strip():
            requirement = _parse(line, f"requirements.txt, line {number}: {line[:100]!r}")
            if requirement.name not in _PROVIDED:
                found.add(str(requirement))
    if len(found) > MAX_REQUIREMENTS:
        raise Rejected(f"requirements.txt may list at most {MAX_REQUIREMENTS} packages.")
    return tuple(sorted(found))


def _parse(line: str, where: str) -> Requirement:
    if line.startswith("-") or " --" in line:
        raise Rejected(f"{where} has a pip option. {_ONLY}")
    if re.search(r"[/\\@]|^\.|\.(whl|zip|tar|gz|tgz|bz2|xz)\b", line):
        raise Rejected(f"{where} is a URL or a path. {_ONLY}")
    try:
        requirement = Requirement(line)
    except (InvalidRequirement, RecursionError):
        raise Rejected(f"{where} cannot be read. {_ONLY}") from None
    # After ===, any text at all passes for a version.
    if any(specifier.operator == "===" for specifier in requirement.specifier):
        raise Rejected(f"{where} uses ===. Write == instead.")
    requirement.name = canonicalize_name(requirement.name)
    return requirement
