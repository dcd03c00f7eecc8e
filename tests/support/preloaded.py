"""What the process that `forked.py` forks has loaded."""

import gc
import importlib

from referee.contest.core.operations import all_operations

all_operations()
for name in (
    "alembic.command",
    "httpx",
    "rich.progress",
    "referee.play.workbench.compare",
    "referee.play.workbench.review",
    "referee.service.remote",
    "referee.cli.main",
    "referee.play.sandbox.images",
    "sqlalchemy.dialects.sqlite",
):
    importlib.import_module(name)
gc.freeze()
