import numpy as np

from evoarena.optimizers import GeneticAlgorithm
from evoarena.optimizers.ranking import centred_ranks, z_scores


def marked(**settings):
    """A population in which all of member n's genes are n."""
    marks = iter(range(10_000))
    return GeneticAlgorithm(lambda rng: np.full(400, next(marks)), **{"sigma": 1e-4} | settings)


def test_offspring_carry_both_parents_genes():
    ga = marked()
    ga.tell(np.arange(24))
    counts = [np.unique(child, return_counts=True)[1] for child in ga.ask()[2:].round()]
    assert all(len(count) <= 2 for count in counts)
    assert sum(len(count) == 2 and count.min() > 150 for count in counts) >= 16


def test_the_best_two_are_copied_unchanged():
    ga = marked()
    ga.tell(-np.abs(np.arange(24) - 7.2))
    assert ga.ask()[:2].tolist() == [[7] * 400, [8] * 400]
    assert ga.best.tolist() == [7] * 400


def test_a_tournament_of_three_picks_parents_from_three_quarters_up():
    ga = marked(population_size=1000)
    ga.tell(np.arange(1000))
    assert 735 < ga.ask().mean() < 765


def test_sigma_is_a_gene_that_adapts():
    ga = GeneticAlgorithm(lambda rng: np.zeros(10), sigma=1.0, diversity_threshold=0)
    for _ in range(150):
        ga.tell(-((ga.ask() - 1) ** 2).sum(axis=1))
    assert ga.sigma < 0.05


def test_immigrants_replace_a_quarter_only_when_diversity_is_gone():
    for threshold, expected in [(0, 0), (1e6, 6)]:
        ga = marked(diversity_threshold=threshold)
        ga.tell(np.arange(24))
        assert (ga.ask().min(axis=1) > 23.5).sum() == expected


def test_equal_scores_share_a_rank_and_a_z_score():
    assert centred_ranks(np.array([3, np.nan, 1, 1, 9])).tolist() == [0.25, -0.5, -0.125, -0.125, 0.5]
    assert z_scores(np.array([0.1, 0.1, 0.1])).tolist() == [0, 0, 0]
    assert z_scores(np.array([1, 3, np.inf])).tolist() == [-1, 1, np.inf]
