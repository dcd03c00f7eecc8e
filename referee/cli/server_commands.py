"""Commands for whoever runs the machines."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from referee.cli import context, output, show_setup
from referee.cli.options import (
    ClusterAddress,
    Jobs,
    Json,
    Precision,
    Sandbox,
    TournamentName,
    group,
)
from referee.common import settings
from referee.common.errors import InputError
from referee.common.extras import require_extra
from referee.common.limits import DEFAULT_SUBMISSIONS_PER_HOUR, MB
from referee.common.settings import DEFAULT_TOURNAMENT
from referee.common.text import Notify, plural
from referee.play.sandbox.providers import Isolation, Providers

app = group()

AllowUnenforced = Annotated[
    bool,
    Option(
        "--allow-unenforced-limits",
        help="Run even if Docker cannot limit the bots' CPU, memory or processes here.",
    ),
]


@app.command()
def serve(
    host: Annotated[
        str, Option(metavar="H", help="Only this machine, unless changed.")
    ] = "127.0.0.1",
    port: Annotated[
        int, Option(metavar="P", min=0, max=65535, help="0 takes any free one.")
    ] = settings.DEFAULT_PORT,
    submissions_per_hour: Annotated[
        int, Option(metavar="N", min=1, help="For each user.")
    ] = DEFAULT_SUBMISSIONS_PER_HOUR,
    install_from: Annotated[
        str | None,
        Option(metavar="SPEC", help="What authors pip install. By default, the site's own copy."),
    ] = None,
    precision: Precision = None,
    tournament: Annotated[
        str, Option("--tournament", "-t", metavar="NAME", help="The one that --precision is for.")
    ] = DEFAULT_TOURNAMENT,
    jobs: Jobs = None,
    cluster_address: ClusterAddress = None,
    sandbox: Sandbox = None,
    allow_unenforced: AllowUnenforced = False,
) -> None:
    """Serve the site and its API, and give workers their tasks. On SQLite, also run bots."""
    require_extra("server")
    from referee.cli.server_log import start_log
    from referee.web.server import serve as run_server
    from referee.web.site import Site

    public_url = settings.public_url()
    address = context.cluster_address(cluster_address, jobs)
    notify = start_log()
    service = context.local(_isolation(sandbox, allow_unenforced, notify), notify)
    if precision is not None:
        service.set_precision(tournament, precision, cap=None)
    site = Site(service, submissions_per_hour, install_from, public_url)
    run_server(site, host, port, jobs, address)


@app.command()
def worker(
    jobs: Jobs = None,
    join: Annotated[
        Path | None,
        Option(metavar="FILE", help="From `arena cluster invite`. It needs no database then."),
    ] = None,
    sandbox: Sandbox = None,
    allow_unenforced: AllowUnenforced = False,
) -> None:
    """Check submissions and play matches, for an arena in PostgreSQL or for a join file's."""
    from referee.cli.server_log import start_log

    if not join and not (settings.database_url() or "").lower().startswith("postgres"):
        raise InputError(
            "A worker needs --join FILE, or ARENA_DATABASE_URL to name a PostgreSQL database.\n"
            "An organiser makes the file with: arena cluster invite NAME --output FILE"
        )
    notify = start_log()
    isolation = _isolation(sandbox, allow_unenforced, notify)
    if join:
        require_extra("cluster")
        from referee.cluster.worker import work_by_invitation

        work_by_invitation(join, Providers(isolation, notify), jobs, notify)
    else:
        context.local(isolation, notify).work(jobs)


@app.command()
def status(as_json: Json = False) -> None:
    """Show the workers, the queue, and the jobs that were set aside."""
    report = context.service().status()
    output.print_report(report, as_json, show_setup.print_status)


@app.command()
def retry(tournament: TournamentName = DEFAULT_TOURNAMENT, as_json: Json = False) -> None:
    """Queue again the matches and submissions that were set aside."""
    report = context.organiser_service().retry(tournament)
    output.print_report(report, as_json, f"{plural(report.retried, 'job')} will be tried again.")


@app.command()
def doctor(sandbox: Sandbox = None, as_json: Json = False) -> None:
    """Try each of the sandbox's limits, and say which hold on this machine."""
    from referee.play.workbench.doctor import Finding, diagnose
    from referee.service.machine import describe_database

    def watch(found: Finding) -> None:
        line = f"{'ok' if found.ok else 'FAILS':<6} {found.name:<11} {found.detail}"
        output.say(line, "" if found.ok else "red", stderr=as_json)

    report = diagnose(
        sandbox or settings.sandbox() or "docker", describe_database, output.notify, watch
    )
    output.print_report(report, as_json)
    raise typer.Exit(0 if report.ok else 1)


@app.command()
def backup(
    file: Annotated[Path, Argument(help="A new file. It will hold secret seeds, and bots' code.")],
    as_json: Json = False,
) -> None:
    """Copy the whole arena into one SQLite file. This is safe while it is in use."""
    with output.new_private_file(file) as scratch:
        context.organiser_service().backup(scratch)
    size = file.stat().st_size
    output.print_report(
        {"file": str(file), "bytes": size},
        as_json,
        f"Wrote {file}, of {size / MB:,.1f} MB. To restore it, put it in an empty ARENA_HOME as "
        "arena.db.",
    )


@app.command()
def move(
    url: Annotated[
        str | None, Argument(help="An empty PostgreSQL database. By default, ARENA_DATABASE_URL.")
    ] = None,
    source: Annotated[
        str | None,
        Option("--from", metavar="URL", help="By default, the SQLite file in ARENA_HOME."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Copy the whole arena to PostgreSQL. The SQLite file is left as it is."""
    from referee.contest.store.copying import move_arena

    copied = move_arena(source, url or settings.database_url(), output.notify)
    counts = ", ".join(
        f"{name}: {copied[name]:,}" for name in ("tournaments", "users", "versions", "matches")
    )
    output.print_report(
        copied,
        as_json,
        f"Copied {counts}. From now on, have ARENA_DATABASE_URL name that database.",
    )


@app.command()
def clean() -> None:
    """Clear the cache, and remove the arena's Docker images. What is in use stays."""
    from referee.service.machine import clear_cache, remove_unused_images

    print(f"Cleared {clear_cache() / MB:,.0f} MB from the cache.")
    if (images := remove_unused_images()) is None:
        print("Docker cannot be reached, so no image was removed.")
    else:
        print(f"Removed {plural(images, 'image')}.")


def _isolation(sandbox: str | None, allow_unenforced: bool, notify: Notify) -> Isolation:
    """Choose how a server or a worker isolates bots.

    They run other people's code, so they ignore ARENA_SANDBOX.
    """
    if sandbox == "process":
        notify("Submitted code will run with no isolation, and can do all that you can.")
        return Isolation.NONE
    if settings.sandbox() == "process" and not sandbox:
        notify("ARENA_SANDBOX is ignored here. To do without containers, give --sandbox process.")
    is_allowed = allow_unenforced or settings.allows_unenforced()
    return Isolation.UNENFORCED if is_allowed else Isolation.STRICT
