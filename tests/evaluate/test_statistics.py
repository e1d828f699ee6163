import numpy as np
import pytest
from scipy import stats

from casemill.evaluate.statistics import difference_interval, kappa, sign_test, wilson_interval

COUNTS = [(0, 1), (0, 5), (3, 3), (7, 1), (12, 30), (480, 520), (20_000, 20_700)]


@pytest.mark.parametrize(("better", "worse"), COUNTS)
def test_the_paired_test_matches_scipy(better, worse):
    assert sign_test(better, worse) == pytest.approx(stats.binomtest(better, better + worse).pvalue, rel=1e-8)


def test_no_change_is_no_evidence():
    assert sign_test(0, 0) == 1


@pytest.mark.parametrize(("passed", "failed"), COUNTS)
def test_the_wilson_interval_matches_scipy(passed, failed):
    expected = stats.binomtest(passed, passed + failed).proportion_ci(method="wilson")

    assert wilson_interval(passed / (passed + failed), passed + failed) == pytest.approx(tuple(expected), abs=1e-12)


@pytest.mark.parametrize(("better", "worse", "same"), [(0, 0, 10), (0, 5, 26), (150, 86, 1364)])
def test_the_paired_interval_is_scipys_normal_one_with_half_a_unit_added_to_each_cell(better, worse, same):
    units, weights = better + worse + same, [better + 0.5, worse + 0.5, same + 1]
    change = stats.rv_discrete(values=([1, -1, 0], np.divide(weights, units + 2)))
    expected = stats.norm.interval(0.95, change.mean(), change.std() / np.sqrt(units + 2))

    assert difference_interval((better - worse) / units, (better + worse) / units, units) == pytest.approx(expected)


def test_kappa_is_agreement_beyond_scipys_expected_frequencies():
    table = np.array([[20, 5], [10, 15]])
    chance = np.trace(stats.contingency.expected_freq(table))

    found = kappa({(bool(one), bool(other)): int(count) for (one, other), count in np.ndenumerate(table)})

    assert found == pytest.approx((np.trace(table) - chance) / (table.sum() - chance))
    assert kappa({(True, True): 9}) is None
    assert kappa({}) is None
