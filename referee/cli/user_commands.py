"""`arena users`."""

import csv
import json
import os
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from referee.cli.options import Json, MaybeTournament, group
from referee.errors import InputError
from referee.text import plural, spreadsheet_safe

app = group("Add users and manage their tokens.")

Name = Annotated[str, Argument(metavar="NAME")]


@app.command()
def add(
    name: Name,
    organiser: Annotated[
        bool, Option("--organiser", help="May manage users, tournaments and every bot.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Add a user and print their token, which cannot be shown again."""
    from referee.cli import context

    _print_token(name, context.organiser_service().add_user(name, organiser).token, as_json)


@app.command("import")
def import_roster(
    roster: Annotated[Path, Argument(help="A CSV file, as a spreadsheet saves it.")],
    column: Annotated[
        str | None, Option(help="The heading or number of the names, if that is not plain.")
    ] = None,
    out: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE", help="Write the tokens to a new file."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Add everyone in a roster, and print their tokens as CSV. Known users are skipped."""
    from referee.accounts.roster import read_roster
    from referee.cli import context, output
    from referee.service.user_import import import_users

    listed = read_roster(roster, column)
    if out and os.path.lexists(out):
        raise InputError(
            f"{out} exists, and may hold tokens that cannot be shown again. Name another."
        )

    def deliver(tokens: dict[str, str]) -> None:
        with output.writing(out, private=True) if out else nullcontext(sys.stdout) as file:
            if as_json:
                rows = [
                    {"name": n, "token": t, "email": listed.people[n]} for n, t in tokens.items()
                ]
                print(json.dumps({"users": rows}), file=file)
            else:
                writer = csv.writer(file, lineterminator="\n")
                writer.writerow(["name", "token", "email"])
                writer.writerows(
                    map(spreadsheet_safe, (n, t, listed.people[n])) for n, t in tokens.items()
                )
            file.flush()

    added = import_users(context.organiser_service(), listed.people, deliver)
    skipped = len(listed.people) - added
    known = f" Skipped {skipped:,} who had been added before." * bool(skipped)
    output.notify(f"Added {plural(added, 'user')}, named by {listed.source}.{known}")


@app.command("list")
def list_all(
    missing: Annotated[bool, Option("--missing", help="Only those who have not entered.")] = False,
    tournament: MaybeTournament = None,
    as_json: Json = False,
) -> None:
    """List the users, with their bots."""
    from referee.cli import context, output

    everyone = context.organiser_service().users(tournament).users
    shown = [user for user in everyone if not (missing and (user.bots or user.organiser))]
    if as_json:
        output.print_json({"users": [user.model_dump() for user in shown]})
    elif not shown:
        output.say(
            "Everyone has entered." if everyone else "There are no users. Try: arena users add NAME"
        )
    else:
        rows = [
            (
                u.name + " (organiser)" * u.organiser,
                ", ".join(u.bots) or "none",
                "revoked" if u.revoked else "valid",
            )
            for u in shown
        ]
        output.print_table(["User", "Bots", "Token"], rows)


@app.command()
def revoke(name: Name) -> None:
    """Stop a user's token from working. Their bots stay."""
    from referee.cli import context, output

    context.organiser_service().revoke_token(name)
    output.say(f"The token of {name} no longer works.")


@app.command()
def reissue(name: Name, as_json: Json = False) -> None:
    """Print a new token for a user. The old one stops working."""
    from referee.cli import context

    _print_token(name, context.organiser_service().reissue_token(name).token, as_json)


def _print_token(name: str, token: str, as_json: bool) -> None:
    print(json.dumps({"name": name, "token": token}) if as_json else token)
