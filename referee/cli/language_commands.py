"""`arena languages`."""

from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument

from referee.cli import context, output
from referee.cli.options import Json, Sandbox, group

if TYPE_CHECKING:
    from referee.contest.tournaments.reports import Languages

app = group("List the languages that this arena takes, or add one.")


@app.callback(invoke_without_command=True, no_args_is_help=False)
def list_languages(command: typer.Context, as_json: Json = False) -> None:
    """List the languages that this arena takes, or add one."""
    if command.invoked_subcommand is None:
        output.print_report(context.service().list_languages(), as_json, _print)


@app.command()
def add(
    name: Annotated[str, Argument(metavar="NAME", help="c, cpp, java, javascript, go or rust.")],
    sandbox: Sandbox = None,
    as_json: Json = False,
) -> None:
    """Prepare a language's toolchain, and take bots in it from now on. It can take minutes."""
    report = context.organiser_service(sandbox).add_language(name)
    detail = report.version or "Each worker prepares it when it gets its first such bot"
    output.print_report(report, as_json, f"This arena takes {report.title}. {detail}.")


def _print(report: "Languages") -> None:
    rows = [(each.name, each.title, each.version or "") for each in report.languages]
    output.print_table(["Name", "Language", "Toolchain"], rows)
    if report.can_be_added:
        output.say(
            f"An organiser can add {', '.join(report.can_be_added)}: arena languages add NAME"
        )
