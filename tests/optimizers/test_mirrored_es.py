import numpy as np
import pytest

from evoarena.optimizers import MirroredES


def test_the_population_narrows_as_sigma_decays():
    optimizer = MirroredES(lambda _: np.zeros(500), sigma=1, half_life=1, sigma_decay=0.5)
    for _ in range(3):
        optimizer.tell(np.zeros(optimizer.population_size))
    assert optimizer.sigma == 0.5
    assert optimizer.ask().std() == pytest.approx(0.5, rel=0.02)
