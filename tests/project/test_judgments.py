"""Which file a grade goes to, and who sees it."""

import json
import tomllib
from pathlib import Path

import pytest

from workbench.errors import WorkbenchError
from workbench.evaluation.auditing.audit import audit
from workbench.judgments.toml import read_toml
from workbench.project import Project
from workbench.session.grading import Grading

TSV = "query\tdoc_id\tgrade\nzebra\t1\t1\nzebra\t2\t0\ntiger\t3\t2\n"


def write_corpus(name="docs.csv", texts=("zebra stripes", "zebra crossing", "tiger cubs")):
    Path(name).parent.mkdir(exist_ok=True)
    rows = "".join(f"{number},{text}\n" for number, text in enumerate(texts, 1))
    Path(name).write_text(f"id,text\n{rows}")


class Judge:
    """Grades as the app does, without the screen."""

    def __init__(self, **options):
        self.project = Project.load(**options)
        self.collection = self.project.engine().collection
        self.grading = Grading(self.project)
        self.grading.follow(audit(self.grading.store.judgments, self.collection))

    def grade(self, text, doc_id, grade):
        grading = self.grading
        grading.grade(grading.query(text), doc_id, grade, self.collection.document(doc_id))
        grading.store.sync()

    def save_setting(self):
        self.project.save_setting(self.project.current().setting)

    @property
    def shown(self):
        self.grading.store.sync()
        return {query.text: dict(query.grades) for query in self.grading.listing.judged}


def scored(**options):
    return {q.text: dict(q.grades) for q in Project.load(**options).judgments.read().judged}


def test_a_second_judge_gets_a_file_of_their_own_and_the_first_ones_queries():
    write_corpus()
    first = Judge(corpus="docs.csv", judge="first")
    first.grade("zebra", "1", 3)
    first.save_setting()
    second = Judge(judge="second")
    assert [(q.text, q.grades) for q in second.grading.listing.by_id.values()] == [("zebra", {})]
    second.grade("zebra", "1", 0)
    assert scored() == {"zebra": {"1": 3}}
    assert scored(judgments="judgments/docs-second.toml") == {"zebra": {"1": 0}}


def test_in_a_shared_file_another_persons_grade_takes_two_keys_and_is_recorded():
    write_corpus()
    options = {"corpus": "docs.csv", "judgments": "team.toml"}
    Judge(**options, judge="first").grade("zebra", "1", 3)
    second = Judge(**options, judge="second")
    with pytest.raises(WorkbenchError, match="first gave this 3"):
        second.grade("zebra", "1", 0)
    assert scored(**options) == {"zebra": {"1": 3}}
    second.grade("zebra", "1", 0)
    [[judgment]] = [query.judgments() for query in read_toml(Path("team.toml")).judged]
    assert (judgment.grade, judgment.judge, judgment.replaced) == (0, "second", "first=3")


def test_corpora_with_one_name_get_a_file_each_and_the_first_keeps_that_name():
    write_corpus("shop/docs.csv")
    write_corpus("wiki/docs.csv", ["zebra finch", "zebra mussel", "tiger moth"])
    Judge(corpus="shop/docs.csv").grade("zebra", "1", 3)
    wiki = Judge(corpus="wiki/docs.csv")
    assert wiki.shown == {}
    wiki.grade("zebra", "1", 0)
    assert scored(corpus="wiki/docs.csv") == {"zebra": {"1": 0}}
    assert scored(corpus="shop/docs.csv") == scored(judgments="judgments/docs.toml")
    assert scored(corpus="shop/docs.csv") == {"zebra": {"1": 3}}
    Path("shop").rename("store")
    assert scored(corpus="store/docs.csv") == {"zebra": {"1": 3}}
    assert scored(corpus="wiki/docs.csv") == {"zebra": {"1": 0}}


def test_a_file_that_names_no_corpus_is_claimed_only_by_one_that_fits_it():
    write_corpus("shop/docs.csv")
    write_corpus("wiki/docs.csv", ["zebra finch", "zebra mussel", "tiger moth"])
    Judge(corpus="shop/docs.csv", judgments="judgments/docs.toml").grade("zebra", "1", 3)
    Judge(corpus="wiki/docs.csv").grade("moth", "3", 1)
    assert read_toml(Path("judgments/docs.toml")).corpus == ""
    write_corpus("shop/docs.csv", ["zebra stripes", "zebra crossing", "tiger moth"])
    Judge(corpus="shop/docs.csv").grade("zebra", "2", 1)
    assert read_toml(Path("judgments/docs.toml")).corpus == "../shop/docs.csv"


