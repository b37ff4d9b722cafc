import numpy as np
import pytest

from evoarena.optimizers import MirroredES


def test_the_population_narrows_as_sigma_decays():
    optimizer = MirroredES(lambda _: np.zeros(500), sigma=1, half_life=1, sigma_decay=0.5)
    for _ in range(3):
        optimizer.tell(np.zeros(optimizer.population_size))
    assert optimizer.sigma == 0.5
    assert optimizer.ask().std() == pytest.approx(0.5, rel=0.02)


def test_averaging_evens_out_the_last_steps_and_leaves_the_search_as_it_is():
    plain, averaged = (MirroredES(lambda _: np.ones(30), population_size=8, averaging=n) for n in (0, 40))
    for optimizer in (plain, averaged) * 600:
        optimizer.tell(-(optimizer.ask() ** 2).sum(axis=1))
    assert (plain.ask() == averaged.ask()).all()
    assert np.linalg.norm(averaged.best) < 0.6 * np.linalg.norm(plain.best)
