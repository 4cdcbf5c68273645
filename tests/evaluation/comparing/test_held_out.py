"""The files that record what tuned a setting."""

import pytest

from workbench import Setting
from workbench.evaluation.comparing.held_out import TuningRecord, read_tunings, write_tuning
from workbench.judgments.model import Query


@pytest.mark.parametrize(
    "key, best, other", [("template", "a.json", "b.json"), ("stop", ["movie"], None)]
)
def test_a_saved_record_still_knows_its_setting(tmp_path, key, best, other):
    tuned = Setting(**{key: best})
    folds = [(Setting(**{key: other}), [Query("1", "fox")])]
    folder = tmp_path / "judgments" / "tunings"
    write_tuning(TuningRecord.of("AP", Setting(), tuned, folds), folder, tmp_path)
    [record] = read_tunings(folder, tmp_path)
    assert record.tuned(tuned) == [key]
    assert record.tuned(Setting(**{key: other})) == []
