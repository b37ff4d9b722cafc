import copy
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evoarena import Brain, Dense, InputError, Lstm, Network, kart
from evoarena.brains.forward import plan_of, run_sequence, side_by_side
from evoarena.worlds.kart.kart_settings import KartSettings

DEFAULT = KartSettings().network
FUNCTIONS = {
    "linear": lambda z: z,
    "tanh": np.tanh,
    "sigmoid": lambda z: 1 / (1 + np.exp(-z)),
    "relu": lambda z: max(z, 0),
}


def twin(network, genome, inputs):
    """The forward pass in float64, straight from the textbook, reading the genome in order by itself."""
    genes, width, layers = iter(genome.astype(float)), network.inputs, []
    for layer in network.layers:
        shape = (width + layer.units + 1, 4 * layer.units) if isinstance(layer, Lstm) else (width + 1, layer.units)
        matrix = np.fromiter(genes, float, shape[0] * shape[1]).reshape(shape)
        layers.append((layer, matrix, np.zeros(layer.units), np.zeros(layer.units)))
        width = layer.units
    assert next(genes, None) is None
    sigmoid = FUNCTIONS["sigmoid"]
    for x in inputs:
        for layer, matrix, h, c in layers:
            if isinstance(layer, Lstm):
                i, f, g, o = np.split(np.concatenate([x, h, [1]]) @ matrix, 4)
                c[:] = sigmoid(f) * c + sigmoid(i) * np.tanh(g)
                x = h[:] = sigmoid(o) * np.tanh(c)
            else:
                sums = np.append(x, 1) @ matrix
                x = np.array([FUNCTIONS[name](z) for name, z in zip(layer.unit_activations, sums, strict=True)])
        yield x


def outputs(network, genome, inputs):
    brain = Brain(network, genome)
    return np.array([brain.step(x) for x in inputs])


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def genome(rng):
    return rng.normal(0, 0.25, DEFAULT.genes).astype(np.float32)


def test_default_network_has_4352_genes():
    assert (str(DEFAULT), DEFAULT.genes) == ("40 → 20 → LSTM 20 → 12", 4352)


@pytest.mark.parametrize("trained", [False, True])
def test_forward_pass_matches_its_twin_over_1000_steps(rng, genome, trained):
    genome = kart.load_agent("champion").genome if trained else genome
    inputs = rng.uniform(-1, 1, (1000, 40)).astype(np.float32)
    expected = np.array(list(twin(DEFAULT, genome, inputs)))
    assert np.abs(outputs(DEFAULT, genome, inputs) - expected).max() < 1e-4 * max(10, np.abs(expected).max())


units = st.integers(1, 27)
names = st.sampled_from(list(FUNCTIONS))
mixed = st.lists(names, min_size=1, max_size=13).map(lambda chosen: Dense(len(chosen), chosen))


@given(units, st.lists(st.builds(Lstm, units) | st.builds(Dense, units, names) | mixed, min_size=1, max_size=4))
def test_any_stack_matches_its_twin(width, layers):
    network, rng = Network(width, layers), np.random.default_rng(1)
    genome, inputs = rng.normal(0, 0.3, network.genes).astype(np.float32), rng.uniform(-1, 1, (12, width))
    assert np.abs(outputs(network, genome, inputs) - list(twin(network, genome, inputs))).max() < 1e-4


def test_eight_genomes_side_by_side_act_as_they_do_alone(rng):
    genomes = np.array([DEFAULT.random_genome(rng) for _ in range(8)])
    inputs, together = rng.uniform(-1, 1, (20, 40, 8)).astype(np.float32), np.zeros((20, 12, 8), np.float32)
    run_sequence(plan_of(DEFAULT), side_by_side(genomes), plan_of(DEFAULT).new_values(), inputs, together)
    for lane in range(8):
        assert np.array_equal(together[..., lane], outputs(DEFAULT, genomes[lane], inputs[..., lane]))


def test_outputs_depend_on_every_input(genome):
    resting = Brain(DEFAULT, genome).step(np.zeros(40))
    for nudge in np.eye(40):
        assert np.abs(Brain(DEFAULT, genome).step(nudge) - resting).max() > 1e-3


