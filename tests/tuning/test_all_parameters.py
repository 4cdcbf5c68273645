import random
from dataclasses import replace

import pytest

from tests.diagnosis.films import write_project
from workbench import Workbench
from workbench.judgments.model import Query
from workbench.project import Project
from workbench.tuning import search
from workbench.tuning.documents import by_words_alone
from workbench.tuning.stop_words import term_uses


def shop(seed, size=60):
    """Each query names a product's brand, which is not searched, and the best seller is wanted."""
    draw = random.Random(seed)
    products, grades = {}, {}
    for number in range(size):
        for rank in range(4):
            filler = " ".join(f"w{draw.randrange(300)}" for _ in range(draw.randint(5, 15)))
            products[f"{number}-{draw.random()}-{rank}"] = {
                "title": f"item{number} {filler[:12]}",
                "description": f"{filler} {'buy' if rank else ''}",
                "brand": f"maker{rank % 2} limited",
                "sales": draw.randint(5000, 9000) if rank < 2 else draw.randint(1, 50),
                "weight": draw.random(),
            }
        own = [doc_id for doc_id in products if doc_id.startswith(f"{number}-")]
        grades[f"buy item{number} maker0"] = {doc_id: int(doc_id.endswith("-0")) for doc_id in own}
    return products, grades


def test_it_finds_the_signals_that_were_built_in_and_no_others():
    products, grades = shop(0)
    bench = Workbench(products, {text: {max(own, key=own.get): 1} for text, own in grades.items()})
    tuning = bench.tune_all()
    best = tuning.best.setting
    assert tuning.baseline.value < 0.7 and tuning.held_out.value > 0.97
    assert tuning.held_out.verdict == "better"
    assert best.weight("brand") and list(best.boost) == ["sales"]
    assert bench.evaluate(str(best), "nDCG@10").mean["nDCG@10"] == tuning.best.value
    for key, gain in tuning.contributions:
        without = best.changed({key: tuning.baseline.setting[key]})
        value = bench.evaluate(without, "nDCG@10").mean["nDCG@10"]
        assert gain == pytest.approx(tuning.best.value - value)


def test_it_stops_a_word_that_only_the_wrong_documents_hold():
    # With the word stopped the two tie, and the higher id comes first.
    documents = {f"a{n}": f"item{n} cheap" for n in range(20)}
    documents |= {f"z{n}": f"item{n} filler" for n in range(20)}
    grades = {f"cheap item{n}": {f"z{n}": 1} for n in range(20)}
    tuning = Workbench(documents, grades).tune_all()
    assert (tuning.best.setting.stop, tuning.held_out.value) == (("cheap",), 1)


def test_grades_given_at_random_confirm_no_gain():
    verdicts = []
    for seed in range(3):
        products, grades = shop(seed, 30)
        draw = random.Random(seed)
        for text, own in grades.items():
            grades[text] = dict(zip(own, draw.sample([1, 0, 0, 0], 4), strict=True))
        verdicts.append(Workbench(products, grades).tune_all().held_out.verdict)
    assert "better" not in verdicts


def test_a_folds_grades_have_no_say_in_the_setting_that_measures_it(monkeypatch):
    products, grades = shop(1, 20)
    found = {}
    run = search.SettingSearch.run

    def recorded(self, progress):
        system = run(self, progress)
        found.setdefault(frozenset(query.id for query in self._queries), []).append(system.setting)
        return system

    monkeypatch.setattr(search.SettingSearch, "run", recorded)
    bench = Workbench(products, grades)
    bench.tune_all(folds=2)
    training = min(found, key=len)
    assert len(training) == 10
    queries = bench.judgments.queries
    reversed_grades = {
        key: replace(query, grades={doc_id: 1 - g for doc_id, g in query.grades.items()})
        for key, query in queries.items()
        if key not in training
    }
    bench.judgments = replace(bench.judgments, queries={**queries, **reversed_grades})
    bench.tune_all(folds=2)
    first, second = found[training]
    assert first == second


def test_the_command_saves_a_setting_that_score_reproduces(cli):
    write_project()
    report = cli("tune", "--all", "--save", "t", "--format", "json").json()
    assert report["best"]["value"] > report["baseline"]["value"]
    for setting in "t", report["best"]["setting"]:
        scored = cli("score", "--setting", setting, "--format", "json").json()
        assert scored["mean"]["nDCG@10"] == report["best"]["value"]
    assert report["best"]["setting"] in cli("tune", "--all").out
    assert len(cli("tune", "--all", "--format", "tsv").out.splitlines()) == 3
    assert cli("tune", "--all", "--over", "k1").status == 2


def test_relevant_documents_are_read_in_a_corpus_of_chunks():
    chunks = [
        {"id": "1", "source": "a", "text": "the red fox"},
        {"id": "2", "source": "b", "text": "a movie"},
    ]
    system = Project.load(None, documents=chunks, source_field="source").current()
    uses = term_uses(by_words_alone(system), Query("q", "fox movie", grades={"a": 1}))
    assert {use.word: use.held for use in uses.values()} == {"fox": 1, "movie": 0}
