"""The means that the app shows, with no screen attached."""

import threading
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.opensearch.fake import Fake
from tests.session.test_jobs import until
from workbench.cli.demo import copy_sample
from workbench.evaluation import scoreboard
from workbench.evaluation.systems.setting import SettingSystem
from workbench.project import Project
from workbench.session.grading import Grading
from workbench.session.session import Session


@contextmanager
def opened(**options):
    project = Project.load(**options)
    session = Session(project, Grading(project))
    try:
        yield session
    finally:
        session.jobs.close()


def test_the_lead_measure_does_not_wait_for_deeper_ones(monkeypatch):
    copy_sample(Path())
    scores, release = SettingSystem.scores, threading.Event()

    def held_back(self, queries, measures, progress):
        if max(measure.depth for measure in measures) > 10:
            release.wait(20)
        return scores(self, queries, measures, progress)

    monkeypatch.setattr(SettingSystem, "scores", held_back)
    with opened() as session:
        until(session.jobs, lambda: session.evaluation)
        assert "nDCG@10" in session.evaluation.scores.mean
        assert "AP" not in session.evaluation.scores.mean
        release.set()
        until(session.jobs)
        assert {"AP", "RR", "R@100"} < set(session.evaluation.scores.mean)


@pytest.mark.parametrize("max_bytes", [1, scoreboard.MAX_BYTES])
def test_the_means_are_those_of_score_however_few_candidates_are_kept(max_bytes, monkeypatch, cli):
    copy_sample(Path())
    monkeypatch.setattr(scoreboard, "MAX_BYTES", max_bytes)
    monkeypatch.setattr(scoreboard, "BATCH", 10)
    with opened() as session:
        for changes in {"k1": 0.6}, {"fields.title": 3}, {"phrase": 0.5}, {"b": 0.2}:
            until(session.jobs)
            session.change(changes)
        until(session.jobs)
        expected = cli("score", "--setting", session.setting, "--format", "json").json()["mean"]
        means = session.evaluation.scores.mean
        assert {name: means[name] for name in expected} == pytest.approx(expected)


def test_a_cluster_is_asked_for_the_lead_measures_depth_first():
    Path("j.csv").write_text("query,doc_id,rating\ncat,a,2\ndog,d,1\n")
    fake = Fake()
    fake.docs |= {f"n{n}": {"title": "owl", "text": "cat dog " + "owl " * n} for n in range(300)}
    try:
        with opened(corpus=fake.url, judgments="j.csv") as session:
            lead = session.background.scoring.lead
            for changes in {}, {"k1": 2}:
                fake.searches.clear()
                session.change(changes)
                lead.refresh()
                assert lead.collect(20)
                assert "nDCG@10" in session.evaluation.scores.mean
                sizes = [one["size"] for one in fake.searches if "multi_match" in one["query"]]
                assert max(sizes) < 1000
                until(session.jobs)
                assert "AP" in session.evaluation.scores.mean
    finally:
        fake.close()
