"""The libraries that a cluster needs, and that one machine does without."""

import importlib.util

from referee.common.errors import InputError
from referee.common.text import install_extra


def require_cluster_extra() -> None:
    if not all(map(importlib.util.find_spec, ("cryptography", "distributed"))):
        raise InputError(f"Workers need an extra: {install_extra('cluster')}")
