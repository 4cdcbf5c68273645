"""Which field of a corpus is the id, and which are searched."""

import json
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.formats.samples import documents, write, write_xlsx
from workbench.errors import WorkbenchError
from workbench.formats.beir import beir_files
from workbench.formats.corpus import Corpus
from workbench.formats.options import ReadOptions
from workbench.formats.qrels import read_judgments

PROSE = "zebra stripes explained"
RECORDS = [{"id": "a", "text": PROSE}, {"id": "b", "text": "lion manes"}]
EXPECTED = {"a": {"text": PROSE}, "b": {"text": "lion manes"}}


def read(name, content=None, **options):
    path = Path(name) if content is None else write(name, content)
    return documents(Corpus(path, options=ReadOptions(**options)).read())


@pytest.mark.parametrize(
    ("name", "content", "searched"),
    [
        ("c.jsonl", [{"id": "a", "title": "Guide", "chunk_text": PROSE}], ["title", "chunk_text"]),
        (
            "c.csv",
            f"id,product_title,review_body\na,Guide,{PROSE}\n",
            ["product_title", "review_body"],
        ),
        (
            "c.jsonl",
            [{"id": "a", "title": "指南", "zhengwen": "斑马的条纹是什么"}],
            ["title", "zhengwen"],
        ),
        (
            "c.jsonl",
            [{"_id": "a", "_source": {"title": "A", "body": PROSE}}],
            ["_source.title", "_source.body"],
        ),
        ("c.jsonl", [{"id": "a", "text": PROSE, "html": f"<p>{PROSE} and so on</p>"}], ["text"]),
        (
            "c.jsonl",
            [{"id": "a", "text": PROSE, "cast": ["Ann Lee", "Bo Diaz", "Cy Roy"]}],
            ["text"],
        ),
        ("c.jsonl", [{"id": "a", "a": "x", "b": "y"}], []),
    ],
)
def test_the_field_with_most_of_the_prose_is_searched(name, content, searched):
    assert list(read(name, content)["a"]) == searched


def test_the_summary_says_which_fields_are_searched():
    record = {"sku": "a", "title": "Guide", "chunk_text": PROSE, "year": 1, "embedding": [0.1] * 40}
    corpus = Corpus(write("c.jsonl", [record]))
    list(corpus.read())
    assert corpus.summary.roles(corpus.summary.searched) == (
        "Id: sku. Searched: title, chunk_text. Not searched: year. Not stored: embedding (vectors)."
    )


@pytest.mark.parametrize(
    ("rows", "ids"),
    [
        ([{"chunk_id": "x1", "doc_id": "d"}, {"chunk_id": "x2", "doc_id": "d"}], ["x1", "x2"]),
        (
            [{"chunk_id": n, "doc_id": d} for d in "de" for n in (0, 1)],
            ["d#0", "d#1", "e#0", "e#1"],
        ),
        ([{"product_id": "p", "review_id": 1}, {"product_id": "p", "review_id": 2}], ["1", "2"]),
        ([{"code": "A1"}, {"code": "B2"}], ["A1", "B2"]),
        ([{"metadata": {"id": "m1"}}, {"metadata": {"id": "m2"}}], ["m1", "m2"]),
    ],
)
def test_the_id_is_what_tells_records_apart(rows, ids):
    assert list(read("c.jsonl", [row | {"text": PROSE} for row in rows])) == ids


def test_records_with_no_id_get_one_from_their_source_and_text():
    def chunk(source, text):
        return {
            "id": None,
            "metadata": {"source": source},
            "page_content": text,
            "type": "Document",
        }

    chunks = [chunk("a.md", PROSE), chunk("a.md", "lion manes"), chunk("b.md", PROSE)]
    found = read("c.jsonl", [*chunks, chunks[0]])
    assert [doc_id.partition("#")[0] for doc_id in found] == ["a.md", "a.md", "b.md"]
    assert read("c.jsonl", [chunk("c.md", "new text"), *chunks]).items() > found.items()


def test_an_option_keeps_the_first_of_documents_that_share_an_id():
    assert read("c.jsonl", [*RECORDS, {"id": "a", "text": "later"}], duplicates="first") == EXPECTED


def test_a_file_for_the_bulk_api():
    lines = [line for r in RECORDS for line in ({"index": {"_id": r["id"]}}, {"text": r["text"]})]
    assert read("c.jsonl", lines) == EXPECTED


def test_a_folder_with_a_json_file_for_each_document():
    write("d/a.json", {"text": PROSE})
    write("d/b.json", {"text": "lion manes"})
    assert list(read("d")) == ["a.json", "b.json"]


