import re
import shutil
import threading
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
import uvicorn
from playwright.sync_api import sync_playwright

from referee.contest.core.arena import Arena
from referee.contest.core.lookup import find_tournament
from referee.play.match.deals import make_seed
from referee.play.sandbox.providers import Isolation
from referee.service.local import LocalService
from referee.web.app import create_app
from referee.web.mailer import Mailer
from referee.web.openid import University
from referee.web.site import Site
from scripts.scratch_postgres import free_port
from tests.support.command import wait_until
from tests.support.games import InProcess, create, enter, play_waiting
from tests.support.sign_in import PROVIDER_PROGRAM, MailServer, Provider
from tests.support.site import Visitor

MARKUP = "<img src=x onerror=alert(1)>\"'&amp;"
LOG = "</pre></script><script>alert(2)</script>"


class Printing(InProcess):
    def amend(self, result):
        result.log = LOG


@pytest.fixture(scope="session")
def app():
    return create_app(None)


@pytest.fixture
def public_url():
    return None


@pytest.fixture
def site(app, local, public_url):
    """A real server with no background work. `ada` owns `ace`, and `bob` a name full of markup."""
    create(local, "spare")
    # The same games in every run. Choosing the seed at creation would make it a practice one.
    with local.arena.database.write() as session:
        find_tournament(session, "cup").seed = make_seed("site")
    tokens = {name: local.add_user(name, name == "boss").token for name in ("ada", "bob", "boss")}
    for name, bot in (("ada", "ace"), ("bob", MARKUP)):
        enter(local, bot, owner_id=local.for_token(tokens[name]).caller.user_id)
    play_waiting(local, player=lambda name: Printing())

    port, arena = free_port(), Arena(None, Isolation.NONE)
    app.state.site = Site(LocalService(arena), 3, public_url=public_url)
    config = uvicorn.Config(app, port=port, log_level="warning")
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run)
    thread.start()
    wait_until(lambda: server.started)
    url = f"http://127.0.0.1:{port}"
    with ExitStack() as visitors:

        def visitor(who=None, **options):
            """`who` is a user's name or a token."""
            return visitors.enter_context(Visitor(url, tokens.get(who, who), **options))

        yield SimpleNamespace(
            state=app.state.site,
            url=url,
            port=port,
            tokens=tokens,
            markup=MARKUP,
            log=LOG,
            visitor=visitor,
        )
    server.should_exit = True
    thread.join()
    arena.database.close()


@pytest.fixture
def mail_server():
    with MailServer() as server:
        yield server


@pytest.fixture
def mail(site, local, mail_server):
    """The site's mail server. Ada is ada@example.edu."""
    local.edit_user("ada", email="Ada@Example.edu")
    site.state.mailer = Mailer(*mail_server.env.values(), site.url)
    return mail_server


@pytest.fixture(scope="session")
def provider():
    if not PROVIDER_PROGRAM.exists():
        pytest.skip("The OpenID provider is not installed. `make test` installs it.")
    with Provider() as running:
        yield running


@pytest.fixture
def university(site, provider):
    site.state.university = University(*provider.env.values())
    return provider


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("google-chrome") or shutil.which("chromium")):
        pytest.skip("Chromium is not installed.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        yield browser
        browser.close()


@pytest.fixture
def open_page(browser):
    """Fails the test on a script's error, a dialog, or a request to another host."""
    trouble = []

    def open_page(url, provider=None, **options):
        page = pages.enter_context(browser.new_page(base_url=url, **options))
        own, refusal = (url, "file:", "data:"), re.compile(r"status of 4\d\d")
        if provider:
            # Its page asks another host for a style sheet, which is answered here.
            page.route(re.compile("^https:"), lambda route: route.fulfill(content_type="text/css"))
            own = (*own, provider.url, "https://cdn.")

        def on_console(said):
            is_own_refusal = "/static/" not in said.location["url"] and refusal.search(said.text)
            if said.type == "error" and not is_own_refusal:
                trouble.append(said.text)

        page.on("console", on_console)
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda sent: sent.url.startswith(own) or trouble.append(sent.url))
        return page

    with ExitStack() as pages:
        yield open_page
    assert trouble == []


@pytest.fixture
def page(site, open_page):
    return open_page(site.url)


@pytest.fixture
def log_in(page, site):
    def log_in(name):
        site.visitor(name).log_in_browser(page)

    return log_in
