"""`arena cluster`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from referee.cli import context, output
from referee.cli.options import Json, group

if TYPE_CHECKING:
    from referee.contest.dispatch.reports import Invitations

app = group("Make and revoke the files with which workers on other machines join.")

Name = Annotated[str, Argument(metavar="NAME", help="A name for the file, such as its machine's.")]


@app.command()
def invite(
    name: Name,
    file: Annotated[Path, Option("--output", "-o", metavar="FILE", help="A new file.")],
    as_json: Json = False,
) -> None:
    """Make the file with which a worker joins. Keep it as secret as a password for the server."""
    with output.new_private_file(file) as scratch:
        made = context.organiser_service().invite_worker(name)
        scratch.write_text(made.to_text())
    output.print_report(
        {"name": made.name, "address": made.address, "file": str(file)},
        as_json,
        f"Wrote {file}, for the hub at {made.address}. Copy it to the worker's machine, and keep "
        f"it secret.\nThere, run: {shlex.join(['arena', 'worker', '--join', file.name])}",
    )


@app.command()
def revoke(name: Name, as_json: Json = False) -> None:
    """Stop a join file from working, and cut off every worker that has joined with it."""
    report = context.organiser_service().revoke_worker(name)
    output.print_report(report, as_json, f"The file of {report.name} no longer works.")


@app.command("list")
def list_invitations(as_json: Json = False) -> None:
    """List the join files that have not been revoked. `arena status` shows who has joined."""
    output.print_report(context.organiser_service().list_invitations(), as_json, _print)


def _print(report: "Invitations") -> None:
    if report.invitations:
        rows = [(each.name, f"{each.created:%Y-%m-%d}") for each in report.invitations]
        output.print_table(["Name", "Made"], rows)
    else:
        output.say("No worker is invited. To invite one: arena cluster invite NAME --output FILE")
