"""Options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option


class SandboxKind(StrEnum):
    docker = "docker"
    process = "process"


class ScoringKind(StrEnum):
    luck = "luck"
    wins = "wins"


def group(help: str | None = None) -> typer.Typer:
    # Rich's help would triple the time that --help takes.
    return typer.Typer(
        help=help,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )


TournamentName = Annotated[
    str, Option("--tournament", "-t", metavar="NAME", help="The tournament.")
]
MaybeTournament = Annotated[
    str | None, Option("--tournament", "-t", metavar="NAME", help="Only this tournament.")
]
Course = Annotated[
    str | None, Option(metavar="NAME", help="The course. By default your only one, or main.")
]
RulesFrom = Annotated[
    str | None,
    Option("--tournament", "-t", metavar="NAME", help="Use this tournament's rules and limits."),
]
Json = Annotated[bool, Option("--json", help="Print one JSON value, and nothing else.")]
Yes = Annotated[bool, Option("--yes", "-y", help="Do not ask first.")]
Sandbox = Annotated[
    SandboxKind | None,
    Option(case_sensitive=False, help="process has no isolation: use it for your own bots."),
]
Jobs = Annotated[
    int | None, Option("--jobs", "-j", metavar="J", help="Cores for the bots. By default, all.")
]
ClusterAddress = Annotated[
    str | None,
    Option(
        metavar="HOST:PORT",
        help="Take workers from other machines here. With --jobs 0, only they run bots.",
    ),
]
RulesSpec = Annotated[
    str | None,
    Option(
        "--rules", metavar="R", help="A preset with any variations, as family+betting, or a file."
    ),
]
Precision = Annotated[
    float | None,
    Option(metavar="ELO", help="Play in rounds until every 95% interval is within ± ELO."),
]
Seed = Annotated[str | None, Option(metavar="S", help="The same seed deals the same cards.")]
Seats = Annotated[
    int | None, Option(metavar="K", help="Bots at a table. By default 2, or the tournament's.")
]
Set = Annotated[
    list[str] | None,
    Option("--set", metavar="NAME=VALUE", help="Override a class attribute of the first bot."),
]
Replays = Annotated[
    Path | None, Option(metavar="FILE", help="Save the games here, compressed if it ends in .gz.")
]
Game = Annotated[str, Argument(metavar="GAME", help="An id such as 12-7, or a file of replays.")]
GameInFile = Annotated[
    str | None,
    Option("--game", metavar="N", help="Which game of a file, by id or number. Else the first."),
]
BotName = Annotated[str, Argument(metavar="NAME", help="A bot's name, or NAME@VERSION.")]
