from contextlib import closing

import pytest
from click.testing import CliRunner

from assistant.bootstrap import load_domain, open_own_storage
from assistant.cli import main
from assistant.engine.core.errors import AssistantError
from assistant.engine.storage.logins import Logins


@pytest.fixture
def own(settings):
    with closing(open_own_storage(settings, load_domain(settings))) as storage:
        yield storage


@pytest.fixture
def logins(own):
    return Logins(own.state)


def users(*arguments, typed=None):
    return CliRunner().invoke(main, ["--domain", "library", "users", *arguments], input=typed)


def test_only_a_logins_own_password_opens_it(logins):
    logins.add("front", "first secret", "staff")
    logins.add("office", "second secret", "manager")
    assert logins.check("Office ", "second secret").name == "office"
    assert logins.check("office", "first secret") is None
    assert logins.check("nobody", "") is None


def test_passwords_are_stored_only_as_salted_hashes(logins, own):
    first, second = (logins.add(name, "same secret", "staff") for name in ("a", "b"))
    assert first.password_hash != second.password_hash
    assert not any(b"same secret" in path.read_bytes() for path in own.folder.glob("*.db*"))


def test_a_password_is_the_same_from_a_full_width_keyboard(logins):
    logins.add("店长", "口令abc12345", "manager")
    assert logins.check("店长", "口令ａｂｃ１２３４５").manages


@pytest.mark.parametrize(
    ("name", "password", "cause"),
    [
        (" ", "long enough", "printable"),
        ("a\nb", "long enough", "printable"),
        ("new", "short", "8 characters"),
        ("FRONT", "long enough", "already a login named front"),
    ],
)
def test_a_bad_login_is_refused_with_its_cause(logins, name, password, cause):
    kept = logins.add("front", "first secret", "staff")
    with pytest.raises(AssistantError, match=cause):
        logins.add(name, password, "manager")
    assert logins.all() == [kept]


def test_the_command_keeps_logins_in_the_users_own_store_without_ending_the_demo(logins, own):
    users("add", "office", "--role", "manager", typed="first secret\nfirst secret\n")
    users("add", "front", "--password-stdin", typed="second secret\n")
    assert users("list").output == "front\tstaff\noffice\tmanager\n"
    assert own.is_empty()
    users("remove", "front")
    assert [login.name for login in logins.all()] == ["office"]
    assert "no login named front" in users("remove", "front").output


def test_a_password_changes_only_with_replace_and_the_role_stays(logins):
    logins.add("office", "first secret", "manager")
    assert users("add", "office", "--password-stdin", typed="second secret").exit_code == 1
    users("add", "office", "--replace", "--password-stdin", typed="second secret")
    assert logins.check("office", "second secret").role == "manager"
    assert logins.check("office", "first secret") is None


def test_removing_the_last_login_says_that_the_page_is_open(logins):
    for name in ("front", "back"):
        logins.add(name, "first secret", "staff")
    assert "open again" not in users("remove", "front").output
    assert "open again" in users("remove", "back").output


def test_the_first_manager_takes_over_the_owners_conversations(runner):
    runner.run("Remember that the van comes on Friday", "t", runner.new_turn())
    for name, role in (("front", "staff"), ("office", "manager"), ("deputy", "manager")):
        users("add", name, "--role", role, "--password-stdin", typed="first secret\n")
    assert [turn.user for turn in runner.transcript.read("t")] == ["office"]
    assert [turn.thread for turn, _ in runner.transcript.threads("office")] == ["t"]
    counts = [len(runner.memories.list(name)) for name in ("local", "front", "office", "deputy")]
    assert counts == [1, 0, 1, 0]
