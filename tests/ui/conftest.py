"""Serves the real page in this process, and drives it with the system's Chromium."""

import os
import shutil
import socket
import threading
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass

import pytest
import uvicorn

from assistant.bootstrap import load_domain, open_own_storage
from assistant.engine.storage.logins import Logins
from assistant.hosting import Host
from assistant.settings import load_settings
from ui.access import COOKIE, Access
from ui.page import build_app
from ui.server import gradio_environment
from ui.site import Site, for_page

PASSWORD = "a test password"
WAIT_MS = 30_000


@dataclass
class Served:
    site: Site
    logins: Logins
    url: str = ""

    @property
    def runner(self):
        return self.site.host.runner()

    def sign_up(self, role):
        """A new user, so that tests which share a server share nothing else. Gives a cookie."""
        name = f"{role}{len(self.logins.all())}"
        self.logins.add(name, PASSWORD, role)
        return name, {COOKIE: self.site.access.sign_in(name, PASSWORD, name)}


@contextmanager
def opened(settings):
    domain = for_page(load_domain(settings))
    with (
        closing(open_own_storage(settings, domain)) as own,
        closing(Host(settings, domain=domain)) as host,
    ):
        logins = Logins(own.state)
        yield Served(Site(host, domain, own, Access(logins, loopback=True)), logins)


@contextmanager
def listening(settings):
    with opened(settings) as served, socket.create_server(("127.0.0.1", 0)) as listener:
        app = build_app(served.site)
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=1))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        served.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        try:
            yield served
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="session", autouse=True)
def _gradio_as_it_is_served(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in gradio_environment(str(tmp_path_factory.mktemp("uploads"))).items():
            patch.setenv(name, value)
        yield


@pytest.fixture
def library(settings):
    """The library's site, with no server and no logins."""
    with opened(settings) as served:
        yield served


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """The retail demo, which the tests of a module share."""
    with listening(load_settings({"home": tmp_path_factory.mktemp("shop")})) as served:
        yield served


@pytest.fixture
def serve():
    """Starts a server of the test's own, for one that ends the demo or changes the domain."""
    with ExitStack() as stack:
        yield lambda **flags: stack.enter_context(listening(load_settings(flags)))


@pytest.fixture(scope="module")
def browser():
    # CI sets this, so that a missing browser cannot pass unseen.
    give_up = pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip
    try:
        from playwright.sync_api import expect, sync_playwright
    except ImportError:
        give_up("The browser tests need Playwright, which is in the `dev` extra.")
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        give_up("The browser tests need Chromium on the PATH, or its path in CHROMIUM.")
    expect.set_options(timeout=WAIT_MS)
    with (
        sync_playwright() as playwright,
        closing(playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])) as it,
    ):
        yield it


class Visitor:
    """One person at one browser."""

    def __init__(self, page, name):
        from playwright.sync_api import expect

        self.page, self.name, self._expect = page, name, expect
        self.turns = page.locator("#log article")
        self.box = page.locator("#box textarea")

    def sees(self, selector):
        return self._expect(self.page.locator(selector))

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def tab(self, name):
        self.page.get_by_role("tab", name=name).click()

    def send(self, message):
        self.box.fill(message)
        self.box.press("Enter")

    def ask(self, message):
        return self.answer_to(lambda: self.send(message))

    def answer_to(self, act):
        before = self.turns.count()
        act()
        self._expect(self.turns).to_have_count(before + 1)
        return self.turns.last.locator(".lead, blockquote").first.inner_text()


@pytest.fixture
def visit(browser):
    """Opens the page. Afterwards, no script has failed and nothing was asked of another host."""
    faults = []

    def open_page(served, role="manager", **options):
        context = browser.new_context(base_url=served.url, **options)
        context.set_default_timeout(WAIT_MS)
        name, cookies = served.sign_up(role) if role else ("local", {})
        context.add_cookies(
            [{"name": k, "value": v, "url": served.url} for k, v in cookies.items()]
        )
        context.on("request", lambda r: r.url.startswith(served.url) or faults.append(r.url))
        context.on("weberror", lambda error: faults.append(error.error))
        page = context.new_page()
        page.goto("/")
        page.wait_for_selector(".opening, form[action='/sign-in']")
        return Visitor(page, name)

    yield open_page
    for context in browser.contexts:
        context.close()
    assert faults == []
