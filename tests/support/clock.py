"""The arena's clock, moved by hand."""

import time
from datetime import UTC, datetime

from referee.contest.store import tables


class Clock:
    def __init__(self, monkeypatch):
        self.now = int(time.time())
        monkeypatch.setattr(tables, "time", self)

    def time(self):
        return self.now

    def set(self, moment):
        self.now = int(moment.timestamp())

    def after(self, seconds):
        return datetime.fromtimestamp(self.now + seconds, UTC)
