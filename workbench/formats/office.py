"""The title and the text of PDF and Word files."""

import re
import threading
from contextlib import closing
from io import BytesIO

from workbench.errors import WorkbenchError
from workbench.formats.limits import LONG_DOCUMENT, MAX_DOCUMENT, MAX_PAGES
from workbench.formats.markup import PageFields

_PDFIUM = threading.Lock()  # the library may only be used by one thread at a time
# Programs often fill in a PDF's title with a file's name, or with a placeholder.
_NO_TITLE = re.compile(r"(?i)untitled|^microsoft |presentation$|\.[a-z]{3,4}$|^\(?anonymous")
_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_SECOND_COPY = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"


def read_pdf(data: bytes) -> PageFields:
    """Raises WorkbenchError, with the cause, for a file whose text cannot be had."""
    import pypdfium2 as pdfium

    try:
        with _PDFIUM, closing(pdfium.PdfDocument(data)) as document:
            if len(document) > MAX_PAGES:
                raise WorkbenchError(f"has more than the limit of {MAX_PAGES:,} pages. Split it.")
            title = document.get_metadata_value("Title").strip()
            pages = []
            length = 0
            for page in document:
                with closing(page), closing(page.get_textpage()) as text_page:
                    length += text_page.count_chars()
                    if length > MAX_DOCUMENT:
                        raise WorkbenchError(LONG_DOCUMENT)
                    pages.append(text_page.get_text_bounded().strip())
    except pdfium.PdfiumError as error:
        if "password" in str(error).lower():
            raise WorkbenchError("is locked with a password. Save a copy without one.") from None
        raise WorkbenchError("is not a PDF, or is damaged. Copy it again.") from None
    # The library marks where a word was hyphenated at the end of a line.
    text = re.sub("[\x02\ufffe]", "", "\n\n".join(filter(None, pages))).replace("\r\n", "\n")
    if not text:
        raise WorkbenchError("has no text, so it may be a scan. Put it through OCR.")
    return {"title": "" if _NO_TITLE.search(title) else title, "text": text}


def read_docx(data: bytes) -> PageFields:
    """Every paragraph in order, with those in tables and text boxes."""
    import zipfile

    import docx

    from workbench.formats.excel import ZIP_ERRORS, check_zip

    try:
        with zipfile.ZipFile(BytesIO(data)) as archive:
            check_zip(archive)
        document = docx.Document(BytesIO(data))
        body = document.element.body
        opening = next((p for p in document.paragraphs if p.text.strip()), None)
        style = opening.style.name if opening and opening.style else ""
    except WorkbenchError:
        raise
    except (*ZIP_ERRORS, KeyError, SyntaxError, AttributeError):
        raise WorkbenchError("is locked, damaged or not a Word file. Save it again.") from None
    title = ""
    if opening and style in ("Title", "Heading 1"):
        title = opening.text.strip()
        opening.text = ""
    for copy in list(body.iter(_SECOND_COPY)):  # a text box is saved twice, for old programs
        copy.clear()
    breaks = {
        f"{_WORD}p": "\n",
        f"{_WORD}br": "\n",
        f"{_WORD}tab": " ",
        f"{_WORD}noBreakHyphen": "-",
    }
    parts = [breaks.get(node.tag) or node.text or "" for node in body.iter(f"{_WORD}t", *breaks)]
    lines = map(str.strip, "".join(parts).split("\n"))
    return {"title": title, "text": "\n".join(filter(None, lines))}
