"""The flags that `arena tournament create` and `edit` share."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from referee.cli.options import Precision, RulesSpec, ScoringKind
from referee.common.errors import InputError
from referee.common.input_files import read_up_to
from referee.common.limits import DEFAULT_GAMES, MB, RANGES, Limits, Range
from referee.common.text import MAX_DESCRIPTION, clean_description, clean_title
from referee.common.times import read_deadline

TIME_HELP = "As 2030-01-31 17:00 in local time, or as 2030-01-31 17:00 Europe/Berlin."


def _limit_flag(name: str, span: Range) -> inspect.Parameter:
    default = getattr(Limits, name)
    option = Option(
        metavar={"s": "SECONDS", "": "N"}.get(span.unit, span.unit),
        help=f"{span.meaning}  [default: {default / span.scale:g}]",
    )
    kind = Annotated[type(default) | None, option]  # type: ignore[valid-type]
    return inspect.Parameter(
        name, inspect.Parameter.POSITIONAL_OR_KEYWORD, default=None, annotation=kind
    )


def _settings(
    title: Annotated[str | None, Option(metavar="T", help="What the site calls it.")] = None,
    description: Annotated[
        Path | None, Option(metavar="FILE", help="Markdown, for its page on the site.")
    ] = None,
    hide_owners: Annotated[
        bool | None,
        Option(
            "--hide-owners/--show-owners",
            help="Whether users see whose each bot is. By default they do not.",
        ),
    ] = None,
    hidden: Annotated[
        bool, Option("--hidden", help="Keep its results to the staff, until it is revealed.")
    ] = False,
    rules: RulesSpec = None,
    seats: Annotated[int | None, Option(metavar="K", help="Bots at a table.  [default: 2]")] = None,
    games: Annotated[
        int | None,
        Option(metavar="N", help=f"Games per lineup, or their cap.  [default: {DEFAULT_GAMES}]"),
    ] = None,
    precision: Precision = None,
    scoring: Annotated[
        ScoringKind | None,
        Option(case_sensitive=False, help="By default luck, if there is a model for the table."),
    ] = None,
    seed: Annotated[str | None, Option(metavar="S", help="Choosing one makes it practice.")] = None,
    house_bots: Annotated[bool, Option("--house-bots", help="Enter the four house bots.")] = False,
    copy_of: Annotated[
        str | None,
        Option(
            "--from",
            metavar="OTHER",
            help="Copy its entries, and its settings and deadline unless given.",
        ),
    ] = None,
    top: Annotated[int | None, Option(metavar="N", help="Copy only the best N entries.")] = None,
    deadline: Annotated[
        str | None, Option(metavar="TIME", help=f"When uploads end. {TIME_HELP}")
    ] = None,
    bots_per_user: Annotated[
        int | None, Option(metavar="N", help="Entries that a user may have.  [default: 1]")
    ] = None,
    languages: Annotated[
        str | None,
        Option(metavar="NAMES", help="Take only these, as in c,cpp.  [default: all]"),
    ] = None,
    **limits: float | None,
) -> dict[str, Any]:
    """Turn the flags into the fields of `TournamentSettings`."""
    from arena_sdk._rulefile import load_rules, rules_json

    return {
        "rules": None if rules is None else rules_json(load_rules(rules)),
        "seats": seats,
        "games": games,
        "limits": {
            name: value * RANGES[name].scale for name, value in limits.items() if value is not None
        },
        "seed": seed,
        "house_bots": house_bots,
        "copy_of": copy_of,
        "deadline": None if deadline is None else read_deadline(deadline),
        "bots_per_user": bots_per_user,
        "scoring": scoring.value if scoring else None,
        "top": top,
        "precision": precision,
        "title": None if title is None else clean_title(title),
        "description": None if description is None else _read_description(description),
        "hide_owners": hide_owners,
        "hidden": hidden or None,
        "languages": None if languages is None else _read_languages(languages),
    }


def _read_languages(typed: str) -> list[str]:
    names = typed.replace(",", " ").lower().split()
    return [] if names == ["all"] else names


def _read_description(path: Path) -> str:
    from arena_sdk._text import NotText, decode_text

    data = read_up_to(path, MB + 1)
    if len(data) > MB:
        raise InputError(f"A description may have {MAX_DESCRIPTION:,} characters: {path} has more.")
    try:
        return clean_description(decode_text(data))
    except NotText as error:
        raise InputError(f"{path} {error}") from None


def with_settings(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the shared flags. It gets them as `settings`, and --rules as `rules_spec`."""
    *named, _ = inspect.signature(_settings).parameters.values()
    flags = [*named, *(_limit_flag(name, span) for name, span in RANGES.items())]
    first, *others = inspect.signature(command).parameters.values()
    own = [each for each in others if each.name not in ("settings", "rules_spec")]

    @wraps(command)
    def run(**given: Any) -> None:
        typed = {flag.name: given.pop(flag.name) for flag in flags}
        command(settings=_settings(**typed), rules_spec=typed["rules"], **given)

    parameters = [first, *flags, *own]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run
