"""Importing this gives the bot's folder as a package, for the relative imports at its top.

It is a real module, so that a child process that starts afresh can import it too.
"""

import importlib.util
import os
import sys
from pathlib import Path

from arena_sdk._runtime import FOLDER_VARIABLE

__path__ = [os.environ[FOLDER_VARIABLE]]

_init = Path(__path__[0], "__init__.py")
if _init.is_file() and (_spec := importlib.util.spec_from_file_location(__name__, _init)):
    assert _spec.loader
    sys.modules[__name__] = importlib.util.module_from_spec(_spec)
    _spec.loader.exec_module(sys.modules[__name__])
