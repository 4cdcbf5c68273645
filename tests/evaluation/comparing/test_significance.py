import pytest
from scipy import stats

from workbench.evaluation.comparing.significance import t_inference


@pytest.mark.parametrize("freedom", [1, 2, 3.7, 52, 5000])
@pytest.mark.parametrize("t", [0, 1e-9, 0.3, -1.7, 2, 6, 30])
def test_the_t_distribution_equals_scipy(t, freedom):
    found = t_inference(2 * t, 2, freedom)
    assert found.p == pytest.approx(2 * stats.t.sf(abs(t), freedom), rel=1e-8)
    assert found.interval == pytest.approx(stats.t.interval(0.95, freedom, 2 * t, 2))
