"""A file of a folder as the fields of a document."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from workbench.errors import WorkbenchError
from workbench.formats import markup, office, webpage
from workbench.formats.limits import MAX_DOCUMENT, MAX_FILE
from workbench.formats.markup import PageFields
from workbench.formats.textfile import BinaryFileError, TextFile, suffix_of

# These are read as fast as they could be fetched from a cache. So is any other extension.
PLAIN: dict[str, Callable[[str], PageFields]] = {
    **dict.fromkeys([".txt", ".text"], markup.read_plain),
    ".rst": markup.read_rst,
    **dict.fromkeys([".adoc", ".asciidoc"], markup.read_asciidoc),
}
MARKED_UP: dict[str, Callable[[str], PageFields]] = {
    **dict.fromkeys([".md", ".markdown", ".mdx"], markup.read_markdown),
    **dict.fromkeys([".html", ".htm", ".xhtml"], webpage.read_html),
    ".ipynb": markup.read_notebook,
}
BINARY: dict[str, Callable[[bytes], PageFields]] = {
    ".pdf": office.read_pdf,
    ".docx": office.read_docx,
}

NOT_TEXT = "binary"


class PageFile(NamedTuple):
    """A file to be parsed."""

    path: str
    size: int
    encoding: str


def read_page(source: PageFile) -> PageFields | str:
    """A file's fields, or the reason why it has none."""
    suffix = suffix_of(source.path)
    if source.size > MAX_FILE:
        return f"is larger than the limit of {MAX_FILE:,} bytes. Split it."
    try:
        if suffix in BINARY:
            page = BINARY[suffix](Path(source.path).read_bytes())
        else:
            # A notebook's outputs, which are left out, may be most of it.
            limit = MAX_FILE if suffix == ".ipynb" else MAX_DOCUMENT
            text = TextFile(source.path, source.encoding).text(limit)
            page = (MARKED_UP.get(suffix) or PLAIN.get(suffix, markup.read_plain))(text)
    except BinaryFileError:
        return NOT_TEXT
    except OSError as error:
        return f"{error.strerror}."
    except WorkbenchError as error:
        return re.sub(rf"^{re.escape(source.path)}(, line \d+)?: ", "", str(error))
    except ValueError as error:
        return f"is damaged ({error})."
    if len(page["title"]) + len(page["text"]) > MAX_DOCUMENT:
        return f"is longer than the limit of {MAX_DOCUMENT:,} characters. Split it."
    return page
