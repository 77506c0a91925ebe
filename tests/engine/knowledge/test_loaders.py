import zipfile

import docx
import pytest
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from assistant.engine.core.errors import AssistantError
from assistant.engine.knowledge.loaders import read_document

RULE = "A reader may renew a loan twice, unless another reader is waiting for the book."
TABLE = [["Kind", "Period"], ["Novels", "21 days"]]
EXPECTED = [(("Borrowing", "Renewals"), (RULE,)), (("Borrowing", "Periods"), (TABLE,))]
WRAPPED = RULE.replace("another ", "another\n")
FORMS = {
    "marked.md": f"# Borrowing\n## Renewals\n{WRAPPED}\n## Periods\n"
    "|Kind|Period|\n|:-|-:|\n|**Novels**|[21 days](loans.md)|",
    "underlined.md": f"---\ntitle: x\n---\nBorrowing\n===\n\nRenewals\n---\n{RULE}\n\n"
    "<!-- draft -->\nPeriods\n---\n\nKind | Period\n--- | ---\nNovels | 21 days",
    "plain.TXT": f"Borrowing\r\n\r\nRenewals\r\n{WRAPPED}\r\n\r\nPeriods\r\n"
    "Kind\tPeriod\r\nNovels\t21 days",
    "page.html": "<title>x</title><nav>Home</nav><script>x()</script><h1>Borrowing</h1>"
    f"<h2>Renewals</h2><p>{WRAPPED}</p><p hidden>Old</p><h2>Periods</h2><table>"
    "<tr><td>Kind<td>Period<tr><td><b>Novels</b><td>21&nbsp;days</table>",
}


def read(path):
    return [(section.headings, section.blocks) for section in read_document(path)]


def write_pdf(path, pages, password=None):
    """Each page is its pieces of text, as (x, y, text)."""
    writer = PdfWriter()
    names = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"}
    font = DictionaryObject({NameObject(key): NameObject(name) for key, name in names.items()})
    for pieces in pages:
        page = writer.add_blank_page(600, 800)
        page["/Resources"][NameObject("/Font")] = DictionaryObject({NameObject("/F"): font})
        stream = DecodedStreamObject()
        drawn = (f"BT /F 10 Tf {x} {y} Td ({text}) Tj ET\n" for x, y, text in pieces)
        stream.set_data("".join(drawn).encode())
        page.replace_contents(stream)
    if password:
        writer.encrypt(password)
    writer.write(path)


@pytest.mark.parametrize("name", FORMS)
def test_every_form_of_text_gives_the_same_sections(tmp_path, name):
    (tmp_path / name).write_bytes(FORMS[name].encode())
    assert read(tmp_path / name) == EXPECTED


def test_a_word_file_keeps_its_headings_and_tables(tmp_path):
    document = docx.Document()
    document.add_heading("Borrowing", 0)
    document.add_heading("Renewals", 1)
    document.add_paragraph(RULE)
    document.add_heading("Periods", 1)
    for row, texts in zip(document.add_table(2, 2).rows, TABLE, strict=True):
        row.cells[0].text, row.cells[1].text = texts
    document.save(tmp_path / "loans.docx")
    assert read(tmp_path / "loans.docx") == EXPECTED


def test_a_pdf_is_cited_by_heading_and_page_and_a_page_with_no_text_is_named(tmp_path, caplog):
    start, rest = WRAPPED.split("\n")
    first = [(50, 760, "Borrowing"), (50, 730, "Renewals"), (50, 700, start), (50, 688, rest)]
    cells = [(50 + 150 * x, 700 - 20 * y, TABLE[y][x]) for y in (0, 1) for x in (0, 1)]
    second = [(50, 730, "Periods"), *cells]
    pages = [[*page, (250, 30, f"Manual, page {n}")] for n, page in ((1, first), (2, second))]
    write_pdf(path := tmp_path / "loans.pdf", [*pages, []])
    assert "no text" not in caplog.text
    assert read(path) == EXPECTED
    assert "no text on p. 3" in caplog.text
    assert [each.label for each in read_document(path)] == ["Renewals, p. 1", "Periods, p. 2"]


SIDE_BY_SIDE = {
    ("Books left", "outside"): (
        "A book that is left in the drop box after closing time counts as",
        "returned on the next day that the library is open to the public in",
        "Hill Street.",
    ),
    ("Lost cards",): ("A new card costs 2 dollars.",),
    ("Rooms for", "study groups"): (
        "A group may book a room for two hours on any day of the week.",
        "The key is kept at the front desk, and is signed for.",
    ),
}


