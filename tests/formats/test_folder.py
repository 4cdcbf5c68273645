"""A folder of documents: what each kind of file gives, and what is passed over."""

import base64
import io
import zipfile
from pathlib import Path

import docx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.formats.samples import documents, pdf, write
from workbench.errors import WorkbenchError
from workbench.files import cache_folder
from workbench.formats import folder_reader, markup, pages
from workbench.formats.corpus import Corpus
from workbench.formats.layout import source_text
from workbench.formats.options import ReadOptions

LOCKED = (
    f"/ID [(a) (a)] /Encrypt <</Filter /Standard /V 1 /R 2 /P -4 /O ({'o' * 32}) /U ({'u' * 32})>>"
)


def read(**options):
    corpus = Corpus(Path("d"), options=ReadOptions(**options))
    return documents(corpus.read()), corpus.summary


def page(name, content):
    write(f"d/{name}", content)
    return read()[0][name]


@pytest.mark.parametrize("kind", ["png", "svg+xml"])
def test_only_the_prose_of_markdown_counts(kind):
    image = base64.b64encode(bytes(range(256)) * 90).decode()
    source = (
        "---\ndraft: false\ntags: [a, b]\nid: other\n---\n"
        "# The [zebra](https://example.org) guide\n\n"
        f"Its **stripes** &amp; `hooves`. ![A foal](data:image/{kind};base64,{image})\n\n"
        "- [one][ref]\n\n| a | b |\n| - | - |\n| c | d |\n\n<!-- todo -->\n\n"
        "[ref]: https://example.org\n"
    )
    text = "Its stripes & hooves. A foal\n\n- one\n\na | b\n\nc | d"
    assert page("a.md", source) == {"title": "The zebra guide", "text": text}
    [batch] = Corpus(Path("d")).read()
    assert (batch.fields["draft"], batch.fields["tags"]) == (["false"], ["a,\nb"])


@pytest.mark.parametrize(
    "source",
    [
        "---\ntitle: Eggs: a guide\n---\nBody",
        '+++\ntitle = "Eggs: a guide"\ndate = 2020-01-02\n+++\n# Eggs: a guide\nBody',
        "[![](badge.svg)](ci)\n\nEggs: a guide\n===\nBody",
        '<h1 align="center">Eggs: a guide</h1>\n\nBody',
    ],
)
def test_markdown_titles(source):
    assert page("a.md", source) == {"title": "Eggs: a guide", "text": "Body"}


@pytest.mark.parametrize(
    "body",
    [
        "<nav>Pricing</nav>{}",
        '<div class="sidebar"><a>Pricing</a></div>{}<footer>Pricing</footer>',
        '<header>Pricing</header><div class="with-sidebar"><aside>Pricing</aside>{}</div>',
        '<div class="left-sidebar"><nav><ul><li>Pricing</ul></nav></div><div>{}</div>',
        "<div>Pricing</div><main><nav>Pricing</nav>{}</main>",
        '<head></head><p>Pricing<div class="page" role="main">{}</div><p>Pricing',
        '<head></head><script>x = "<main>Pricing"</script><main>{}</main>',
        "<svg><title>Pricing</title></svg>{}<script>Pricing</script>",
    ],
)
def test_only_a_pages_own_content_counts(body):
    content = "<p>Ze<b>bra</b>\nstripes</p><ul><li>one<li>two</ul><pre>a\nb</pre>"
    assert page("a.html", body.format(content)) == {
        "title": "",
        "text": "Zebra stripes\none\ntwo\na\nb",
    }


@settings(max_examples=500)
@given(
    st.sampled_from(["", "# a\n", "# *a* \n\n"]),
    st.text("aaa1. \n\n\n#*_-=[]:(|<&;\t", max_size=14),
)
def test_the_short_cut_for_plain_markdown_agrees_with_the_parser(heading, text):
    source = heading + text
    assert list(markup._markdown_blocks(source)) == list(markup._parsed_blocks(source))


def test_a_sites_name_is_no_part_of_a_title():
    assert page("a.html", "<title>Eggs | Acme</title><h1>Eggs</h1>Body") == {
        "title": "Eggs",
        "text": "Body",
    }


