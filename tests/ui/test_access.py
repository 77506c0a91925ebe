"""Who gets in, and what each handler lets them do. No browser is needed."""

import socket
from functools import partial

import gradio as gr
import pytest
from click.testing import CliRunner
from starlette.requests import Request
from starlette.testclient import TestClient

from assistant.cli import main
from ui.access import COOKIE, FAILURE_SECONDS, MOST_FAILURES, SESSION_SECONDS, Access, TooManyTries
from ui.briefs import Briefs
from ui.chat import Chat
from ui.data import Data
from ui.memory import Memory
from ui.page import build_app
from ui.widgets import panel

OVERDUE = "Which loans are overdue?"


def request_with(cookies):
    header = "; ".join(f"{name}={value}" for name, value in cookies.items()).encode()
    return Request({"type": "http", "headers": [(b"cookie", header)]})


def sent_by(cookies):
    return gr.Request(request_with(cookies), session_hash="tab")


def click(**data):
    return gr.EventData(None, data)


@pytest.fixture
def client(library):
    return TestClient(build_app(library.site), "http://localhost", follow_redirects=False)


@pytest.fixture
def chat(library):
    with gr.Blocks(analytics_enabled=False):
        return Chat(library.site, panel("sidebar"), Briefs())


def test_an_address_that_is_not_loopback_needs_logins():
    result = CliRunner().invoke(main, ["--domain", "library", "ui", "--host", "0.0.0.0"])
    assert (result.exit_code, "needs logins" in result.output) == (1, True)


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        result = CliRunner().invoke(main, ["--domain", "library", "ui", "--port", port])
    assert (result.exit_code, f"port {port}" in result.output) == (1, True)


def test_with_no_logins_only_loopback_is_open(library):
    assert Access(library.logins, loopback=True).login(request_with({})).manages
    assert Access(library.logins, loopback=False).login(request_with({})) is None


def test_other_sites_cannot_use_the_open_page(client):
    page = client.get("/")
    assert page.status_code == 200
    assert "default-src 'self'" in page.headers["content-security-policy"]
    assert client.get("/config").json()["analytics_enabled"] is False
    assert client.get("/config", headers={"host": "shop.example"}).status_code == 403
    assert client.get("/config", headers={"origin": "http://localhost:9"}).status_code == 403


def test_the_first_login_closes_the_page_and_staff_cannot_upload(library, client):
    _, staff = library.sign_up("staff")
    _, manager = library.sign_up("manager")
    assert client.get("/").headers["location"] == "/sign-in"
    assert client.get("/config").status_code == 401

    files = {"files": ("a.csv", b"a,b")}
    client.cookies = staff
    assert client.post("/gradio_api/upload", files=files).status_code == 403
    client.cookies = manager
    [stored] = client.post("/gradio_api/upload", files=files).json()
    client.cookies = staff
    assert client.get(f"/gradio_api/file={stored}").status_code == 404


def test_a_session_ends_with_signing_out_a_new_password_removal_or_time(library):
    now = [0.0]
    access = Access(library.logins, loopback=False, clock=lambda: now[0])
    endings = (
        access.sign_out,
        lambda _: now.__setitem__(0, SESSION_SECONDS + 1),
        lambda _: library.logins.add("front", "a password", "staff", replace=True),
        lambda _: library.logins.remove("front"),
    )
    library.logins.add("front", "a password", "staff")
    for end in endings:
        request = request_with({COOKIE: access.sign_in("front", "a password", "here")})
        assert access.login(request).name == "front"
        end(request)
        assert access.login(request) is None


def test_wrong_passwords_hold_up_only_their_own_name_and_address_and_only_for_a_while(library):
    now = [0.0]
    access = Access(library.logins, loopback=False, clock=lambda: now[0])
    library.logins.add("front", "a password", "staff")
    for _ in range(MOST_FAILURES):
        assert access.sign_in("front", "a guess", "there") is None
    with pytest.raises(TooManyTries):
        access.sign_in(" Front", "a password", "there")
    library.logins.add("back", "a password", "staff")
    assert access.sign_in("back", "a password", "there")
    assert access.sign_in("front", "a password", "here")
    now[0] = FAILURE_SECONDS
    assert access.sign_in("front", "a password", "there")


