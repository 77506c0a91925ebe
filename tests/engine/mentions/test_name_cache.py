"""A saved index is used only while it is the one that indexing would give."""

import pytest

from assistant.domains.library import DOMAIN
from assistant.engine.domain.catalogue import Entity
from assistant.engine.mentions.entities.name_cache import cached_index
from assistant.engine.mentions.entities.names import NameIndex
from assistant.engine.mentions.lexicon import Lexicon

LEXICON = Lexicon(DOMAIN.folders, {})
BOOKS = [
    Entity("book", f"BK-{1000 + n}", f"Atlas {n % 900}", (f"地图册{n}",), (f"978{n}",))
    for n in range(1000)
]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "names.json"


def contents(index):
    entries = [(each.thing, each.forms, each.cores) for each in index.entries]
    spelling = index.spell(LEXICON.tokenise("atlsa")[0])
    return entries, index.names, index.codes, index.prefixes, index.postings, spelling


def fresh(things, lexicon=LEXICON, codes_only=False):
    return contents(NameIndex(things, lexicon.tokenise, codes_only))


@pytest.mark.parametrize("codes_only", [False, True])
def test_a_saved_index_is_the_same_and_splits_no_name(path, codes_only):
    cached_index(BOOKS, LEXICON, codes_only, path)
    watched, split = Lexicon(DOMAIN.folders, {}), []
    watched.tokenise = lambda text: split.append(text) or LEXICON.tokenise(text)
    loaded = cached_index(BOOKS, watched, codes_only, path)
    assert split == []
    assert contents(loaded) == fresh(BOOKS, codes_only=codes_only)


def test_a_changed_name_is_indexed(path):
    cached_index(BOOKS, LEXICON, False, path)
    renamed = [Entity("book", "BK-1000", "Birds"), *BOOKS[1:]]
    assert contents(cached_index(renamed, LEXICON, False, path)) == fresh(renamed)


def test_a_changed_word_list_has_the_names_indexed_again(path, tmp_path):
    cached_index(BOOKS, LEXICON, False, path)
    (tmp_path / "words").mkdir()
    (tmp_path / "words" / "more.toml").write_text('spelling.number.7 = "atlas"')
    other = Lexicon([*DOMAIN.folders, tmp_path], {})
    assert contents(cached_index(BOOKS, other, False, path)) == fresh(BOOKS, other) != fresh(BOOKS)


@pytest.mark.parametrize("damage", [b"", b'{"cut', b"[]", b"\xff\x00"])
def test_a_damaged_file_is_replaced(path, damage):
    path.write_bytes(damage)
    assert contents(cached_index(BOOKS, LEXICON, False, path)) == fresh(BOOKS)
    assert path.read_bytes() != damage


def test_names_are_found_when_the_file_cannot_be_written(tmp_path):
    index = cached_index(BOOKS, LEXICON, False, tmp_path / "missing" / "names.json")
    assert contents(index) == fresh(BOOKS)
