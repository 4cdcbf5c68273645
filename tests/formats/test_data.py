"""The public collections load whole. The counts are their publishers', or `wc -l`'s."""

from pathlib import Path

import pytest

from workbench.formats.corpus import Corpus
from workbench.formats.export import write_judgments
from workbench.formats.imported import read_raters
from workbench.formats.options import ReadOptions
from workbench.formats.qrels import read_judgments
from workbench.formats.queries import read_queries
from workbench.formats.runs import read_run
from workbench.formats.textfile import TextFile

XQUAD = ["xquad/de", "xquad/hi", "xquad/zh"]
RATERS = "quepid/Broad_Query_Set_individual_ratings.csv"


def total(judgments):
    return sum(len(query.grades) for query in judgments.judged)


@pytest.mark.parametrize(
    ("name", "size"),
    [
        ("scifact", 5183),
        ("vaswani/doc-text.trec", 11429),
        ("movies/movies-corpus.jsonl.gz", 9750),
        *[(name, 240) for name in XQUAD],
    ],
)
def test_corpora(data, name, size):
    assert len({doc_id for batch in Corpus(data / name).read() for doc_id in batch.ids}) == size


@pytest.mark.parametrize(
    ("name", "size", "noted"),
    [
        ("scifact/queries.jsonl", 1109, False),
        ("vaswani/query-text.trec", 93, False),
        ("trec/topics.dl19-passage.txt", 43, False),
        ("trec/topics.covid-round5.xml", 50, True),
        ("trec/topics.robust04.txt", 250, True),
        ("trec/topics.web.101-150.txt", 50, True),
    ],
)
def test_queries(data, name, size, noted):
    queries = read_queries(data / name).values()
    assert [(query.id.isdigit(), bool(query.note)) for query in queries] == [(True, noted)] * size


@pytest.mark.parametrize(
    ("name", "size"),
    [
        ("scifact", 339),
        ("scifact/qrels/train.tsv", 919),
        ("vaswani/qrels", 2083),
        ("esci/esci_us_judgments.json", 6678),
        ("quepid/Broad_Query_Set_rated.csv", 3668),
        ("quepid/Broad_Query_Set_unrated.csv", 6),
        ("trec/qrels.dl19-passage.txt", 9260),
        ("trec/qrels.web.101-150.txt", 19381),
        ("trec_eval/qrels.test", 3681),
        ("trec_eval/qrels.rel_level", 3681),
        ("trec_eval/qrels.test.with-comments", 3681),
        *[(name, 1190) for name in XQUAD],
    ],
)
def test_judgments_survive_toml(data, name, size):
    judgments = read_judgments(data / name)
    write_judgments(judgments, Path("j.toml"))
    assert total(judgments) == size
    assert read_judgments(Path("j.toml")) == judgments


@pytest.mark.parametrize(
    ("name", "size"),
    [
        ("movies/movies-judgments.tsv.gz", 384755),
        ("robust03/robust03_qrels.txt", 128796),
        ("trec/qrels.covid-complete.txt", 69318),
    ],
)
def test_large_judgments(data, name, size):
    assert total(read_judgments(data / name)) == size


@pytest.mark.parametrize("suffix", [".qrels", ".tsv", ".csv", ".json"])
def test_a_sheet_survives_each_format(data, suffix):
    judgments = read_judgments(data / RATERS, options=ReadOptions(grade_column="final_rating"))
    write_judgments(judgments, Path(f"j{suffix}"))
    assert read_judgments(Path(f"j{suffix}")) == judgments


def test_raters(data):
    sizes = {name: total(judgments) for name, judgments in read_raters(data / RATERS).items()}
    assert sizes == {f"agent_{number}_rating": 3188 for number in (1, 2, 3)}


def test_runs(data):
    paths = [*data.glob("robust03/input.*"), *data.glob("trec_eval/results.*")]
    paths += data.glob("dl21/runs/*")
    assert len(paths) == 22
    for path in paths:
        run, expected = read_run(path), {}
        for _, line in TextFile(path).lines():
            query_id, _, doc_id, _, score, *_ = line.split()
            expected.setdefault(query_id, []).append((float(score), doc_id))
        assert run.query_ids == list(expected)
        for query_id, hits in expected.items():
            assert run.ranking(query_id) == [hit[::-1] for hit in sorted(hits, reverse=True)]
