import json
from itertools import pairwise
from pathlib import Path

import pytest

from tests.searching import Searching
from workbench.bm25 import FORMULAS
from workbench.errors import WorkbenchError
from workbench.evaluation.swaps import swaps
from workbench.judgments.model import Query
from workbench.project import Project
from workbench.settings.setting import Setting

NONE = {"k1": [], "b": []}


def source_of(**texts):
    Path("c.jsonl").write_text("\n".join(json.dumps({"id": i, "text": texts[i]}) for i in texts))
    return Searching(Project.load(corpus="c.jsonl").engine().collection)


def swaps_in(source, text, setting, a, b, keys=NONE):
    found = swaps(source.system(setting), Query("", text), a, b)
    return {key: found.get(key, []) for key in keys or found}


def test_the_b_at_which_length_outweighs_repeats():
    # With avgdl = 20, 2 / (1 - b + b * 5/20) = 4 / (1 - b + b * 50/20) at b = 1/3, whatever k1.
    source = source_of(short="cat " * 2 + "ox " * 3, long="cat " * 4 + "ox " * 46, other="ox " * 5)
    for pair in ("short", "long"), ("long", "short"):
        found = swaps_in(source, "cat", Setting(), *pair)
        assert found == {"k1": [], "b": [pytest.approx(1 / 3, abs=1e-5)]}


def test_the_k1_at_which_repeats_outweigh_a_second_term():
    # Equal lengths and idfs: 4 * (k1 + 1) / (4 + k1) = 2 at k1 = 2.
    source = source_of(both="cat dog ox ox", cats="cat cat cat cat", dogs="dog ox ox ox")
    for k1 in 0, 1.2, 2, 1000:
        found = swaps_in(source, "cat dog", Setting(k1=k1), "both", "cats")
        assert found == {"k1": [pytest.approx(2, abs=1e-4)], "b": []}


def test_ties_and_documents_that_are_no_results_never_swap():
    source = source_of(a="cat", twin="cat", longer="cat ox", other="ox")
    for other in "a", "twin", "longer", "other":
        assert swaps_in(source, "cat", Setting(), "a", other) == NONE
    assert swaps_in(source, "the", Setting(), "a", "longer") == NONE
    with pytest.raises(WorkbenchError, match="no document 'gone'"):
        swaps_in(source, "cat", Setting(), "a", "gone")


@pytest.mark.parametrize("ranker", FORMULAS)
def test_the_ranking_itself_changes_at_each_swap(ranker):
    source = Searching(Project.load(Path(__file__).parents[2]).engine().collection)
    text, setting, total = "keep fresh herbs in water", Setting(ranker), 0
    for a, b in pairwise(source.rank(text, setting, 8).doc_ids):
        for name, values in swaps_in(source, text, setting, a, b, ()).items():
            assert values == sorted(values, key=lambda v: abs(v - source.whole(setting)[name]))
            for value in values:
                sides = [setting.changed({name: value * step}) for step in (0.999, 1.001)]
                below, above = (source.rank(text, side, 1000).ranks for side in sides)
                assert (below[a] < below[b]) != (above[a] < above[b])
                total += 1
    assert total
