"""What a command works on: the arena on this machine, or the server that it is logged in to."""

from __future__ import annotations

import gc
import os
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from referee.cli.output import notify, warn
from referee.common import settings
from referee.common.addresses import LOOPBACK, Address
from referee.common.errors import NotFound
from referee.common.extras import require_extra
from referee.common.text import Notify, name_key
from referee.play.replay.files import find_replay
from referee.play.replay.replay import Replay
from referee.play.sandbox.providers import Isolation, isolation_for
from referee.play.workbench.arguments import Workbench
from referee.service.login import Login, saved_login
from referee.service.machine import is_organisers_machine

if TYPE_CHECKING:
    from referee.service.interface import Service
    from referee.service.local import LocalService


def service(sandbox: str | None = None) -> Service:
    """Open the server that this machine is logged in to, or else this machine's own arena."""
    login = saved_login()
    return _remote(login) if login else local(isolation_for(sandbox))


def organiser_service(
    sandbox: str | None = None, jobs: int | None = None, obeys_flag: bool = False
) -> Service:
    """Open the server after `arena login --organiser`, or else this machine's own arena."""
    login = saved_login()
    if not (login and login.organiser):
        return local(isolation_for(sandbox, obeys_flag))
    if sandbox or jobs:
        notify(f"--jobs and --sandbox are ignored: {login.url} has its own settings.")
    return _remote(login)


def site_address() -> str:
    """Give the address of the site whose arena `organiser_service` opens."""
    if (login := saved_login()) and login.organiser:
        return login.url
    if not (url := settings.public_url()):
        url = f"http://{LOOPBACK}:{settings.DEFAULT_PORT}"
        notify(f"ARENA_PUBLIC_URL is not set, so the site is taken to be at {url}.")
    return url


def _remote(login: Login) -> Service:
    from referee.service.remote import RemoteService

    return RemoteService(login, notify)


def local(isolation: Isolation, notify: Notify = notify) -> LocalService:
    """Open the arena on this machine, even if it is logged in to a server."""
    # Looking for cycles while the database's libraries load takes a tenth of a short command.
    gc.disable()
    from referee.service.local import LocalService

    gc.freeze()
    gc.enable()
    if login := saved_login():
        notify(f"This works on this machine's arena, and not on {login.url}.")
    return LocalService.open(isolation, notify)


def cluster_address(text: str | None, jobs: int | None) -> Address | None:
    """Check --cluster-address and --jobs together. With an address, all can be left to workers."""
    from referee.play.match.pool import check_jobs

    if text is None or jobs != 0:
        check_jobs(jobs)
    if text is None:
        return None
    require_extra("cluster")
    return Address.parse(text, "cluster_address")


workbench = Workbench(lambda: nullcontext(service()), is_organisers_machine, notify, warn)


def open_replay(game: str, in_file: str | None, tournament: str | None) -> Replay:
    if os.path.exists(game) or "." in game or "/" in game:
        return find_replay(Path(game), in_file)
    replay = service().replay(game)
    if tournament and name_key(tournament) != name_key(replay.tournament or ""):
        raise NotFound(f"Game {game} is in {replay.tournament}, and not in {tournament}.")
    return replay
