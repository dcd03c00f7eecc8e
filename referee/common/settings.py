"""Settings from environment variables, read on each use."""

import hashlib
import os
import re
import stat
from contextlib import suppress
from pathlib import Path

import platformdirs

from referee.common.errors import InputError
from referee.common.file_systems import network_file_system
from referee.common.limits import MB

DEFAULT_COURSE, DEFAULT_TOURNAMENT, DEFAULT_FINAL = "main", "main", "final"
DEFAULT_PORT = 8099
# Where the cache goes if the home is on a network. Unlike /tmp, it outlasts a restart.
LOCAL_DISK = Path("/var/tmp")
_DEFAULT_CACHE_BUDGET = 2048 * MB


def _text(name: str) -> str | None:
    return os.environ.get(name, "").strip() or None


def home() -> Path:
    """The arena's home folder. It may not exist yet, so call `make_home` before writing there."""
    path = Path(_text("ARENA_HOME") or platformdirs.user_data_dir("arena99")).expanduser()
    if path.is_file():
        raise InputError(f"ARENA_HOME must be a folder, and {path} is a file.")
    return path.absolute()


def make_home() -> Path:
    path = home()
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"ARENA_HOME cannot be {path}: {error.strerror}.") from None
    return path


def cache_path() -> Path:
    """Name the cache folder without making it. Its file locks need a disk of this machine."""
    if not network_file_system(home()):
        return home() / "cache"
    which_home = hashlib.sha256(bytes(home())).hexdigest()[:12]
    return LOCAL_DISK / f"arena99-{os.getuid()}-{which_home}"


def cache() -> Path:
    """The cache folder, which is made if it is missing and is safe to delete."""
    if not network_file_system(home()):
        return private_folder("cache")
    # Any account could have made this folder first, and the arena runs the code in its cache.
    path = cache_path()
    with suppress(OSError):
        path.mkdir(mode=0o700, exist_ok=True)
        found = path.lstat()
        if stat.S_ISDIR(found.st_mode) and found.st_uid == os.getuid():
            keep_private(path)
            return path
    raise InputError(
        f"ARENA_HOME is on a network file system, and its cache cannot be at {path}, which is not "
        "a folder of yours. Set ARENA_HOME to a folder on this machine's own disk."
    )


def private_folder(name: str) -> Path:
    """Make or find a folder in the home that other accounts cannot read, even in an open home."""
    path = make_home() / name
    path.mkdir(mode=0o700, exist_ok=True)
    keep_private(path)
    return path


def keep_private(path: Path) -> None:
    """Take away the access of other accounts, if the file exists and is this account's."""
    with suppress(OSError):
        if (mode := stat.S_IMODE(path.stat().st_mode)) & 0o077:
            path.chmod(mode & ~0o077)


def default_database() -> Path:
    return home() / "arena.db"


def database_url() -> str | None:
    return _text("ARENA_DATABASE_URL")


def public_url() -> str | None:
    """The address at which people reach the site, if the operator has given it."""
    url = (_text("ARENA_PUBLIC_URL") or "").rstrip("/")
    if url and not re.fullmatch(r"https?://[^/?#@\s]+(/[\w~-][\w.~-]*)*", url, re.ASCII):
        raise InputError(
            "ARENA_PUBLIC_URL must look like https://arena.example.org or "
            f"https://example.org/arena, not {url!r}. Its path may have letters, digits and -._~"
        )
    return url or None


def smtp() -> list[str] | None:
    """The mail server's URL and the sender's address, if mail is set up."""
    return _all_or_none("ARENA_SMTP_URL", "ARENA_MAIL_FROM")


def openid() -> list[str] | None:
    """The issuer, the client's id and its secret, if the university's accounts are set up."""
    return _all_or_none("ARENA_OIDC_ISSUER", "ARENA_OIDC_CLIENT_ID", "ARENA_OIDC_CLIENT_SECRET")


def _all_or_none(*names: str) -> list[str] | None:
    given = {name: text for name in names if (text := _text(name))}
    if given and (missing := [name for name in names if name not in given]):
        raise InputError(f"{next(iter(given))} is set, so {' and '.join(missing)} must be too.")
    return list(given.values()) or None


def sandbox() -> str | None:
    kind = _text("ARENA_SANDBOX")
    if kind and kind.lower() not in ("docker", "process"):
        raise InputError(f"ARENA_SANDBOX must be docker or process, not {kind!r}.")
    return kind and kind.lower()


def engine() -> str | None:
    form = os.environ.get("ARENA_ENGINE")
    if form and form not in ("compiled", "python"):
        raise InputError(f"ARENA_ENGINE must be compiled or python, not {form!r}.")
    return form or None


def allows_unenforced() -> bool:
    """Say whether users' bots may run on a Docker daemon that cannot enforce every limit."""
    return _text("ARENA_ALLOW_UNENFORCED_LIMITS") == "1"


def base_image() -> str | None:
    return _text("ARENA_BASE_IMAGE")


def docker_runtime() -> str | None:
    return _text("ARENA_DOCKER_RUNTIME")


def memory_budget() -> int | None:
    """The bytes of memory that all sandboxes may use together, if that is set."""
    return _megabytes("ARENA_MEMORY_BUDGET")


def cache_budget() -> int:
    """The bytes that the wheels and the unpacked bots in the cache may take up."""
    budget = _megabytes("ARENA_CACHE_BUDGET")
    return _DEFAULT_CACHE_BUDGET if budget is None else budget


def _megabytes(name: str) -> int | None:
    text = _text(name)
    if text and not (text.isdecimal() and len(text) < 10):
        raise InputError(f"{name} must be a whole number of MB, not {text!r}.")
    return int(text) * MB if text else None


def cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
