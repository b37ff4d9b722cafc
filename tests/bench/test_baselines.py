import numpy as np
import pytest

from evoarena.bench.baselines import numpy_pass
from evoarena.bench.kart import by_network, our_pass
from evoarena.worlds.kart.kart_settings import KartSettings


@pytest.mark.parametrize("episodes", [1, 8])
def test_the_baseline_does_the_same_work(episodes):
    network, rng = KartSettings().network, np.random.default_rng(0)
    genomes = rng.normal(0, 0.2, (16, network.genes)).astype(np.float32)
    inputs = rng.uniform(-1, 1, (16, 9, episodes, 40)).astype(np.float32)
    ours = by_network(our_pass(network, genomes, inputs)(), episodes)
    assert ours == pytest.approx(numpy_pass(network, genomes, inputs)(), abs=1e-4)
