"""All bots of a tournament get one form of the engine, since the other would change their clock."""

from dataclasses import replace

from referee.common.errors import PlatformError
from referee.contest.core.arena import Arena
from referee.contest.store import tournaments
from referee.contest.store.tables import Tournament
from referee.play.sandbox.base import PreparedBot
from referee.play.sandbox.engine_builds import EngineBuild


class NoCompiledEngine(PlatformError):
    """This machine cannot give a tournament's bots the compiled engine that the others had."""


def in_tournaments_form(arena: Arena, tournament: Tournament, bot: PreparedBot) -> PreparedBot:
    """Give a bot its tournament's form. The tournament's first bot decides which that is."""
    offered, form = bot.launch.engine, tournament.engine_form
    if form is None:
        with arena.database.write(shared_lock=True) as session:
            form = tournaments.settle_engine_form(session, tournament.id, offered.form)
    if form == "compiled" and offered.form == "python":
        raise NoCompiledEngine(
            f"The bots of {tournament.name} have the compiled engine, and this machine would give "
            f"them plain Python, which is far slower. {offered.reason}"
        )
    if form == "python":
        return replace(bot, launch=replace(bot.launch, engine=EngineBuild("python")))
    return bot
