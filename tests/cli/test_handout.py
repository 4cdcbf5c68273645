"""`judge --export` and `judge --import`."""

import csv
import json
import tomllib
from pathlib import Path

import openpyxl
import pytest

DOCUMENTS = {
    "007": "=cmd() cat",
    "7": 'cat, "quoted"\nand\u2028café',
    "-x": "cat dog",
    "known": "cat owl",
    "long": "cat " + "word " * 10_000,
}
JUDGMENTS = Path("j.toml")


def write_corpus(documents):
    records = (json.dumps({"id": doc_id, "text": text}) for doc_id, text in documents.items())
    Path("c.jsonl").write_text("\n".join(records))


@pytest.fixture(autouse=True)
def project(isolated):
    write_corpus(DOCUMENTS)
    Path("workbench.toml").write_text('corpus = "c.jsonl"\njudgments = "j.toml"\n')
    JUDGMENTS.write_text(
        'judge = "me"\n[queries.01]\ntext = "+cat"\nnote = "Pets."\n'
        "[queries.01.grades]\nknown = 2\n"
    )


def saved(key="grades"):
    return tomllib.loads(JUDGMENTS.read_text("utf-8"))["queries"]["01"][key]


def exported(cli, *options):
    assert cli("judge", "--export", "out.jsonl", "--force", *options).status == 0
    return [json.loads(line) for line in Path("out.jsonl").read_text().splitlines()]


def take_back(cli, records, *options):
    Path("back.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    return cli("judge", "--import", "back.jsonl", *options)


def test_the_unjudged_pairs_go_out_blind_and_come_back(cli):
    records = exported(cli, "current", "b=0")
    assert {r["doc_id"]: r["text"] for r in records} == {
        doc_id: text for doc_id, text in DOCUMENTS.items() if doc_id != "known"
    }
    assert exported(cli, "b=0", "current") == records
    assert {(r["query_id"], r["query"], r["query_note"], r["grade"]) for r in records} == {
        ("01", "+cat", "Pets.", None)
    }
    filled = {"007": {"grade": 0}, "7": {"grade": "3", "note": "Good.", "judge": "colleague"}}
    result = take_back(cli, [record | filled.get(record["doc_id"], {}) for record in records])
    assert "Saved 2 grades" in result.err
    assert saved() == {"known": 2, "007": 0, "7": 3}
    assert saved("details")["7"].items() >= {"note": "Good.", "judge": "colleague"}.items()
    assert [record["doc_id"] for record in exported(cli)] == ["-x", "long"]

    before = JUDGMENTS.read_bytes()
    assert "2 grades there already" in cli("judge", "--import", "back.jsonl").err
    assert JUDGMENTS.read_bytes() == before


@pytest.mark.parametrize(("name", "separator"), [("out.csv", ","), ("out.tsv", "\t")])
@pytest.mark.parametrize("saved_with", [None, ";"])
def test_a_sheet_runs_no_formula_and_keeps_its_ids(cli, name, separator, saved_with):
    cli("judge", "--export", name)
    with Path(name).open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file, delimiter=separator))
    cells = [cell for row in rows for cell in row.values()]
    assert not any(cell.startswith(("=", "+", "-", "@")) for cell in cells)
    assert max(map(len, cells)) <= 32_767
    with Path("back.csv").open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=saved_with or separator)
        writer.writeheader()
        writer.writerows(row | {"grade": grade} for grade, row in enumerate(rows))
    assert cli("judge", "--import", "back.csv").status == 0
    assert saved() == {"known": 2, "-x": 0, "007": 1, "7": 2, "long": 3}


def test_an_excel_workbook_holds_only_text(cli):
    cli("judge", "--export", "out.xlsx")
    workbook = openpyxl.load_workbook("out.xlsx")
    header, *rows = workbook.active.iter_rows()
    assert {cell.data_type for row in rows for cell in row if cell.value} == {"s"}
    for grade, row in enumerate(rows):
        row[[cell.value for cell in header].index("grade")].value = grade
    workbook.save("out.xlsx")
    assert cli("judge", "--import", "out.xlsx").status == 0
    assert saved() == {"known": 2, "-x": 0, "007": 1, "7": 2, "long": 3}


def test_an_id_that_a_spreadsheet_changed_never_grades_another_document(cli):
    (record,) = (record for record in exported(cli) if record["doc_id"] == "007")
    result = take_back(cli, [record | {"query_id": 1, "doc_id": 7, "grade": 3}])
    assert "Left out 1 grade" in result.err
    assert saved() == {"known": 2}