def test_biases_reach_the_outputs():
    assert Brain(Network(1, [Dense(2, "linear")]), [0, 0, 0.25, -3]).step([0]).tolist() == [0.25, -3]


def test_layers_chain():
    network = Network(1, [Dense(1, "linear")] * 3)
    assert Brain(network, [2, 1, 3, 1, 5, 1]).step([1]).tolist() == [((2 + 1) * 3 + 1) * 5 + 1]


def test_each_gene_has_a_weight_of_its_own(rng, genome):
    inputs = rng.uniform(-1, 1, (3, 40))
    seen = {outputs(DEFAULT, genome, inputs).tobytes()}
    for gene in range(DEFAULT.genes):
        mutant = genome.copy()
        mutant[gene] += 0.5
        seen.add(outputs(DEFAULT, mutant, inputs).tobytes())
    assert len(seen) == DEFAULT.genes + 1


def test_initial_weights_take_both_signs_and_cells_remember(rng):
    matrices = DEFAULT.matrices(DEFAULT.random_genome(rng))
    for matrix in matrices:
        assert 0.4 < (matrix[:-1] > 0).mean() < 0.6
        assert 0.4 < (matrix[:-1] < 0).mean() < 0.6
    assert matrices[1][-1].tolist() == [0] * 20 + [1] * 20 + [0] * 40


def test_memory_matters_until_it_is_reset(genome):
    brain, x = Brain(DEFAULT, genome), np.ones(40)
    first, second = brain.step(x), brain.step(x)
    brain.reset()
    assert not np.allclose(first, second)
    assert np.array_equal(brain.step(x), first)


@pytest.mark.parametrize("duplicate", [Brain.copy, copy.copy, copy.deepcopy])
def test_copies_share_no_state(rng, genome, duplicate):
    inputs = rng.uniform(-1, 1, (2, 40))
    expected = outputs(DEFAULT, genome, inputs)[1]
    brain = Brain(DEFAULT, genome)
    brain.step(inputs[0])
    other = duplicate(brain)
    genome[:] = 0
    assert np.array_equal(brain.step(inputs[1]), expected)
    brain.reset()
    assert np.array_equal(other.step(inputs[1]), expected)


def test_activations_are_the_live_values(genome):
    brain, x = Brain(DEFAULT, genome), np.linspace(-1, 1, 40)
    output = brain.step(x)
    dense, lstm, last = brain.activations()
    first, second, _ = DEFAULT.matrices(genome)
    assert np.allclose(dense.output, np.tanh(np.append(x, 1) @ first), atol=1e-5)
    i, f, g, o = np.split(np.concatenate([dense.output, np.zeros(20), [1]]) @ second, 4)
    sigmoid = FUNCTIONS["sigmoid"]
    assert np.allclose(lstm.forget, sigmoid(f), atol=1e-5)
    assert np.allclose(lstm.cell, sigmoid(i) * np.tanh(g), atol=1e-5)
    assert np.allclose(lstm.output, sigmoid(o) * np.tanh(lstm.cell), atol=1e-5)
    assert np.array_equal(last.output, output)


def test_stepping_keeps_no_memory(genome):
    brain, x, out = Brain(DEFAULT, genome), np.ones(40, np.float32), np.zeros(12, np.float32)
    assert brain.step(x, out=out) is out
    tracemalloc.start()
    for _ in range(2000):
        brain.step(x, out=out)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20_000


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Brain(DEFAULT, np.zeros(4351)), "needs 4352 weights"),
        (lambda: Brain(DEFAULT, np.zeros(4352)).step(np.zeros(39)), "expected 40 inputs"),
        (lambda: Dense(3, "swish"), "unknown activation 'swish'"),
        (lambda: Dense(3, ("tanh",)), "expected 3 activations"),
        (lambda: Lstm(0), "at least 1"),
        (lambda: Network(4, [Lstm(10_000)]), "the limit is"),
    ],
)
def test_misfits_are_refused(make, message):
    with pytest.raises(InputError, match=message):
        make()