def test_a_projects_readme_is_not_passed_over_for_its_settings():
    write("d/package.json", {"name": "x", "description": "our package"})
    write("d/README.md", PROSE)
    assert list(read("d")) == ["README.md"]


def test_a_tsv_as_ir_datasets_exports_it():
    found = read("c.tsv", f"D1\t{PROSE}\tGuide\thttps://example.org/a/very/long/path/to/a/page\n")
    assert found == {"D1": {"title": "Guide", "text": PROSE}}


@pytest.mark.parametrize(
    "content",
    [
        {"description": "Our set", "documents": RECORDS, "queries": [{"id": "q", "text": "cat"}]},
        {"took": 3, "hits": {"hits": RECORDS}},
        {"a": PROSE, "b": "lion manes"},
        {"queries": {"q": "a cat"}, "corpus": {"a": PROSE, "b": "lion manes"}},
        {"id": ["a", "b"], "text": [PROSE, "lion manes"]},
        {"id": {"0": "a", "1": "b"}, "text": {"0": PROSE, "1": "lion manes"}},
    ],
)
def test_records_inside_one_object(content):
    assert read("c.json", content) == EXPECTED


def test_an_option_chooses_between_lists():
    content = {"meta": {"by": "our team"}, "chunks": RECORDS, "tables": [{"id": "t", "text": "x"}]}
    with pytest.raises(WorkbenchError, match="--records chunks or --records tables"):
        read("c.json", content)
    assert read("c.json", records=("chunks",)) == EXPECTED


def test_excel():
    rows = [["Our products"], [], ["ID", "Text"], [7, PROSE], ["007", "lion manes"]]
    write_xlsx("c.xlsx", Notes=[["About"], ["Exported in May"]], Products=rows, Empty=[])
    assert read("c.xlsx") == {"7": {"text": PROSE}, "007": {"text": "lion manes"}}


def test_a_merged_cell_is_in_each_of_its_rows():
    workbook = openpyxl.Workbook()
    for row in ["query", "doc_id", "grade"], ["cat", "a", 1], [None, "b", 0]:
        workbook.active.append(row)
    workbook.active.merge_cells("A2:A3")
    workbook.save("j.xlsx")
    assert read_judgments(Path("j.xlsx")).judged[0].grades == {"a": 1, "b": 0}


def test_a_sheet_that_spans_too_many_cells_is_refused():
    workbook = openpyxl.Workbook()
    workbook.active["A1"] = workbook.active["XFD1000000"] = "x"
    workbook.save("c.xlsx")
    with pytest.raises(WorkbenchError, match="more than the limit"):
        read("c.xlsx")


def write_shard(name, records):
    if name.endswith(".jsonl"):
        return write(name, records)
    table = pa.Table.from_pylist(records)
    if name.endswith(".parquet"):
        return pq.write_table(table, write(name, ""))
    with pa.ipc.new_stream(str(write(name, "")), table.schema) as stream:
        return stream.write_table(table)


@pytest.mark.parametrize("suffix", ["jsonl", "parquet", "arrow"])
def test_a_dataset_folder(suffix):
    write("d/README.md", "# A dataset\n\nIts card.")
    write("d/dataset_info.json", {"description": "long " * 999})
    for number, record in enumerate(RECORDS):
        write_shard(f"d/data/train-0000{number}-of-00002.{suffix}", [record])
    assert read("d") == EXPECTED


@pytest.mark.parametrize(
    "names",
    [
        ("corpus.jsonl", "queries.jsonl", "qrels/test.jsonl"),
        tuple(f"{n}/test-00000-of-00001.parquet" for n in ("corpus", "queries", "qrels")),
    ],
)
def test_an_mteb_folder(names):
    pairs = [{"query-id": "q", "corpus-id": "a", "score": "1"}]
    for name, records in zip(names, [RECORDS, [{"_id": "q", "text": "cat"}], pairs], strict=True):
        write_shard(f"d/{name}", records)
    assert read("d") == EXPECTED
    assert beir_files(Path("d")) == (Path("d", names[1]), Path("d", names[2]))
    [query] = read_judgments(Path("d")).judged
    assert (query.text, query.grades) == ("cat", {"a": 1})


def test_an_object_with_very_many_keys_is_one_field():
    counts = {f"word{number}": number for number in range(5000)}
    [batch] = Corpus(write("c.jsonl", json.dumps(RECORDS[0] | {"counts": counts}))).read()
    assert list(batch.fields) == ["text", "counts"]
