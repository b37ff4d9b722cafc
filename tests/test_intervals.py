import subprocess
import sys

import numpy as np
import pytest
from scipy import stats

from evoarena.intervals import difference_estimate, mean_estimate, share_interval
from evoarena.matches.ratings import fit_ratings


@pytest.mark.parametrize("count", [2, 3, 4, 30])
def test_intervals_are_exact_for_few_samples_too(count):
    first, second = np.random.default_rng(count).normal(0, [[1], [2]], (2, count)).tolist()
    mean, difference = mean_estimate(first), difference_estimate(first, second)
    assert (mean.low, mean.high) == pytest.approx(stats.ttest_1samp(first, 0).confidence_interval())
    welch = stats.ttest_ind(second, first, equal_var=False)
    assert (difference.low, difference.high) == pytest.approx(welch.confidence_interval())
    assert share_interval(1, count) == pytest.approx(stats.binomtest(1, count).proportion_ci(method="wilson"))


@pytest.mark.parametrize("games", [0, 1, 100_000])
def test_ratings_explain_the_wins_even_where_the_better_bot_always_won(games):
    wins = np.triu(np.full((5, 5), games), 1)
    ratings = np.array(fit_ratings(wins))[:, 0]
    expected = (games + 1) / (1 + 10 ** ((ratings - ratings[:, None]) / 400)) * (1 - np.eye(5))
    assert expected.sum(axis=1) == pytest.approx(wins.sum(axis=1) + 2, abs=1e-3)
    assert ratings.sum() == pytest.approx(0, abs=1e-3)


def test_importing_the_statistics_does_not_load_scipy():
    modules = "evoarena.intervals, evoarena.matches.ratings, evoarena.worlds.life.experiments.probes"
    subprocess.run(
        [sys.executable, "-c", f"import sys, {modules}; assert 'scipy.special' not in sys.modules"], check=True
    )
