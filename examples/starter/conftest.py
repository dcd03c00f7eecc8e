"""Lets pytest find this folder's bot.py from anywhere, also beside other bots."""

import sys
from pathlib import Path


def pytest_collectstart():
    sys.path.insert(0, str(Path(__file__).parent))
    for name in ("bot", "test_bot"):
        sys.modules.pop(name, None)
