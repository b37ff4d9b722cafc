"""The forward pass against hand-vectorised C, on one core. Both must give the same outputs. Needs AVX2."""

import numpy as np
from native import address, load_c

from evoarena import kart, seeds
from evoarena.bench.kart import by_network, our_pass
from evoarena.bench.timing import best_rates, one_core
from evoarena.kernels.records import aligned_zeros

NETWORKS, STEPS = 64, 300


def c_pass(library, genomes, inputs):
    """With the arguments and the outputs of the baselines in evoarena.bench."""
    is_single = inputs.shape[2] == 1
    function = library.one_episode if is_single else library.eight_episodes
    lanes = aligned_zeros(inputs.swapaxes(2, 3).shape)
    lanes[:] = inputs.swapaxes(2, 3)
    outputs = aligned_zeros((NETWORKS, STEPS, *((16, 1) if is_single else (12, 8))))

    def run():
        function(address(genomes), NETWORKS, STEPS, address(lanes), address(outputs))
        return outputs[:, :, :12].swapaxes(2, 3)

    return run


def main() -> None:
    library, rng, network = load_c("forward.c"), seeds.stream(0, "bench"), kart.load_agent("champion").network
    genomes = np.array([network.random_genome(rng) for _ in range(NETWORKS)])
    for episodes in (1, 8):
        inputs = rng.uniform(-1, 1, (NETWORKS, STEPS, episodes, network.inputs)).astype(np.float32)
        passes = {"ours": our_pass(network, genomes, inputs), "C": c_pass(library, genomes, inputs)}
        assert np.abs(by_network(passes["ours"](), episodes) - passes["C"]()).max() < 1e-4
        with one_core():
            rates = best_rates({name: lambda run=run: run().size // 12 for name, run in passes.items()}, rounds=100)
        print(
            f"{episodes} at a time: ours {rates['ours'] / 1e6:.2f} M steps/s, C {rates['C'] / 1e6:.2f}, "
            f"ratio {rates['ours'] / rates['C']:.2f}"
        )


if __name__ == "__main__":
    main()
