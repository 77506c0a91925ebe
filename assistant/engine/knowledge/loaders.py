"""Reads Markdown, text, HTML, PDF and Word files into sections."""

import logging
import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path

from assistant.engine.core.errors import AssistantError
from assistant.engine.core.text import find_encoding
from assistant.engine.knowledge.margins import lift_side_headings, without_running_heads
from assistant.engine.knowledge.outline import Section, outline, printable

MOST_MEGABYTES = 50
MOST_CHARACTERS = 2_000_000
MOST_PARAGRAPHS = 50_000
MOST_MEGABYTES_UNZIPPED = 200
UNKNOWN_KIND = "only .md, .txt, .html, .pdf and .docx files are read."

_log = logging.getLogger(__name__)
_TOO_LONG = f"it has over {MOST_CHARACTERS:,} characters. Split it."
# Word keeps both a document with a password and an old .doc in this container.
_OLE_CONTAINER = b"\xd0\xcf\x11\xe0"
# Ligatures, and the radicals that PDF fonts put in place of Chinese characters.
_GLYPH_FORMS = re.compile(r"[\ufb00-\ufb06\u2e80-\u2fdf]")
_TWO_COLUMNS_OF_PROSE = re.compile(r"^\s*(?:\S+ ){4,}\S+ {3,}[a-z]\S*(?: \S+){4,}\s*$", re.M)


def read_document(path: Path) -> list[Section]:
    """Raises AssistantError with the reason when the file gives no text."""
    kind = path.suffix.lower()
    if kind not in READERS:
        raise AssistantError(UNKNOWN_KIND)
    try:
        if path.stat().st_size > MOST_MEGABYTES * 2**20:
            raise AssistantError(f"it is over {MOST_MEGABYTES} MB. Split it into smaller files.")
        pages = READERS[kind](path)
    except AssistantError:
        raise
    except OSError as error:
        raise AssistantError(f"it cannot be opened: {error.strerror or error}.") from error
    except Exception as error:  # Parsers raise all kinds of error on a damaged file.
        raise AssistantError(f"it is broken, or is not a {kind} file ({error}).") from error
    if sum(map(len, pages)) > MOST_CHARACTERS:
        raise AssistantError(_TOO_LONG)
    if sections := outline(pages, numbered=kind == ".pdf"):
        return sections
    if kind == ".pdf":
        raise AssistantError("it has no text, so it is probably scanned. Run OCR on it first.")
    raise AssistantError("it has no text.")


def _read_text(path: Path) -> list[str]:
    raw = path.read_bytes()
    if not (encoding := find_encoding(raw, "big5")):
        raise AssistantError("it is not a text file, or its encoding is unknown. Save it as UTF-8.")
    text = raw.decode(encoding)
    if len(re.findall(r"[\x00-\x08\x0e-\x19]", text)) > len(text) / 100:
        raise AssistantError("it is not a text file.")
    return [unicodedata.normalize("NFC", text)]


def _read_html(path: Path) -> list[str]:
    # LangChain's HTML and Word loaders drop the headings and tables that citations need.
    from bs4 import BeautifulSoup
    from markdownify import MarkdownConverter

    page = BeautifulSoup(_read_text(path)[0], "lxml")
    for unseen in page.select("head, script, style, nav, template, noscript, [hidden]"):
        unseen.decompose()
    converter = MarkdownConverter(
        heading_style="atx",
        table_infer_header=True,
        escape_asterisks=False,
        escape_underscores=False,
        strip=["a", "img"],
    )
    return [converter.convert_soup(page)]


def _read_pdf(path: Path) -> list[str]:
    from langchain_community.document_loaders.pdf import PyPDFLoader
    from pypdf.errors import DependencyError, FileNotDecryptedError

    # pypdf logs each flaw that it works round, and the user can mend none of them.
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    try:
        flowing = PyPDFLoader(path).load()
        laid_out = PyPDFLoader(path, extraction_mode="layout").load()
    except (FileNotDecryptedError, DependencyError) as error:
        raise AssistantError("it is encrypted. Save a copy with no password.") from error
    pages = []
    for plain, layout in zip(flowing, laid_out, strict=True):
        # The layout keeps a table's columns apart, but interleaves a page's columns of prose.
        text = layout.page_content
        if not text.strip() or len(_TWO_COLUMNS_OF_PROSE.findall(text)) > 2:
            text = plain.page_content
        else:
            text = lift_side_headings(text)
        pages.append(_GLYPH_FORMS.sub(lambda form: unicodedata.normalize("NFKC", form[0]), text))
    blank = [str(number) for number, page in enumerate(pages, start=1) if not page.strip()]
    if 0 < len(blank) < len(pages):
        name = printable(path.name)
        _log.warning("%s has no text on p. %s. A scan needs OCR.", name, ", ".join(blank))
    return without_running_heads(pages)


def _read_word(path: Path) -> list[str]:
    from docx import Document
    from docx.table import Table

    with path.open("rb") as file:
        if file.read(4) == _OLE_CONTAINER:
            raise AssistantError("it is encrypted, or an old .doc. Save a .docx with no password.")
        _check_word_size(path)
        body = Document(file)
    # Paragraph.style searches all the styles each time.
    styles = {style.style_id: style.name for style in body.styles}

    def markdown() -> Iterator[str]:
        for part in body.iter_inner_content():
            if isinstance(part, Table):
                rows = ([" ".join(cell.text.split()) for cell in row.cells] for row in part.rows)
                yield "\n".join("|".join(cell.replace("|", r"\|") for cell in row) for row in rows)
                continue
            # Paragraph.text leaves out tracked insertions and the text of fields.
            runs = part._p.xpath(".//w:r[not(ancestor::w:moveFrom or ancestor::w:txbxContent)]")
            text = "".join(run.text for run in runs).strip()
            style = styles.get(part._p.style) or ""
            if text and (heading := re.fullmatch(r"Title|Heading (\d)", style)):
                yield f"{'#' * min(int(heading[1] or 0) + 1, 6)} {text}"
            elif text and (style.startswith("List") or part._p.xpath("./w:pPr/w:numPr")):
                yield f"- {text}"
            else:
                yield text

    return ["\n\n".join(markdown())]


def _check_word_size(path: Path) -> None:
    """Counts as it unzips, and stops at a limit, before the whole file is built in memory."""
    from lxml.etree import iterparse  # type: ignore[import-untyped]

    with zipfile.ZipFile(path) as archive:
        if sum(each.file_size for each in archive.infolist()) > MOST_MEGABYTES_UNZIPPED * 2**20:
            raise AssistantError(f"it is over {MOST_MEGABYTES_UNZIPPED} MB unzipped. Split it.")
        characters = paragraphs = 0
        for name in filter(re.compile(r"word/document\d*\.xml").fullmatch, archive.namelist()):
            with archive.open(name) as text:
                for _, element in iterparse(text, tag=("{*}t", "{*}p"), resolve_entities=False):
                    if element.tag.endswith("}p"):
                        paragraphs += 1
                    else:
                        characters += len(element.text or "")
                    element.clear()
                    if characters > MOST_CHARACTERS:
                        raise AssistantError(_TOO_LONG)
                    if paragraphs > MOST_PARAGRAPHS:
                        raise AssistantError(
                            f"it has over {MOST_PARAGRAPHS:,} paragraphs and table cells. Split it."
                        )


READERS: dict[str, Callable[[Path], list[str]]] = {
    ".md": _read_text,
    ".markdown": _read_text,
    ".txt": _read_text,
    ".html": _read_html,
    ".htm": _read_html,
    ".pdf": _read_pdf,
    ".docx": _read_word,
}
