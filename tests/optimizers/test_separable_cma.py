"""Against pycma, whose learning rates are not quite ours, so that the counts are near and not equal."""

import statistics

import cma
import numpy as np
import pytest

from evoarena.optimizers import SeparableCMA

GENES, POPULATION, SEEDS = 10, 10, (1, 2, 3)
COSTS = {
    "sphere": lambda x: (x**2).sum(axis=1),
    "ellipsoid": lambda x: (x**2 * np.logspace(0, 6, GENES)).sum(axis=1),
    "cigar": lambda x: x[:, 0] ** 2 + 1e6 * (x[:, 1:] ** 2).sum(axis=1),
    "tablet": lambda x: 1e6 * x[:, 0] ** 2 + (x[:, 1:] ** 2).sum(axis=1),
}


def evaluations(ask, tell, cost):
    """Until a cost below 1e-8, or 10,000."""
    count = 0
    while count < 10_000:
        costs = cost(np.array(population := ask(), float))
        count += len(costs)
        if costs.min() < 1e-8:
            break
        tell(population, costs)
    return count


def ours(cost, sigma, seed):
    optimizer = SeparableCMA(lambda _: np.ones(GENES), seed=seed, population_size=POPULATION, sigma=sigma)
    return evaluations(optimizer.ask, lambda _, costs: optimizer.tell(-costs), cost)


def pycma(cost, sigma, seed):
    options = {"CMA_diagonal": True, "CMA_active": False, "popsize": POPULATION, "seed": seed, "verbose": -9}
    strategy = cma.CMAEvolutionStrategy(np.ones(GENES), sigma, options)
    return evaluations(strategy.ask, lambda population, costs: strategy.tell(population, costs.tolist()), cost)


@pytest.mark.filterwarnings("ignore::UserWarning:cma")
@pytest.mark.parametrize(("name", "sigma"), [*((name, 1.0) for name in COSTS), ("sphere", 1e-4)])
def test_it_needs_about_as_many_evaluations_as_pycma(name, sigma):
    mine, theirs = (statistics.median(run(COSTS[name], sigma, seed) for seed in SEEDS) for run in (ours, pycma))
    assert theirs < 5000
    assert 0.6 < mine / theirs < 1.25