def test_nobody_reads_continues_confirms_or_deletes_anothers_thread(library, chat):
    (name, _), (_, other) = library.sign_up("manager"), library.sign_up("manager")
    runner, request = library.runner, sent_by(other)
    book = next(iter(runner.services.reader.catalogue.entities["book"].values())).name
    first, second, *_ = (
        b.name for b in runner.services.reader.catalogue.entities["branch"].values()
    )
    theirs = runner.run(f"Move 1 {book} from {first} to {second}", "t", runner.new_turn(name))
    assert theirs.proposal

    shown = [
        *chat.pick(click(value="t"), request),
        chat.show_all("t", request),
        *chat.clicked("t", click(value="Confirm", proposal=theirs.proposal), request),
        *chat.typed("yes", "t", theirs.proposal, request),
        *chat.erase("t", click(value="t"), request),
    ]
    assert theirs.message not in str([list(updates.values()) for updates in shown])
    assert [turn.message for turn in runner.transcript.read("t")] == [theirs.message]
    assert runner.state("t")["pending_action"]["id"] == theirs.proposal
    assert runner.services.storage.last_write() is None


def test_a_typed_yes_confirms_only_the_proposal_that_its_page_shows(library, chat):
    (name, request), runner = library.sign_up("manager"), library.runner
    things = runner.services.reader.catalogue.entities
    book = next(iter(things["book"].values())).name
    first, second, *_ = (branch.name for branch in things["branch"].values())
    old, new = (
        runner.run(f"Move {n} {book} from {first} to {second}", "tabs", runner.new_turn(name))
        for n in (1, 2)
    )
    for shown in (old.proposal, ""):
        *_, page = chat.typed("yes", "tabs", shown, sent_by(request))
        assert runner.services.storage.last_write() is None
        assert page[chat.shown] == new.proposal
    list(chat.typed("yes", "tabs", new.proposal, sent_by(request)))
    assert runner.services.storage.last_write() is not None


def test_handlers_check_the_login_themselves(library, chat):
    _, staff = library.sign_up("staff")
    with gr.Blocks(analytics_enabled=False):
        data = Data(library.site)
    with pytest.raises(gr.Error, match="signed out"):
        list(chat.typed(OVERDUE, "", "", sent_by({})))
    with_form = (partial(each, [], {}) for each in (data.choose, data.load, data.undo))
    for handler in (data.preview, data.discard, data.remove_document, *with_form):
        with pytest.raises(gr.Error, match="Only a manager"):
            list(handler({}, sent_by(staff)))


def test_memories_are_seen_and_erased_only_by_their_owner(library):
    (name, owner), (_, other) = library.sign_up("staff"), library.sign_up("manager")
    library.runner.run("Remember that the van comes on Friday", "t", library.runner.new_turn(name))
    with gr.Blocks(analytics_enabled=False):
        memory = Memory(library.site)
    assert "Friday" not in memory.erase(click(), sent_by(other))
    assert "Friday" in memory.show(sent_by(owner))
    assert "Friday" not in memory.erase(click(), sent_by(owner))


def test_a_conversation_and_its_download_survive_a_restart(library, chat, serve):
    *_, last = chat.typed(OVERDUE, "", "", sent_by({}))
    thread = last[chat.thread]
    [exchange] = library.runner.transcript.read(thread)
    restarted = serve(domain="library")
    client = TestClient(build_app(restarted.site), "http://localhost")
    lines = client.get("/download", params={"thread": thread}).text.splitlines()
    assert len(lines) - 1 == exchange.reply.tables[0].total_rows
    assert client.get("/download", params={"thread": thread, "table": 5}).status_code == 404


def test_a_message_that_is_too_long_goes_back_into_the_box(chat):
    message = "why " * 2000
    *_, last = chat.typed(message, "", "", sent_by({}))
    assert "shorter" in last[chat.log]
    assert last[chat.box]["value"] == message
