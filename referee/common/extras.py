"""The check that an optional part of the package is installed."""

import importlib.util
import shlex
import sys

from referee.common.errors import InputError

# By extra: how its refusal begins, and the modules that it brings.
_EXTRAS = {
    "cluster": ("Workers need", ("cryptography", "distributed")),
    "postgres": ("PostgreSQL needs", ("psycopg",)),
    "server": (
        "The site needs",
        ("authlib", "fastapi", "jinja2", "prometheus_client", "python_multipart", "uvicorn"),
    ),
}


def require_extra(extra: str) -> None:
    """Refuse to go on without an extra, and give the command that installs it."""
    who_needs, modules = _EXTRAS[extra]
    if not all(map(importlib.util.find_spec, modules)):
        # It names this Python's pip, since any other would seek arena99 on an index.
        command = shlex.join([sys.executable, "-m", "pip", "install", f"arena99[{extra}]"])
        raise InputError(f"{who_needs} an extra: {command}")
