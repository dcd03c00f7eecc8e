"""How long an honest bot waits behind two that use no CPU and take many minutes a match."""

import time
from collections.abc import Iterator

from benchmarks.harness import Row, each_database, scratch_arena, serving_and_playing
from referee.contest.store.tables import now
from referee.contest.submissions.reports import Upload
from referee.play.bundle.bundle import Bundle, File
from referee.play.bundle.examples import HOUSE_BOTS, example
from referee.service.local import LocalService

_DAWDLER = """
import time
from arena_sdk import Bot

time.sleep(20)

class Dawdler(Bot):
    def act(self, view):
        time.sleep(0.085)
        return view.moves[0]
"""


def measure() -> Iterator[Row]:
    for is_playing, behind in ((False, "two slow checks"), (True, "two slow matches")):
        for database, url in each_database():
            seconds = _time_to_play_the_house(url, is_playing)
            yield Row(f"{database}: behind {behind}", f"{seconds:.0f} s")


def _time_to_play_the_house(url: str | None, slow_bots_are_playing: bool) -> float:
    with scratch_arena(url) as arena, serving_and_playing(arena):
        service = LocalService(arena)
        for owner in ("first", "second"):
            _upload(service, owner, _DAWDLER.encode())
        while slow_bots_are_playing and service.status().submissions_waiting:
            time.sleep(0.5)
        started = time.perf_counter()
        _upload(service, "honest", example("greedy").files["bot.py"].data)
        while not _has_played_the_house(service, "honest"):
            time.sleep(0.5)
        return time.perf_counter() - started


def _upload(service: LocalService, owner: str, source: bytes) -> None:
    """The bot is named after its owner."""
    user = service.for_token(service.add_user(owner).token)
    bundle = Bundle({"bot.py": File(source + f"# {owner}".encode())}, owner)
    permit = user.allow_upload("main", Upload(owner), per_hour=1, arrived=now())
    user.receive_upload(permit, bundle.to_zip(), sent=now())


def _has_played_the_house(service: LocalService, name: str) -> bool:
    meetings = service.standings("main").head_to_head
    return {each.opponent for each in meetings if each.bot == name}.issuperset(HOUSE_BOTS)
