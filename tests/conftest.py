import gc
import os
import socket
import threading
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, settings

from referee.common.errors import PlatformError
from referee.common.limits import Limits
from referee.contest.core.arena import Arena
from referee.contest.submissions.reports import Upload
from referee.contest.tournaments.options import TournamentOptions
from referee.play.bundle.pack import pack
from referee.play.sandbox import daemon
from referee.play.sandbox.images import ContainerProvider
from referee.play.sandbox.providers import Isolation
from referee.service.local import LocalService
from scripts.scratch_postgres import ScratchPostgres, find_programs
from tests.support.bots import write_files
from tests.support.clock import Clock
from tests.support.command import Command
from tests.support.images import labelled_base, remove_own_images
from tests.support.wheels import IndexServer

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# A test needs one of these if it has that fixture, or a parameter of that value.
REAL_PARTS = {"docker", "postgres", "browser"}


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="Fail a test that would be skipped.")
    parser.addoption("--update-golden", action="store_true", help="Write the golden games anew.")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"Under --no-skips: {report.longrepr[-1]}"
    return report


def stands_alone(item):
    """Whether it needs no container, database server or browser, and has no target of its own."""
    parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
    names = {*item.fixturenames, *(each for each in parameters if type(each) is str)}
    marks = {mark.name for mark in item.iter_markers()}
    return not (names & REAL_PARTS or marks & {"resilience", "soak", "stack"})


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if stands_alone(item) and not item.get_closest_marker("slow"):
            item.add_marker("quick")
    # Or the collector would keep going through every library and test that is loaded by now.
    gc.freeze()
    gc.set_threshold(50_000)


def pytest_sessionfinish(session):
    if not hasattr(session.config, "workerinput") and session.config.option.markexpr != "quick":
        with suppress(PlatformError):
            remove_own_images()


@pytest.fixture(scope="session", autouse=True)
def clean_environment(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in ("ARENA_DATABASE_URL", "ARENA_SANDBOX", "ARENA_MEMORY_BUDGET", "FORCE_COLOR"):
            patch.delenv(name, raising=False)
        patch.setenv("ARENA_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(autouse=True)
def home(request, tmp_path, monkeypatch):
    if stands_alone(request.node):
        # So that one which needs Docker after all fails, in `make test` too.
        monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/none.sock")
        monkeypatch.setattr(daemon, "_local", threading.local())
    monkeypatch.setenv("ARENA_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def arena(tmp_path, home):
    """The `arena` command. It runs bots as processes unless a test says otherwise."""
    with Command(tmp_path, ARENA_HOME=str(home), ARENA_SANDBOX="process") as command:
        yield command


@pytest.fixture
def quick_retries(monkeypatch):
    monkeypatch.setattr("referee.contest.dispatch.retry_policy._PAUSES", (0, 0))


@pytest.fixture
def clock(monkeypatch):
    return Clock(monkeypatch)


@pytest.fixture
def index_server(tmp_path, monkeypatch):
    """The only index, which can be made to fail."""
    (folder := tmp_path / "served").mkdir()
    with IndexServer(folder) as server:
        monkeypatch.setenv("PIP_INDEX_URL", server.url)
        monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
        monkeypatch.setenv("PIP_RETRIES", "0")
        monkeypatch.delenv("PIP_FIND_LINKS", raising=False)
        yield server
        server.shutdown()


@pytest.fixture
def index(tmp_path, monkeypatch):
    """The only place where the arena looks for wheels."""
    (folder := tmp_path / "index").mkdir()
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(folder))
    return folder


@pytest.fixture
def dead_index(monkeypatch):
    """The only index, which refuses connections. Its address holds the password "hush"."""
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        monkeypatch.setenv("PIP_INDEX_URL", f"http://me:hush@127.0.0.1:{unused.getsockname()[1]}")
        monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
        monkeypatch.setenv("PIP_RETRIES", "0")
        yield


@pytest.fixture(scope="session")
def docker():
    try:
        provider = ContainerProvider(print)
    except daemon.NoDaemon:
        pytest.skip("No Docker daemon can be reached.")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ARENA_BASE_IMAGE", labelled_base(provider.base()))
        provider.runtime()
        yield provider


@pytest.fixture(scope="session")
def postgres():
    if not (programs := find_programs()):
        pytest.skip("PostgreSQL is not installed.")
    with ScratchPostgres(programs) as server:
        yield server


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request):
    return (
        request.getfixturevalue("postgres").new_database() if request.param == "postgres" else None
    )


@pytest.fixture
def local():
    """The use cases, on SQLite, with bots as processes."""
    service = LocalService(Arena(None, Isolation.NONE))
    yield service
    service.arena.database.close()


@pytest.fixture(params=["docker"])
def sandbox(request):
    """Where `submit` checks a bot. A test may give "process" as its parameter."""
    return request.param


@pytest.fixture
def submit(request, sandbox, tmp_path):
    """Writes the files, submits them to a small tournament, and waits for the check."""
    if sandbox == "docker":
        request.getfixturevalue("docker")
    service = LocalService(Arena(None, Isolation.DOCKER if sandbox == "docker" else Isolation.NONE))

    def submit(files, **limits):
        service.create_tournament(TournamentOptions(name="cup", games=2, limits=limits))
        bundle = pack(write_files(tmp_path / "otter", files), Limits())
        return service.wait_for_checks([service.submit("cup", Upload("otter"), bundle)])[0]

    submit.service = service
    yield submit
    service.arena.database.close()


@pytest.fixture
def on_either(database_url):
    """The same, once on each database."""
    service = LocalService(Arena(database_url, Isolation.NONE))
    yield service
    service.arena.database.close()
