import threading

import pytest

from assistant.engine.core.deadline import Deadline
from assistant.engine.core.errors import AssistantError, DeadlineExceeded
from assistant.engine.knowledge.embeddings import ModelUnavailable

LATE = "what's the penalty when a book is late?"


def quoted(base, question, context=""):
    return base.answer(question, Deadline(30), context).quoted


def test_an_answer_is_a_quotation_with_its_document_and_section(base):
    [passage] = quoted(base, LATE)
    assert (passage.document, passage.section) == ("loans.md", "Late books")
    assert passage.text == (
        "The penalty for an overdue book is 30 cents a day. It is waived for children."
    )


def test_a_table_is_quoted_with_its_header(base):
    passage = quoted(base, "how long is the loan period for atlases")[0]
    assert passage.text == "Kind | Period\nNovels | 21 days\nAtlases | 4 days"


@pytest.mark.parametrize(
    ("question", "section"),
    [("how often are the extinguishers inspected", "消防"), ("图书逾期罚款多少", "Late books")],
)
def test_a_question_finds_a_document_in_the_other_language(base, question, section):
    assert quoted(base, question)[0].section == section


@pytest.mark.parametrize(
    "question", ["how much overtime can children do", "停车怎么收费", "what is it?", "", "%%% \0"]
)
def test_what_the_documents_do_not_cover_is_not_quoted(base, question):
    assert quoted(base, question) == []


def test_a_follow_up_takes_the_rest_of_its_question_from_the_last_one(base):
    passage = quoted(base, "and atlases?", "how long can I borrow novels")[0]
    assert "Atlases | 4 days" in passage.text


def test_a_whole_question_ignores_the_last_one(base):
    question = "how soon must a lost key be reported to the supervisor"
    assert quoted(base, question, LATE) == quoted(base, question)


def test_no_documents_give_no_passages(open_base, letters):
    assert open_base(letters()).answer(LATE, Deadline(30)).retrieved == []


def test_quotations_and_passages_keep_to_their_sizes(open_base, tmp_path):
    filler = "The reading room has a long oak table by the north window. " * 7
    sections = (f"## Room {n}\n\n{filler}A locker key costs {n} dollars.\n" for n in range(9))
    (tmp_path / "rooms.md").write_text("\n".join(sections))
    base = open_base()
    base.add([tmp_path / "rooms.md"])
    answer = base.answer("how much is the locker key in room 7", Deadline(30))
    assert "costs 7 dollars" in answer.quoted[0].text
    assert sum(len(passage.text) for passage in answer.quoted) <= 600
    assert [len(passage.text) <= 500 for passage in answer.retrieved] == [True] * 5


def test_a_changed_file_replaces_its_document_for_a_reader_that_is_already_open(
    base, open_base, folder
):
    assert "30 cents" in quoted(base, LATE)[0].text
    path = folder / "loans.md"
    path.write_text(path.read_text().replace("30 cents", "55 cents"))
    assert [each.status for each in open_base().add([folder])] == ["replaced", "unchanged"]
    assert "55 cents" in quoted(base, LATE)[0].text


def test_removing_a_document_removes_its_answers(base):
    assert quoted(base, LATE)
    base.remove("loans.md")
    assert [each.name for each in base.documents()] == ["馆舍.md"]
    assert quoted(base, LATE) == []
    with pytest.raises(AssistantError, match="no document named loans"):
        base.remove("loans.md")


def test_a_broken_file_keeps_its_old_text_and_the_others_load(base, folder):
    (folder / "loans.md").write_text("")
    (folder / "new.txt").write_text("Dogs wait outside.")
    (folder / "logo.png").write_bytes(b"\x89PNG")
    (folder / "~$new.docx").write_bytes(b"lock")
    assert {each.name: each.status for each in base.add([folder])} == {
        "loans.md": "failed",
        "logo.png": "skipped",
        "new.txt": "added",
        "馆舍.md": "unchanged",
    }
    assert "30 cents" in quoted(base, LATE)[0].text


def test_two_files_of_one_name_do_not_overwrite_each_other(open_base, folder):
    (folder / "old").mkdir()
    (folder / "old" / "loans.md").write_text("Nothing may be borrowed.")
    first, second, _ = open_base().add([folder])
    assert (first.status, second.status) == ("added", "failed")
    assert "same name" in second.reason


def test_the_reranker_reads_the_question_in_the_passages_own_words(open_base, base):
    read = []
    reranked = open_base(reranker=lambda question, passage: read.append(question) or 0.0)
    reranked.answer("逾期 penalty", Deadline(30))
    assert read[0].split() == ["overdue", "penalty"]


def test_search_goes_on_without_a_reranker_that_cannot_be_loaded(open_base, base):
    def missing(question, passage):
        raise ModelUnavailable

    assert quoted(open_base(reranker=missing), LATE) == quoted(base, LATE)


def test_search_goes_on_without_models_that_are_still_downloading(open_base, base, letters):
    downloaded = threading.Event()

    class Slow(letters):
        def embed_query(self, text):
            downloaded.wait()
            raise ModelUnavailable

    slow = open_base(Slow(), reranker=lambda question, passage: downloaded.wait())
    try:
        assert slow.answer(LATE, Deadline(2)).quoted == quoted(base, LATE)
    finally:
        downloaded.set()


def test_adding_documents_uses_no_model(open_base, folder, letters):
    base = open_base(embeddings := letters())
    base.add([folder])
    assert embeddings.indexed == []
    base.prepare()
    assert any("overdue book" in text for text in embeddings.indexed)


def test_a_stopped_turn_stops_the_search(open_base, base):
    deadline, read = Deadline(30), []

    def reranker(question, passage):
        read.append(passage)
        deadline.stop()
        return 0.0

    with pytest.raises(DeadlineExceeded):
        open_base(reranker=reranker).answer("book loan key fire", deadline)
    assert len(read) == 1