@pytest.mark.parametrize(
    ("margin", "column", "raised", "leading"),
    [(40, 170, 0, 12), (450, 40, 0, 12), (40, 170, 3, 12), (40, 170, 0, 22)],
    ids=["left", "right", "off the baseline", "double spaced"],
)
def test_a_heading_in_a_pdfs_margin_stays_out_of_the_sentences(
    tmp_path, margin, column, raised, leading
):
    pieces = [(40, 760, "Desk rules")]
    for top, (heading, lines) in zip((700, 600, 500), SIDE_BY_SIDE.items(), strict=True):
        pieces += [(margin, top + raised - leading * n, text) for n, text in enumerate(heading)]
        pieces += [(column, top - leading * n, text) for n, text in enumerate(lines)]
    write_pdf(path := tmp_path / "desk.pdf", [pieces])
    assert [(headings[-1], " ".join(blocks)) for headings, blocks in read(path)] == [
        (" ".join(heading), " ".join(lines)) for heading, lines in SIDE_BY_SIDE.items()
    ]


def test_a_pdfs_table_with_long_cells_is_still_a_table(tmp_path):
    table = [
        ["Kind", "Rule"],
        ["Novels", "Lent for three weeks and renewed at most twice"],
        ["Atlases", "Lent for four days and only to adult members"],
        ["Maps", "2 days in the reading room on the second floor"],
    ]
    cells = [(50 + 120 * x, 700 - 12 * y, table[y][x]) for y in range(4) for x in (0, 1)]
    write_pdf(path := tmp_path / "loans.pdf", [cells])
    assert read(path) == [((), (table,))]


@pytest.mark.parametrize(
    ("text", "count", "reason"),
    [("a", 50_001, "over 50,000 paragraphs"), ("a" * 1000, 2001, "over 2,000,000 characters")],
    ids=["paragraphs", "characters"],
)
def test_a_word_file_past_a_limit_is_refused_before_it_is_read(tmp_path, text, count, reason):
    """The file stops short and has no other parts, so reading it would find it broken."""
    with zipfile.ZipFile(path := tmp_path / "long.docx", "w") as archive:
        paragraphs = f"<p><r><t>{text}</t></r></p>" * 2 * count
        archive.writestr("word/document.xml", f'<document xmlns="word"><body>{paragraphs}')
    with pytest.raises(AssistantError, match=reason):
        read_document(path)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *(
            ("图书逾期每天收取 3 角滞纳金。", each)
            for each in ("utf-8-sig", "utf-16", "utf-32", "gbk")
        ),
        ("圖書逾期每天收取三角，兒童不需要付費。", "big5"),
        ("The café’s fee is £3 – pay at the desk.", "cp1252"),
        ("The fee is 3 dollars a day.", "utf-16-le"),
    ],
)
def test_text_is_read_in_any_usual_encoding(tmp_path, text, encoding):
    (tmp_path / "a.txt").write_bytes(text.encode(encoding))
    assert read(tmp_path / "a.txt") == [((), (text,))]


def test_damaged_text_is_refused(tmp_path):
    text = "图书逾期每天收取三角滞纳金，儿童和七十岁以上的读者免收。"
    (tmp_path / "a.txt").write_bytes(text.encode() + b"\0\xe4")
    with pytest.raises(AssistantError, match="Save it as UTF-8"):
        read_document(tmp_path / "a.txt")


@pytest.mark.parametrize("text", ["Size A*1*B, part_no_7.", "Keep <5 kg, R&D &copy only."])
def test_text_that_only_looks_like_markup_is_kept(tmp_path, text):
    (tmp_path / "a.md").write_text(text)
    assert read(tmp_path / "a.md") == [((), (text,))]


@pytest.mark.parametrize(
    ("name", "write", "reason"),
    [
        ("a.pdf", lambda path: write_pdf(path, [[]]), "scanned"),
        ("a.pdf", lambda path: write_pdf(path, [[(9, 9, RULE)]], "secret"), "encrypted"),
        ("a.pdf", lambda path: path.write_bytes(b"%PDF-1.4 cut short"), "broken"),
        ("a.docx", lambda path: path.write_bytes(b"PK\x03\x04"), "broken"),
        ("a.docx", lambda path: path.write_bytes(b"\xd0\xcf\x11\xe0"), "encrypted"),
        ("a.txt", lambda path: path.write_bytes(bytes(range(256))), "not a text file"),
        ("a.md", lambda path: path.write_text(" \n"), "no text"),
        ("a.md", lambda path: path.write_text("word " * 400_001), "over 2,000,000 characters"),
        ("a.md", lambda path: None, "cannot be opened"),
        ("a.doc", lambda path: path.touch(), "only .md"),
    ],
)
def test_a_file_that_gives_no_text_says_why(tmp_path, name, write, reason):
    write(tmp_path / name)
    with pytest.raises(AssistantError, match=reason):
        read_document(tmp_path / name)
