import csv
import gzip
import io
import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.formats.samples import documents, write
from workbench.errors import WorkbenchError
from workbench.formats import textfile
from workbench.formats.beir import beir_files
from workbench.formats.corpus import Corpus
from workbench.formats.corpus_reading import read_documents
from workbench.formats.options import ReadOptions

EXPECTED = {"007": {"title": "Café", "text": "hot, black"}, "7": {"title": "", "text": "a < b"}}
RECORDS = [{"id": doc_id, **fields} for doc_id, fields in EXPECTED.items()]


def read(name, content, id_field=None, **options):
    return documents(Corpus(write(name, content), id_field, ReadOptions(**options)).read())


@pytest.mark.parametrize(
    "saved",
    [str, lambda text: "\ufeff" + text.replace("\n", "\r\n"), lambda t: gzip.compress(t.encode())],
)
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("c.jsonl", "\n\n".join(map(json.dumps, RECORDS))),
        ("c", '{"_id": "007", "Title": "Café", "text": "hot, black", "year": NaN}\n'
              '{"_id": 7, "Title": null, "text": "a < b"}\n'),
        ("c.json", json.dumps(RECORDS, indent=2)),
        ("c.json", json.dumps({"count": 2, "documents": RECORDS}, indent=2)),
        ("c.json", json.dumps(EXPECTED)),
        ("c.csv", 'id,title,text\n007,Café,"hot, black"\n7,,a < b\n'),
        ("c.csv", "Export;;\n;;\nDoc ID;TEXT;Title\n007;hot, black;Café\n\n7;a < b;\n"),
        ("c.tsv", "\tsku\ttitle\ttext\n0\t007\tCafé\thot, black\n1\t7\t\ta < b\n"),
        ("c.tsv", "007\tCafé\thot, black\n7\t\ta < b\n"),
        ("c.tsv", '"007"\t"Café"\t"hot, black"\n"7"\t""\t"a < b"\n'),
        ("c", "<DOC>\n<DOCNO> 007 </DOCNO><HEADLINE>Caf&eacute;</HEADLINE>\n"
              "<TEXT>hot, black</TEXT></DOC>\n<doc><docno>7</docno>\na < b\n</doc>\n"),
    ],
)  # fmt: skip
def test_each_format(name, text, saved):
    assert read(name, saved(text)) == EXPECTED


def test_parquet():
    pq.write_table(pa.Table.from_pylist([r | {"vector": [0.5]} for r in RECORDS]), "c.parquet")
    assert documents(Corpus(Path("c.parquet")).read()) == EXPECTED


@pytest.mark.parametrize("held", [RECORDS, EXPECTED])
def test_documents_in_memory(held):
    assert documents(read_documents(held)) == EXPECTED


def test_in_ms_marco_a_quote_is_a_character():
    found = read("c.tsv", '0\t"Open quote\n1\t"Whole"\n2\ta\tb\n')
    assert [fields["text"] for fields in found.values()] == ['"Open quote', '"Whole"', "a\tb"]


def test_numbers_keep_their_spelling_and_u2028_ends_no_line():
    found = read("c.jsonl", '{"id": 1e3, "text": "a\u2028b"}\n{"id": 1.10, "text": "\\ud800"}')
    assert found == {"1e3": {"text": "a\u2028b"}, "1.10": {"text": "\ufffd"}}


def test_every_field_is_stored():
    record = {"id": "x", "code": 1, "cast": ["A", "B"], "meta": {"tag": "t", "new": True}}
    record |= {"text": "no", "vector": [0.5, 0.25], "reviews": [{"by": "c"}, {"by": "d"}]}
    [batch] = Corpus(write("c.jsonl", json.dumps(record)), id_field="Code").read()
    assert (batch.ids, batch.searched) == (["1"], ["text"])
    assert batch.fields == {
        "text": ["no"],
        "id": ["x"],
        "code": ["1"],
        "cast": ["A,\nB"],
        "meta.tag": ["t"],
        "meta.new": ["true"],
        "reviews.by": ["c,\nd"],
    }


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_must_be_named(encoding):
    content = "id,text\n1,café\n".encode(encoding)
    with pytest.raises(WorkbenchError, match=r"c.csv, line \d: is not UTF-8.*--encoding"):
        read("c.csv", content)
    assert read("c.csv", content, encoding=(encoding,)) == {"1": {"text": "café"}}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("c.jsonl", '{"id": "1", "text": "a"}\n\n{"id": ', "line 3: is not valid JSON"),
        ("c.jsonl", '{"id": "1", "text": "a"}\n{"text": "b"}', "line 2: a document has no id"),
        ("c.json", '[{"id": "1", "text": "a"},\n3]', "line 2: expected a JSON object"),
        ("c.csv", "id,text\n1,a\n2,b,c\n", "line 3: the row has 3 cells"),
        ("c.csv", 'id,text\n1,"a\n2,b\n', "line 2: a quote is out of place"),
        ("c.csv", "id,text,text\n1,a,b\n", "line 1: two columns share a name"),
        ("c.trec", "<DOC><DOCNO>1</DOCNO>\n<DOC>", "line 2: there is no </DOC>"),
        ("c.jsonl.gz", gzip.compress(b"{}\n" * 99, mtime=0)[:-9], "gzip data is damaged"),
        ("c.xlsx", b"PK\3\4\0\0", "cannot be read as an Excel workbook"),
        ("c.parquet", b"PAR1", "cannot be read as Parquet"),
        ("c.txt", "Only prose.", "is not a corpus"),
    ],
)
def test_faults_are_named(name, content, message):
    with pytest.raises(WorkbenchError, match=f"^{name}.*{message}"):
        read(name, content)


