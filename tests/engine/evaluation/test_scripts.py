"""Loading scripts."""

import pytest

from assistant.engine.core.errors import DeclarationError
from assistant.engine.evaluation.scripts import load_scripts

CHAT = '[[chat]]\nname = "a"\n[[chat.turn]]\nsay = "几本"\n'


def test_a_script_knows_whether_it_needs_a_fault(tmp_path):
    (tmp_path / "1.toml").write_text(CHAT, encoding="utf-8")
    faulty = CHAT.replace('"a"', '"b"').replace("几本", "Hi") + 'fault = { kind = "busy" }'
    (tmp_path / "2.toml").write_text(faulty)
    found = [(each.name, each.needs_fault) for each in load_scripts(tmp_path)]
    assert found == [("a", False), ("b", True)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CHAT + "figrue = 5", r"cases.toml, at chat.1.turn.1.figrue"),
        (CHAT + 'status = "fine"', "chat.1.turn.1.status"),
        (CHAT + CHAT, "2 scripts .* are named 'a'"),
        ("[[chat", "Cannot read .*cases.toml"),
    ],
)
def test_a_mistake_is_named_with_its_place(tmp_path, content, message):
    (tmp_path / "cases.toml").write_text(content, encoding="utf-8")
    with pytest.raises(DeclarationError, match=message):
        load_scripts(tmp_path)
