"""Whatever a release offered is still offered. After adding to it: --update-golden.

Each line of surface.txt is keyed by something that users see, so private names may change freely.
"""

import inspect
import re
from pathlib import Path

from pydantic import BaseModel
from typer.main import get_command

import arena99
import arena_sdk
from arena_sdk import env, learning, testing, vector
from arena_sdk._proto import bot_pb2
from referee.cli.main import app
from referee.contest.core.reports import Actions
from referee.contest.dispatch.reports import (
    InvitationReport,
    Invitations,
    Retried,
    RunReport,
    Status,
)
from referee.contest.grades.reports import Grades
from referee.contest.hand_ins.reports import HandIns
from referee.contest.integrity.reports import Integrity
from referee.contest.people.reports import Identity, RemovedUser, RosterReport, Team, Token, Users
from referee.contest.results.export import Header
from referee.contest.results.reports import BotReport, Games, Logs, Standings, Verification
from referee.contest.submissions.reports import Attempts, SubmissionReport, WrittenSources
from referee.contest.tournaments.reports import (
    DeletedTournament,
    LanguageReport,
    Languages,
    TournamentReport,
    Tournaments,
)
from referee.play.replay.decisions import Row
from referee.play.review.reports import GameReview, StoredReview
from referee.play.workbench.compare import CompareReport
from referee.play.workbench.debug import DebugReport
from referee.play.workbench.doctor import Diagnosis
from referee.play.workbench.model_fit import ModelReport
from referee.play.workbench.play import PlayReport
from referee.play.workbench.review import ReviewReport
from referee.web.app import ROUTERS, create_app
from referee.web.site import Site

RECORDED = Path(__file__).with_name("surface.txt")


# The reports that each command merges into its JSON. For `export`, into its first line.
PRINTS = {
    "actions": [Actions],
    "cluster list": [Invitations],
    "cluster revoke": [InvitationReport],
    "compare": [CompareReport],
    "debug": [DebugReport],
    "demo": [Standings],
    "doctor": [Diagnosis],
    "export": [Header],
    "final": [TournamentReport],
    "games": [Games],
    "grades": [Grades],
    "integrity": [Integrity],
    "languages": [Languages],
    "languages add": [LanguageReport],
    "login": [Identity],
    "logs": [Logs],
    "model fit": [ModelReport],
    "play": [PlayReport],
    "reject": [SubmissionReport],
    "replay --review": [GameReview],
    "retry": [Retried],
    "review --stored": [StoredReview],
    "review": [ReviewReport],
    "rollback": [SubmissionReport],
    "run": [Standings, RunReport],
    "sources": [WrittenSources],
    "standings": [Standings],
    "status": [Status],
    "submissions": [Attempts],
    "submit": [Standings, SubmissionReport],
    "submit-all": [HandIns],
    "tournament close": [TournamentReport],
    "tournament create": [TournamentReport],
    "tournament delete": [DeletedTournament],
    "tournament edit": [TournamentReport],
    "tournament extend": [TournamentReport],
    "tournament list": [Tournaments],
    "tournament reopen": [TournamentReport],
    "tournament reveal": [TournamentReport],
    "tournament show": [TournamentReport],
    "users add": [Token],
    "users import": [RosterReport],
    "users list": [Users],
    "users reissue": [Token],
    "users remove": [RemovedUser],
    "users rename": [Identity],
    "users team": [Team],
    "verify": [Verification],
    "versions": [BotReport],
}


def line(kind, name, parts):
    return f"{kind} {name}", set(parts)


def sdk():
    for module in (arena_sdk, env, learning, testing, vector):
        yield line("module", module.__name__, module.__all__)
    for name in arena_sdk.__all__:
        if isinstance(cls := getattr(arena_sdk, name), type) and not issubclass(cls, Exception):
            names = [*dir(cls), *getattr(cls, "__dataclass_fields__", ())]
            yield line("class", name, (name for name in names if name[0] != "_"))


def library():
    yield line("module", "arena99", arena99.__all__)
    yield line("columns", "decisions", (f"{name}={n}" for n, name in enumerate(Row._fields)))
    for name in arena99.__all__:
        if inspect.isfunction(value := getattr(arena99, name)):
            yield line("function", f"arena99.{name}", inspect.signature(value).parameters)
        elif not issubclass(value, Exception):
            own = {*dir(value), *getattr(value, "__dataclass_fields__", ())} - {*dir(BaseModel)}
            names = [*json_keys(value), *(each for each in own if each[0] != "_")]
            yield line("class", f"arena99.{name}", names)


def protocol():
    for name, message in bot_pb2.DESCRIPTOR.message_types_by_name.items():
        yield line("message", name, (f"{field.name}={field.number}" for field in message.fields))
    for name, enum in bot_pb2.DESCRIPTOR.enum_types_by_name.items():
        yield line("enum", name, (f"{value.name}={value.number}" for value in enum.values))


def commands(command, name="arena"):
    yield line("command", name, (o for p in command.params for o in p.opts if o[0] == "-"))
    for word, below in getattr(command, "commands", {}).items():
        yield from commands(below, f"{name} {word}")


def is_model(kind):
    return isinstance(kind, type) and issubclass(kind, BaseModel)


def json_keys(kind, prefix=""):
    """Each key as a path, such as bots.elo."""
    for name, field in kind.model_fields.items() if is_model(kind) else ():
        yield prefix + name
        yield from json_keys(field.annotation, f"{prefix}{name}.")
    yield from (prefix + name for name in (kind.model_computed_fields if is_model(kind) else ()))
    for inner in getattr(kind, "__args__", ()):
        yield from json_keys(inner, prefix)


def command_json():
    for name, reports in PRINTS.items():
        yield line("json", f"arena {name}", (key for kind in reports for key in json_keys(kind)))


def request_keys(operation, schemas):
    """Its query's parameters, and the keys of its JSON body."""
    keys = [f"?{each['name']}" for each in operation.get("parameters", ()) if each["in"] == "query"]
    for name in re.findall(r"schemas/(\w+)", str(operation.get("requestBody"))):
        keys += schemas[name]["properties"]
    return keys


def routes():
    for route in (route for router in ROUTERS for route in router.routes):
        name = f"{min(route.methods)} {route.path_format}"
        yield line("route", name, json_keys(route.response_model))
    schema = create_app(Site(service=None)).openapi()
    for path, methods in schema["paths"].items():
        for method, operation in methods.items():
            if keys := request_keys(operation, schema["components"]["schemas"]):
                yield line("request", f"{method.upper()} {path}", keys)


def test_the_public_surface_only_grows_and_only_on_purpose(request):
    now = dict(
        [
            *sdk(),
            *library(),
            *protocol(),
            *commands(get_command(app)),
            *command_json(),
            *routes(),
        ]
    )
    rows = (row.partition(":") for row in RECORDED.read_text().splitlines())
    recorded = {name: set(parts.split()) for name, _, parts in rows}

    assert [name for name in recorded if name not in now or recorded[name] - now[name]] == []
    if request.config.getoption("--update-golden"):
        RECORDED.write_text(
            "".join(" ".join([f"{k}:", *sorted(now[k])]) + "\n" for k in sorted(now))
        )
    else:
        assert now == recorded