def test_a_folder():
    write("d/a.md", "---\ntitle: 'Front'\n---\nBody")
    write("d/sub/my notes.md", "# Using C#\n\nBody\n")
    write("d/b.rst", "=====\nRuled\n=====\n\nBody\n")
    write("d/c.HTML", "<title>A &amp; B</title><style>p {}</style><p>Bo<b>dy</b></p>")
    write("d/e.txt.gz", gzip.compress(b"Body\n"))
    for name in (".git/f.md", "g.png", "h.txt"):
        write(f"d/{name}", b"\0\1")
    corpus = Corpus(Path("d"))
    titles = {"a.md": "Front", "b.rst": "Ruled", "c.HTML": "A & B", "e.txt.gz": ""}
    titles["sub/my notes.md"] = "Using C#"
    assert documents(corpus.read()) == {n: {"title": titles[n], "text": "Body"} for n in titles}
    assert corpus.summary.skipped == {"hidden": 1, "other file types": 1, "binary": 1}


def test_a_folder_of_trec_files():
    write("d/disk/fb001", "<DOC><DOCNO>1</DOCNO>a</DOC><DOC><DOCNO>2</DOCNO>b</DOC>")
    write("d/readme.txt", "Notes")
    assert list(documents(Corpus(Path("d")).read())) == ["1", "2"]


def test_a_beir_folder():
    write("set/corpus.jsonl", "\n".join(map(json.dumps, RECORDS)))
    assert beir_files(Path("set")) is None
    files = write("set/queries.jsonl", ""), write("set/qrels/test.tsv", "")
    write("set/qrels/dev.tsv", "")
    assert beir_files(Path("set")) == files
    assert documents(Corpus(Path("set")).read()) == EXPECTED
    assert Corpus(Path("set/corpus.jsonl")).name == "set"


def test_the_stamp_follows_the_documents():
    corpus = Corpus(write("d/a.md", "a").parent)
    stamps = [corpus.stamp()]
    for change in (("d/a.md", "edited"), ("d/b.md", "added")):
        write(*change)
        stamps.append(corpus.stamp())
    write("d/picture.png", "ignored")
    assert len(set(stamps)) == 3 and corpus.stamp() == stamps[-1]


TEXTS = st.text('ab"\\,;\t\n[]{} é\u2028', max_size=9).map(lambda text: f"x{text}x")


@pytest.mark.parametrize("suffix", [".csv", ".json", ".jsonl"])
@given(st.lists(TEXTS, min_size=1, max_size=9), st.integers(20, 90))
def test_what_a_library_wrote_is_read_back_wherever_reads_end(suffix, texts, read_size):
    records = [{"id": str(number), "text": text} for number, text in enumerate(texts)]
    sheet = io.StringIO()
    csv.writer(sheet).writerows([["id", "text"], *enumerate(texts)])
    lines = "\n".join(json.dumps(record, ensure_ascii=False) for record in records)
    content = {".csv": sheet.getvalue(), ".json": json.dumps(records), ".jsonl": lines}[suffix]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(textfile, "_READ_SIZE", read_size)
        assert read(f"c{suffix}", content) == {r["id"]: {"text": r["text"]} for r in records}


@pytest.mark.parametrize(
    "row",
    [
        "{text}\t{id}",
        "{id}\t{text}\ten",
        "{id}\t{text}\t{split}",
        "{id}\t2024-01-0{n}\t{text}",
        "{id}\t{text}\tbatch-{n}",
        "{id}\tChecked twice\t{text}",
    ],
)
def test_without_a_header_other_columns_are_neither_the_id_nor_the_title(row):
    texts = {f"d{n}": f"cats sleep for {n} hours of the day" for n in range(1, 5)}
    rows = [
        row.format(id=doc_id, text=text, n=doc_id[1], split="test" if doc_id == "d1" else "train")
        for doc_id, text in texts.items()
    ]
    corpus = Corpus(write("c.tsv", "\n".join(rows)))
    [batch] = corpus.read()
    assert dict(zip(batch.ids, batch.fields["text"], strict=True)) == texts
    assert batch.searched == ["text"]


def test_without_a_header_the_title_may_come_before_the_id():
    rows = "Cat care\td1\tcats need food and a warm bed\nDogs\td2\tdogs need a walk every day\n"
    assert read("c.tsv", rows) == {
        "d1": {"title": "Cat care", "text": "cats need food and a warm bed"},
        "d2": {"title": "Dogs", "text": "dogs need a walk every day"},
    }


@pytest.mark.parametrize(("above", "ids"), [("Pets", []), ("Pets\t", []), ("d1\t", ["d1"])])
def test_a_word_above_the_rows_is_a_title_unless_it_is_like_their_ids(above, ids):
    rows = f"{above}\nd2\tcats need food\nd3\tdogs need walks\n"
    assert list(read("c.tsv", rows)) == [*ids, "d2", "d3"]
