"""Whatever a release offered is still offered. After adding to it: --update-golden."""

from pathlib import Path

from pydantic import BaseModel
from typer.main import get_command

import arena_sdk
from arena_sdk import env, learning, testing
from arena_sdk._proto import bot_pb2
from referee.accounts import reports as accounts_reports
from referee.cli.main import app
from referee.dispatch import reports as dispatch_reports
from referee.results import export
from referee.results import reports as results_reports
from referee.submissions import reports as submissions_reports
from referee.tournament import reports as tournament_reports
from referee.web import api, pages
from referee.workbench import compare, debug, doctor, play, series

RECORDED = Path(__file__).with_name("surface.txt")


def line(kind, name, parts):
    return f"{kind} {name}", set(parts)


def sdk():
    for module in (arena_sdk, env, learning, testing):
        yield line("module", module.__name__, module.__all__)
    for name in arena_sdk.__all__:
        if isinstance(cls := getattr(arena_sdk, name), type) and not issubclass(cls, Exception):
            names = [*dir(cls), *getattr(cls, "__dataclass_fields__", ())]
            yield line("class", name, (name for name in names if name[0] != "_"))


def protocol():
    for name, message in bot_pb2.DESCRIPTOR.message_types_by_name.items():
        yield line("message", name, (f"{field.name}={field.number}" for field in message.fields))
    for name, enum in bot_pb2.DESCRIPTOR.enum_types_by_name.items():
        yield line("enum", name, (f"{value.name}={value.number}" for value in enum.values))


def commands(command, name="arena"):
    yield line("command", name, (o for p in command.params for o in p.opts if o[0] == "-"))
    for word, below in getattr(command, "commands", {}).items():
        yield from commands(below, f"{name} {word}")


def json_and_routes():
    reports = (
        tournament_reports,
        results_reports,
        submissions_reports,
        dispatch_reports,
        accounts_reports,
    )
    for module in (*reports, export, compare, debug, doctor, play, series):
        for name, model in vars(module).items():
            if isinstance(model, type) and issubclass(model, BaseModel) and model is not BaseModel:
                yield line("json", name, model.model_fields)
    for route in (*api.router.routes, *pages.router.routes):
        yield line("route", f"{min(route.methods)} {route.path}", ())


def test_the_public_surface_only_grows_and_only_on_purpose(request):
    now = dict([*sdk(), *protocol(), *commands(get_command(app)), *json_and_routes()])
    rows = (row.partition(":") for row in RECORDED.read_text().splitlines())
    recorded = {name: set(parts.split()) for name, _, parts in rows}

    assert [name for name in recorded if name not in now or recorded[name] - now[name]] == []
    if request.config.getoption("--update-golden"):
        RECORDED.write_text(
            "".join(" ".join([f"{k}:", *sorted(now[k])]) + "\n" for k in sorted(now))
        )
    else:
        assert now == recorded
