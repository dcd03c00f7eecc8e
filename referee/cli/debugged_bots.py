"""Start the bot for `arena debug`: in this process if it is one's own Python, else in a sandbox."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass, replace

from referee.cli import context, output
from referee.cli.show_games import quoted
from referee.common.errors import InputError, Remedy
from referee.common.limits import MAX_LIMITS
from referee.play.languages.known import PYTHON
from referee.play.replay.replay import Replay
from referee.play.sandbox.process import PreparedProcess, ProcessProvider
from referee.play.workbench.debug import DebuggedBot
from referee.play.workbench.debug_command import CommandBot
from referee.play.workbench.debug_python import python_bot
from referee.play.workbench.participants import Participant
from referee.play.workbench.series import PlaySetup


@dataclass(frozen=True)
class DebugOptions:
    sandbox: str | None
    tournament: str | None
    has_break: bool


def start(
    participant: Participant, replay: Replay, seat: int, options: DebugOptions
) -> AbstractContextManager[DebuggedBot]:
    if not participant.bundle:
        raise InputError("debug needs a bot.", Remedy.PLAY_YOURSELF)
    if participant.bundle.manifest.language_name != PYTHON:
        return _sandboxed_bot(participant, replay, seat, options)
    if _needs_docker(participant, options.sandbox):
        output.notify(
            f"{participant.name} runs in Docker, where no breakpoint works. "
            "If you trust its code, add --sandbox process."
        )
        in_docker = replace(options, sandbox="docker", has_break=False)
        return _sandboxed_bot(participant, replay, seat, in_docker)
    if participant.owner:
        output.notify(f"Warning: {participant.owner}'s code is about to run with no isolation.")
    provider = ProcessProvider(output.notify)
    setup = PlaySetup([participant], replay.rules, MAX_LIMITS, provider, "", warn=output.warn)
    prepared = setup.prepare(participant)
    assert isinstance(prepared, PreparedProcess)
    return python_bot(prepared, replay, seat, participant.attributes)


def _needs_docker(participant: Participant, sandbox: str | None) -> bool:
    if sandbox:
        return sandbox == "docker"
    return participant.kind == "submitted" or context.workbench.may_be_users_code([participant])


@contextmanager
def _sandboxed_bot(
    participant: Participant, replay: Replay, seat: int, options: DebugOptions
) -> Iterator[DebuggedBot]:
    limits = context.workbench.table(None, options.tournament).limits
    if options.has_break:
        # The longest that a bot can be let stand at a breakpoint.
        limits = limits.raised_fully("decision_time", "waiting_factor")
    provider = context.workbench.provider([participant], options.sandbox, obeys_flag=True)
    setup = PlaySetup([participant], replay.rules, limits, provider, "", warn=output.warn)
    with closing(setup):
        pause = _pause if options.has_break else lambda whereabouts: None
        bot = CommandBot(setup.prepare(participant), limits, replay, seat, _show, pause)
        with closing(bot):
            yield bot


def _show(printed: str) -> None:
    output.say(quoted(printed))


def _pause(whereabouts: str) -> None:
    output.notify(f"The bot is {whereabouts}. Attach a debugger, and then press Enter.")
    sys.stdin.readline()