def test_a_grade_for_a_text_that_has_changed_is_left_out(cli):
    records = [record | {"grade": 1} for record in exported(cli)]
    write_corpus({**DOCUMENTS, "-x": "cat food prices", "long": "cat"})
    assert "Left out 2 grades" in take_back(cli, records).err
    assert saved() == {"known": 2, "007": 1, "7": 1}


def test_a_person_s_grade_is_replaced_only_by_force(cli):
    record = {"query_id": "01", "doc_id": "known", "grade": 0, "judge": "colleague"}
    assert "--force replaces it" in take_back(cli, [record]).err
    assert saved() == {"known": 2}
    take_back(cli, [record], "--force")
    assert (saved(), saved("details")["known"]["replaced"]) == ({"known": 0}, "me=2")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"grade": 7}, "line 2: the grade 7 is not from 0 to 3"),
        ({"grade": "maybe"}, "line 2: the grade 'maybe' is not a number"),
        ({"grade": 1, "doc_id": ""}, "no doc_id"),
        ({"grade": 1, "doc_id": "-x"}, "graded both 3 and 1"),
        ({"grade": 1, "query": "dog"}, "'+cat' in the project"),
        ({"grade": 1, "query": "", "query_id": "9"}, "no query '9'"),
    ],
)
def test_one_faulty_row_saves_nothing(cli, change, message):
    first, second, *_ = exported(cli)
    before = JUDGMENTS.read_bytes()
    result = take_back(cli, [first | {"grade": 3}, second | change])
    assert result.status == 2 and message in result.err
    assert JUDGMENTS.read_bytes() == before


def test_files_that_cannot_be_used(cli):
    records = exported(cli)
    assert "no row has a grade" in take_back(cli, records).err
    assert "needs the columns" in take_back(cli, [{"query": "cat", "doc_id": "7"}] * 2).err
    assert "exists already" in cli("judge", "--export", "out.jsonl").err
    assert "names no format" in cli("judge", "--export", "j.toml", "--force").err


def test_a_filled_file_can_serve_as_a_model_s_judgments(cli):
    records = [record | {"grade": 3} for record in exported(cli)]
    Path("model.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    result = cli("score", "--model-judgments", "model.jsonl")
    assert result.status == 0 and "only through an estimate" in result.out + result.err


def test_a_sample_of_two_runs_is_judged_with_no_corpus(cli, data):
    Path("workbench.toml").unlink()
    folder = data / "dl21"
    runs = folder / "runs/p_bm25.run", folder / "runs/pash_f1.run"
    rows = map(str.split, (folder / "nist.qrels").read_text().splitlines())
    nist = {(query_id, doc_id): int(grade) for query_id, _, doc_id, grade in rows}
    results = map(str.split, runs[0].read_text().splitlines())
    pooled = {(query_id, doc_id) for query_id, _, doc_id, *_ in results} & nist.keys()
    lines = (f"{query_id} 0 {doc_id} {nist[query_id, doc_id]}\n" for query_id, doc_id in pooled)
    Path("a.qrels").write_text("".join(sorted(lines)))
    options = "--judgments", "a.qrels", "--model-judgments", folder / "gpt-4.qrels"

    assert len(exported(cli, *runs, *options)) > 300
    records = exported(cli, *runs, "--sample", 50, *options)
    assert len(records) == 50 and "text" not in records[0]
    graded = [r | {"grade": nist.get((r["query_id"], r["doc_id"]), 0)} for r in records]
    assert "Saved 50 grades" in take_back(cli, graded, *options).err
    compared = cli("compare", *runs, "-m", "nDCG@10", "--format", "json", *options).json()
    assert compared["comparisons"][0]["estimate"]["sampled"] == 50


def test_a_colleague_s_name_is_kept_in_a_file_that_names_no_judge(cli):
    JUDGMENTS.write_text(JUDGMENTS.read_text().replace('judge = "me"\n', ""))
    records = [
        {"query_id": "01", "doc_id": "7", "grade": 3, "judge": "colleague"},
        {"query_id": "01", "doc_id": "007", "grade": 1},
    ]
    assert take_back(cli, records).status == 0
    assert [saved("details")[doc_id].get("judge") for doc_id in ("7", "007")] == ["colleague", None]