def test_pdf_word_notebooks_and_asciidoc():
    word = docx.Document()
    word.add_heading("Guide")
    word.add_paragraph("Zebra")
    word.add_table(1, 1).cell(0, 0).text = "stripes"
    word.save(write("d/a.docx", ""))
    write(
        "d/a.pdf",
        pdf("Zebra stripes", "/Info 5 0 R").replace(
            b"trailer", b"5 0 obj <</Title (Guide)>> endobj trailer"
        ),
    )
    write("d/a.adoc", "= Guide\n:toc: left\n\n// todo\nZebra stripes\n")
    cells = [
        {"cell_type": "markdown", "source": ["# Guide\n", "Zebra"]},
        {"cell_type": "code", "source": "stripes", "outputs": [{"text": "noise"}]},
    ]
    write("d/a.ipynb", {"cells": cells})
    found = [(fields["title"], fields["text"].split()) for fields in read()[0].values()]
    assert found == [("Guide", ["Zebra", "stripes"])] * 4


def test_a_file_that_cannot_be_read_is_named_and_stops_nothing():
    bomb = io.BytesIO()
    with zipfile.ZipFile(bomb, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", b" " * 40_000_000)
    causes = {
        "scan.pdf": (pdf(""), "may be a scan"),
        "locked.pdf": (pdf("a", LOCKED), "password"),
        "cut.pdf": (b"%PDF", "damaged"),
        "cut.docx": (b"PK", "damaged"),
        "bomb.docx": (bomb.getvalue(), "unpacks to over"),
        "deep.html": ("<div>" * 100_000, "nested past the limit"),
        "cut.ipynb": (b"{", "damaged"),
        "old.txt": ("café".encode("cp1252"), "--encoding d/old.txt=cp1252"),
    }
    for name, (content, _) in causes.items():
        write(f"d/{name}", content)
    with pytest.raises(WorkbenchError, match=r"nothing could be indexed.*8 unreadable"):
        read()
    write("d/new.txt", "thé")
    found, summary = read()
    assert list(found) == ["new.txt"] and summary.skipped == {"unreadable": 8}
    for name, (_, cause) in causes.items():
        assert cause in summary.unreadable[name]
    found, _ = read(encoding=("d/old.txt=cp1252",))
    assert [fields["text"] for fields in found.values()] == ["thé", "café"]


def test_what_is_passed_over_is_counted_by_reason_and_extension():
    for name in [
        "a.md",
        "node_modules/x/b.md",
        "env/pyvenv.cfg",
        "env/lib/c.txt",
        "d.py",
        "e.py",
        "f.png",
    ]:
        write(f"d/{name}", "words")
    found, summary = read()
    assert list(found) == ["a.md"]
    assert summary.skipped_kinds == {
        "installed packages": {"node_modules/": 1, "env/": 1},
        "other file types": {".py": 2, ".png": 1},
    }
    assert "3 other file types (2 .py, 1 .png)" in summary.passed_over()[0]
    assert list(read(extensions=("py,.js",))[0]) == ["a.md", "d.py", "e.py"]


def test_an_unchanged_pdf_is_parsed_once(monkeypatch):
    parsed = []
    read_pdf = pages.BINARY[".pdf"]
    monkeypatch.setitem(pages.BINARY, ".pdf", lambda data: parsed.append(data) or read_pdf(data))
    write("d/a.pdf", pdf("one"))
    write("d/scan.pdf", pdf(""))
    write("d/b.md", "before")
    read()
    write("d/b.md", "after")
    Path("d/a.pdf").rename("d/moved.pdf")
    assert [fields["text"] for fields in read()[0].values()] == ["after", "one"]
    assert len(parsed) == 2
    write("d/moved.pdf", pdf("two"))
    assert read()[0]["moved.pdf"]["text"] == "two"


def test_workers_give_what_one_process_gives(monkeypatch):
    for number in range(9):
        write(f"d/{number}.html", f"<p>page {number}")
    write("d/scan.pdf", pdf(""))
    monkeypatch.setattr(folder_reader, "_BYTES_WORTH_WORKERS", 0)
    found, summary = read()
    assert [fields["text"] for fields in found.values()] == [f"page {n}" for n in range(9)]
    assert list(summary.unreadable) == ["scan.pdf"]


def test_a_damaged_cache_of_pages_does_no_harm():
    expected = page("a.md", "# A\n\nBody")
    [kept] = (cache_folder() / "parsed").iterdir()
    kept.write_bytes(b"damaged" * 999)
    assert read()[0] == read()[0] == {"a.md": expected}


@pytest.mark.parametrize("reader", [markup.read_markdown, markup.read_rst, markup.read_plain])
@given(st.text("ab#*=-[]()<> \n", max_size=30))
def test_the_source_can_be_rebuilt_from_the_fields(reader, source):
    assert source_text(reader(source)) == source
