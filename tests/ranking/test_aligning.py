"""A run or a function that ranks other units than the setting does."""

import pytest

from workbench import Setting, Workbench

# At 20 characters, a's passages are 0-10, 12-22 and 24-34.
TEXTS = {"a": "cats purr.\n\ndogs bark.\n\nowls hoot.", "b": "cows moo."}


@pytest.mark.parametrize(
    ("passages", "results", "expected"),
    [
        (None, [("a#12-22", 3), ("b", 2), ("a#0-10", 1)], {"a": 3, "b": 2}),
        (None, [{"text": "dogs bark.", "score": 3}], {"a": 3}),
        (20, [("a#12-22", 3), ("a", 2)], {"a#12-22": 3, "a#0-10": 2, "a#24-34": 2}),
        (20, [("a#2-26", 3), ("b#1-3", 2)], {"a#0-10": 3, "a#12-22": 3, "b#0-9": 2}),
        (20, [{"source": "docs/a", "text": "owls hoot.", "score": 3}], {"a#24-34": 3}),
    ],
)
def test_results_are_restated_in_the_settings_units(passages, results, expected):
    setting = Setting(passages=passages, fuse=lambda _: results, alpha=1)
    hits = Workbench(TEXTS).search("pets", setting=setting)
    assert {hit.doc_id: hit.score for hit in hits} == expected


def test_both_sides_meet_on_one_passage():
    setting = Setting(passages=20, fuse=lambda _: [{"text": "dogs bark"}], alpha=0.25)
    hits = Workbench(TEXTS).search("dogs", setting=setting)
    assert [(hit.doc_id, hit.score) for hit in hits] == [("a#12-22", 1)]


def test_a_document_with_no_passages_keeps_its_grade():
    bench = Workbench({"a": "the red fox", "blank": ""}, {"fox": {"blank": 1, "gone": 1}})
    setting = Setting(passages=100, fuse=lambda query: ["blank", "gone"], alpha=0.9)
    with pytest.warns(UserWarning, match="not in the corpus"):
        assert bench.evaluate(setting, "R@10").mean["R@10"] == 1
