"""Commands that enter bots and play rated matches."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from referee.cli import context, output, progress, show_games, show_standings, show_submission
from referee.cli.options import (
    BotName,
    ClusterAddress,
    Jobs,
    Json,
    Precision,
    Sandbox,
    TournamentName,
    group,
)
from referee.common import settings
from referee.common.errors import InputError, PlatformError, Rejected
from referee.common.limits import Limits
from referee.common.settings import DEFAULT_TOURNAMENT
from referee.contest.upload_state import UploadState

app = group()

_WHAT_NEXT = """
Next:
  arena play me hoarder    play a game yourself
  arena new mybot          write a bot
  arena submit mybot       enter it"""


@app.command()
def demo(sandbox: Sandbox = None, as_json: Json = False) -> None:
    """Play the house bots' round robin, and show the standings and a replay."""
    from referee.contest.results.reports import GameFilter, Standings
    from referee.play.sandbox.providers import isolation_for, open_provider

    kind = sandbox or settings.sandbox()
    if kind is None:
        try:
            open_provider("docker", output.notify)
        except PlatformError:
            output.notify("Docker is out of reach, so the house bots run as plain processes.")
            kind = "process"
    arena = context.local(isolation_for(kind))
    with progress.progress_bar(progress.MATCHES_STOPPED) as show:
        arena.play_matches(DEFAULT_TOURNAMENT, None, show)
    house = [
        entry.name for entry in arena.show_tournament(DEFAULT_TOURNAMENT).entries if entry.house
    ]
    games = house and arena.list_games(DEFAULT_TOURNAMENT, GameFilter(bot=house[0], limit=1)).games
    if not games:
        raise InputError("main has too few house bots for a demo. Try another ARENA_HOME.")
    standings, replay = arena.standings(DEFAULT_TOURNAMENT), arena.replay(games[0].id)

    def show_result(standings: Standings) -> None:
        show_games.print_replay(replay)
        output.say()
        show_standings.print_standings(standings)
        output.say(_WHAT_NEXT)

    output.print_report(standings, as_json, show_result, {"replay": replay.to_json()})


@app.command()
def submit(
    path: Annotated[Path, Argument(help="A bot's folder, source file, zip or tar.")],
    name: Annotated[
        str | None, Option(help="By default from bot.toml, or else the folder's.")
    ] = None,
    note: Annotated[
        str | None, Option(metavar="TEXT", help="A label for this version, for you and organisers.")
    ] = None,
    no_play: Annotated[bool, Option("--no-play", help="Only check and enter it.")] = False,
    owner: Annotated[
        str | None,
        Option(metavar="USER", help="As an organiser: enter it for this user."),
    ] = None,
    tournament: TournamentName = DEFAULT_TOURNAMENT,
    sandbox: Sandbox = None,
    as_json: Json = False,
) -> None:
    """Check a bot in the sandbox, enter it, play its matches and show the standings."""
    from referee.contest.submissions.reports import SubmissionReport, Upload
    from referee.play.bundle.pack import pack

    arena = context.organiser_service(sandbox) if owner else context.service(sandbox)
    chosen = arena.show_tournament(tournament)
    try:
        bundle = pack(path, Limits().override(chosen.limits))
    except Rejected as error:
        upload = Upload(name or path.resolve().stem, owner)
        with suppress(PlatformError):
            arena.record_rejection(tournament, upload, str(error))
        report = SubmissionReport(
            tournament=chosen.name, name=upload.name, state=UploadState.REJECTED, reason=str(error)
        )
    else:
        if bundle.found_in:
            output.warn(f"{bundle.name} is taken from {bundle.found_in}")
        upload = Upload(bundle.name if name is None else name, owner, note)
        (report,) = arena.wait_for_checks([arena.submit(tournament, upload, bundle)])
    if not report.is_entered:
        show_submission.print_refusal(report, str(path))
        output.print_report(report, as_json)
        raise typer.Exit(Rejected.exit_status)
    show_submission.print_entered(report, stderr=as_json)
    if no_play:
        output.print_report(report, as_json)
        return
    with progress.progress_bar(progress.MATCHES_STOPPED) as show:
        arena.play_matches(tournament, report.name, show)
    output.print_report(
        arena.standings(tournament), as_json, show_standings.print_standings, report
    )


@app.command()
def run(
    jobs: Jobs = None,
    games: Annotated[
        int | None, Option(metavar="N", help="Raise the games per lineup to N, or cap them.")
    ] = None,
    precision: Precision = None,
    here: Annotated[
        bool, Option("--here", help="On PostgreSQL: play in this process, without workers.")
    ] = False,
    cluster_address: ClusterAddress = None,
    tournament: TournamentName = DEFAULT_TOURNAMENT,
    sandbox: Sandbox = None,
    as_json: Json = False,
) -> None:
    """Check the uploads that wait, and play whatever the round robin still lacks.

    The tournament keeps a --precision, also for later entries, until --games is given alone.
    """
    from referee.play.sandbox.providers import isolation_for

    address = context.cluster_address(cluster_address, jobs)
    arena = (
        context.local(isolation_for(sandbox, obeys_flag=True))
        if here or address
        else context.organiser_service(sandbox, jobs, obeys_flag=True)
    )
    if precision is not None:
        chosen = arena.set_precision(tournament, precision, cap=games)
        show_standings.print_forecast(arena.standings(tournament), chosen)
    with progress.progress_bar(progress.MATCHES_STOPPED) as show:
        report = arena.play_all(
            tournament,
            games if precision is None else None,
            show,
            jobs=jobs,
            here=here,
            cluster_address=address,
        )
    if not report.matches:
        output.notify("There is nothing to play.")
    output.print_report(
        arena.standings(tournament), as_json, show_standings.print_standings, report
    )


@app.command()
def versions(
    name: Annotated[str, Argument(help="A bot's name.")],
    tournament: TournamentName = DEFAULT_TOURNAMENT,
    as_json: Json = False,
) -> None:
    """List a bot's versions, with their notes and ratings."""
    report = context.service().show_bot(tournament, name.partition("@")[0])
    output.print_report(report, as_json, show_submission.print_versions)


@app.command()
def rollback(
    bot: BotName, tournament: TournamentName = DEFAULT_TOURNAMENT, as_json: Json = False
) -> None:
    """Go back to NAME@VERSION, or to the version before. Its games count again."""
    report = context.service().roll_back(tournament, bot)
    output.print_report(report, as_json, show_submission.print_entered)


@app.command()
def withdraw(
    name: Annotated[str, Argument(help="A bot's name.")],
    tournament: TournamentName = DEFAULT_TOURNAMENT,
    as_json: Json = False,
) -> None:
    """Take a bot out of a tournament. Its games stay stored, and no longer count.

    An organiser's withdrawal also bans the owner there, until an organiser enters a bot for them.
    """
    context.service().withdraw(tournament, name)
    output.print_report(
        {"tournament": tournament, "withdrawn": name},
        as_json,
        f"{name} is withdrawn from {tournament}.",
    )