@pytest.mark.parametrize("configured", [True, False])
def test_the_app_and_the_commands_both_see_an_imported_file_and_the_new_grades(cli, configured):
    write_corpus()
    Path("j.tsv").write_text(TSV)
    if configured:
        Path("workbench.toml").write_text('corpus = "docs.csv"\njudgments = "j.tsv"\n')
    judge = Judge() if configured else Judge(corpus="docs.csv", judgments="j.tsv")
    judge.grade("zebra", "2", 3)
    judge.grade("zebra", "1", None)
    judge.save_setting()
    assert Path("j.tsv").read_text() == TSV
    Path("j.tsv").write_text(TSV.replace("3\t2", "3\t1") + "zebra\t3\t0\n")
    expected = {"zebra": {"2": 3, "3": 0}, "tiger": {"3": 1}}
    assert judge.shown == Judge().shown == scored() == expected
    assert cli("score", "--format", "json").json()["judgments"]["grades"] == 3
    cli("convert", "judgments/docs-j.toml", "all.toml")
    assert scored(judgments="all.toml") == expected


def test_deleting_an_imported_query_and_undoing_it():
    write_corpus()
    Path("j.tsv").write_text(TSV)
    judge = Judge(corpus="docs.csv", judgments="j.tsv")
    before = judge.shown
    judge.grading.update(judge.grading.query("zebra"), None)
    assert judge.shown == scored(corpus="docs.csv", judgments="j.tsv") == {"tiger": {"3": 2}}
    judge.grading.undo()
    assert judge.shown == before
    assert "queries" not in tomllib.loads(Path("judgments/docs-j.toml").read_text())


def test_a_judged_query_has_one_text_in_run_and_score(cli):
    write_corpus()
    Path("j.toml").write_text('[queries.q1]\ntext = "tiger"\ngrades = { 3 = 1 }\n')
    Path("q.tsv").write_text("q1\tzebra\n")
    options = ["--corpus", "docs.csv", "--judgments", "j.toml", "--queries", "q.tsv"]
    result = cli("run", *options, "-o", "-")
    assert [line.split()[2] for line in result.out.splitlines()] == ["3"]
    assert "'tiger'" in result.err
    result = cli("score", *options, "-m", "RR", "--format", "json")
    assert result.json()["mean"]["RR"] == 1
    assert "'tiger', not 'zebra'" in result.out


@pytest.mark.parametrize(
    ("grades", "keys"), [([0, 1] * 10, [0, 1]), ([1], [0, 1, 2, 3]), ([4], [0, 1, 2, 3, 4])]
)
def test_the_scale_is_the_sets_own(grades, keys):
    write_corpus()
    rows = "".join(f"zebra\td{number}\t{grade}\n" for number, grade in enumerate(grades))
    Path("j.tsv").write_text(f"query\tdoc_id\tgrade\n{rows}")
    assert list(Judge(corpus="docs.csv", judgments="j.tsv").grading.scale) == keys


def test_grades_given_here_do_not_narrow_the_scale_and_the_project_can_set_it():
    write_corpus(texts=["zebra"] * 25)
    judge = Judge(corpus="docs.csv")
    for number in range(1, 26):
        judge.grade("zebra", str(number), number % 2)
    assert max(Judge(corpus="docs.csv").grading.scale) == 3
    Path("workbench.toml").write_text('corpus = "docs.csv"\n[scale]\n0 = "no"\n5 = "yes"\n')
    assert Judge().grading.scale == {0: "no", 5: "yes"}


def test_movies_is_graded_0_and_1(data):
    judgments = data / "movies/movies-judgments.tsv.gz"
    project = Project.load(corpus=data / "movies/movies-corpus.jsonl.gz", judgments=judgments)
    assert Grading(project).scale == {0: "not relevant", 1: "relevant"}


def write_chunks(*texts):
    records = [{"id": f"a#{number}", "text": text} for number, text in enumerate(texts)]
    Path("c.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))


def test_a_grade_follows_its_text_in_runs_and_in_the_app(cli):
    write_chunks("zebra stripes")
    Path("workbench.toml").write_text('corpus = "c.jsonl"\n')
    judge = Judge()
    judge.grade("zebra", "a#0", 3)
    query_id = judge.grading.query("zebra").id
    write_chunks("new intro", "zebra stripes")
    for doc_id, expected in ("a#0", 0), ("a#1", 1):
        Path("x.run").write_text(f"{query_id} Q0 {doc_id} 1 1.0 x\n")
        result = cli("score", "--run", "x.run", "-m", "RR", "--format", "json")
        assert result.json()["mean"]["RR"] == expected
    judge = Judge()
    assert judge.shown == {"zebra": {"a#1": 3}}
    judge.grade("zebra", "a#0", 0)
    assert judge.shown == scored() == {"zebra": {"a#0": 0, "a#1": 3}}
    judge.grading.undo()
    assert (judge.shown, scored()) == ({"zebra": {"a#1": 3}}, {"zebra": {"a#0": 3}})


def test_judging_a_replaced_text_ends_the_old_grade_and_no_other():
    write_chunks("zebra stripes", "tiger cubs")
    judge = Judge(corpus="c.jsonl")
    judge.grade("zebra", "a#0", 3)
    judge.grade("zebra", "a#1", 1)
    write_chunks("new intro", "other words")
    Judge(corpus="c.jsonl").grade("zebra", "a#0", 0)
    assert scored(corpus="c.jsonl") == {"zebra": {"a#0": 0, "a#1": 1}}
