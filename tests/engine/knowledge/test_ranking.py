import pytest

from assistant.engine.core.deadline import Deadline

LATE = "what's the penalty when a book is late?"
DESK = """\
# Borrowing

## Without a card

A reader without a card may borrow one book on showing a passport.

## Cards

A reader shows the card to borrow a book. Cards are made of plastic.

## Renewals

A loan of a book can be renewed twice.
"""
EXAMS = """\
# Exam week

## Book renewals

In exam week a reader can renew a book loan once.
"""
LATE_IN_CHINESE = "# 借阅\n\n## 逾期图书\n\n图书逾期的罚款为每天 30 分。儿童免除。\n"


@pytest.fixture
def ask(open_base, folder):
    """Adds documents to the usual two, and gives what is quoted as (document, section)."""

    def ask(question, documents, **models):
        for name, text in documents.items():
            (folder / name).write_text(text, encoding="utf-8")
        (base := open_base(**models)).add([folder])
        return [
            (each.document, each.section) for each in base.answer(question, Deadline(30)).quoted
        ]

    return ask


@pytest.mark.parametrize(
    "change",
    [
        lambda text, n: text,
        lambda text, n: text.replace("# Borrowing", f"# Branch {n}"),
        lambda text, n: f"{text} The desk's extension is {100 + n}.",
    ],
    ids=["exact", "retitled", "with a sentence added"],
)
def test_copies_of_a_document_give_one_quotation(ask, folder, letters, change):
    text = (folder / "loans.md").read_text(encoding="utf-8")
    copies = {f"loans ({n}).md": change(text, n) for n in range(30)}
    assert ask(LATE, copies, embeddings=letters()) == [("loans.md", "Late books")]


def test_two_versions_that_disagree_are_both_quoted(ask, folder):
    older = (folder / "loans.md").read_text(encoding="utf-8").replace("30 cents", "20 cents")
    assert dict(ask(LATE, {"older.md": older})).keys() == {"loans.md", "older.md"}


@pytest.mark.parametrize(
    ("question", "document"), [(LATE, "loans.md"), ("图书逾期罚款多少", "借阅.md")]
)
def test_of_two_translations_only_the_one_in_the_questions_language_is_quoted(
    ask, question, document
):
    assert [name for name, _ in ask(question, {"借阅.md": LATE_IN_CHINESE})] == [document]


@pytest.mark.parametrize(
    ("question", "quoted"),
    [
        ("can a reader renew a book loan?", ("desk.md", "Renewals")),
        ("can a reader renew a loan in exam week?", ("exams.md", "Book renewals")),
    ],
)
def test_a_special_case_is_quoted_only_when_it_is_asked_about(ask, question, quoted):
    assert ask(question, {"desk.md": DESK, "exams.md": EXAMS}) == [quoted]


@pytest.mark.parametrize(
    "question",
    [
        "the reader has no card, can he borrow a book?",
        "she lost her card, can she borrow a book?",
        "can a reader who hasn't got a card borrow a book?",
    ],
)
def test_a_question_about_something_lacking_finds_the_rule_for_its_lack(ask, question):
    assert ask(question, {"desk.md": DESK}) == [("desk.md", "Without a card")]


def test_a_follow_up_about_something_lacking_leaves_the_rule_that_it_follows(open_base, folder):
    (folder / "desk.md").write_text(DESK, encoding="utf-8")
    (base := open_base()).add([folder])
    before = "what's the penalty for an overdue book a day, and are children exempt?"
    answer = base.answer("and without a card?", Deadline(30), before)
    assert [each.section for each in answer.quoted] == ["Without a card"]
