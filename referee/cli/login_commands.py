"""`arena login`, `arena logout` and `arena tokens`."""

import getpass
import sys
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from referee.cli import context, output
from referee.cli.options import Json, group
from referee.common.addresses import is_exposed
from referee.common.errors import ArenaError, Forbidden, InputError, Unauthenticated
from referee.contest.membership import UserRole
from referee.service.login import Login, forget_login, saved_login

if TYPE_CHECKING:
    from referee.contest.sign_in.reports import Account

app = group()
tokens = group("Make and revoke your own tokens, for scripts.")


@app.command()
def login(
    url: Annotated[str, Argument(help="The server's address.")],
    token: Annotated[
        str | None,
        Option(metavar="T", help="Use a token, and no browser. With - it is asked for or piped."),
    ] = None,
    organiser: Annotated[
        bool, Option("--organiser", help="Send the staff's commands to the server too.")
    ] = False,
    insecure: Annotated[
        bool, Option("--insecure", help="Allow plain HTTP to another machine.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Work against a server from now on. It shows a code, which you confirm in a browser."""
    from referee.service.browser_login import confirm_in_browser, revoke_own_token
    from referee.service.remote import RemoteService

    new = Login.to(url, organiser=organiser)
    if is_exposed(new.url) and not insecure:
        raise InputError(
            f"{new.url} is plain HTTP, so others on the network could read your token. It was "
            "not sent. Use the server's https:// address, or on a network that you trust, add "
            "--insecure."
        )
    if token is None:
        new = confirm_in_browser(new, _show_code, output.notify)
    else:
        new = new.with_token(_read_token() if token == "-" else token)
    identity = RemoteService(new, output.notify).me()
    is_staff = identity.role is not UserRole.STUDENT
    if organiser and not is_staff:
        if new.is_own_token:
            revoke_own_token(new, output.notify)
        raise Forbidden(
            f"{identity.name} is not an organiser or an assistant there. "
            "Log in without --organiser."
        )
    replace(new, has_organisers_token=is_staff).save()
    role = f", {identity.role}" if organiser else ""
    output.print_report(
        identity, as_json, f"Logged in to {new.url} as {identity.name}{role}.", {"url": new.url}
    )


def _show_code(page: str, code: str) -> None:
    output.say(f"Open {page} in a browser, and type this code:", stderr=True)
    output.say(f"\n    {code}\n", "bold", stderr=True)
    output.notify("Waiting. To use a token instead, press Ctrl-C and add: --token -")


def _read_token() -> str:
    return getpass.getpass("Token: ") if sys.stdin.isatty() else sys.stdin.readline(1000)


@app.command()
def logout() -> None:
    """Forget the server, and work on this machine again. A token made by `login` is revoked."""
    try:
        if (saved := saved_login()) and saved.is_own_token:
            from referee.service.browser_login import revoke_own_token

            revoke_own_token(saved, output.notify)
    except (InputError, Unauthenticated):
        # The file is damaged, or its token works no more.
        pass
    except ArenaError as error:
        output.warn(f"The login's token was not revoked. Do that at the site's /account.\n{error}")
    print("Logged out." if forget_login() else "You were not logged in.")


@tokens.command()
def create(
    label: Annotated[str, Argument(help="What it is for.")] = "", as_json: Json = False
) -> None:
    """Print a new token that can do all that you can. It cannot be shown again."""
    report = context.service().make_token(label)
    output.print_report(report, as_json, report.token)


@tokens.command("list")
def list_all(as_json: Json = False) -> None:
    """List your own tokens, and the browsers in which you are logged in."""
    output.print_report(context.service().show_account(), as_json, _print_credentials)


@tokens.command()
def revoke(number: Annotated[int, Argument(help="As `arena tokens list` shows it.")]) -> None:
    """Stop one of your own tokens from working, or log a browser out."""
    context.service().revoke_credential(number)
    output.say("It no longer works.")


def _print_credentials(account: "Account") -> None:
    kinds = {"token": account.tokens, "browser": account.sessions}
    rows = [
        {
            ">#": str(each.id),
            "Kind": f"{kind}, in use here" if each.is_current else kind,
            "Made": output.local_time(each.created),
            "Label": each.label,
        }
        for kind, found in kinds.items()
        for each in found
    ]
    output.print_filled_columns(rows)
    if not rows:
        output.say("You have no token of your own. To make one: arena tokens create LABEL")
