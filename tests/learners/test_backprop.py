"""PPO's gradient against finite differences of a slow twin of its loss, in doubles."""

import numpy as np
import pytest
from shaped_agents import SHAPES, agent_of, random_senses, shaped

from evoarena import Agent, Dense, Scaling
from evoarena.brains.controls import Choice, spans
from evoarena.brains.operations import Activate, Affine, Convolve, Copy, OneHot, Pool
from evoarena.brains.variants import blinded
from evoarena.games.networks import network_for
from evoarena.games.senses import Grid, flattened
from evoarena.games.spec import Spec
from evoarena.learners.gradient import objective
from evoarena.learners.gradient.networks import critic_for, new_model, parts_of, with_weights
from evoarena.learners.gradient.samples import ADVANTAGE, LOG_CHANCE, SENSES, TARGET, sample_width

TERMS = objective.Terms(
    clip=0.2,
    entropy=0.3,
    magnet=0.2,
    deviation_bonus=0.1,
    advantage_centre=0.1,
    advantage_spread=1.5,
    value_centre=0.0,
    value_spread=1.0,
)


def outputs_of(network, genome, senses, *, is_activated=False):
    """Each operation as its docstring has it."""
    program = network.program
    table = np.zeros((len(senses), program.rows + 1))
    table[:, : senses.shape[1]] = senses
    for step in program.operations:
        target = table[:, step.target.rows]
        match step:
            case Affine(sources):
                matrix = step.matrix(genome)
                target[:] = np.hstack([table[:, source.rows] for source in sources]) @ matrix[:-1] + matrix[-1]
            case Convolve():
                matrix = step.matrix(genome)
                target[:] = (table[:, step.input_rows()] @ matrix[:-1] + matrix[-1]).reshape(target.shape)
            case Activate(vector, start, stop, function):
                if is_activated or not (vector == program.outputs or vector.name == "other_outputs"):
                    part = target[:, start:stop]
                    part[:] = np.tanh(part) if function == "tanh" else part.clip(min=0)
            case Copy(source, start, count, _, at):
                target[:, at : at + count] = table[:, source.rows][:, start : start + count]
            case OneHot(source, start, kinds):
                cells = table[:, source.rows][:, start : start + target.shape[1] // kinds]
                target[:] = (cells[..., None] == np.arange(kinds)).reshape(target.shape)
            case Pool(source, _, present):
                units = table[:, source.rows].reshape(len(table), len(present), -1) * (table[:, present, None] > 0)
                target[:] = np.hstack([units.max(axis=1), units.mean(axis=1)])
    return table[:, program.outputs.rows]


def loss_parts(spec, network, weights, samples):
    """Each sample's log chance, and the rest of its loss."""
    senses, drawn, flags = np.split(samples[:, SENSES:], np.cumsum([len(spec.senses) + 1, len(spec.actions)]), axis=1)
    genome, deviations, critic = np.split(weights, np.cumsum([network.genes, len(spec.actions)]))
    outputs = outputs_of(network, genome, senses[:, :-1])
    log_chance, rest = 0, 0.5 * (outputs_of(critic_for(network), critic, senses)[:, 0] - samples[:, TARGET]) ** 2
    for action, (own, options) in enumerate(spans(spec.actions)):
        if options is None:
            mean = outputs[:, own.start]
            log_chance -= 0.5 * ((drawn[:, action] - mean) / np.exp(deviations[action])) ** 2 + deviations[action]
            rest += 0.01 * (np.abs(mean) - 2).clip(min=0) ** 2 - TERMS.deviation_bonus * deviations[action]
        else:
            logs = np.where(flags[:, options] > 0, outputs[:, own], -1e3)
            logs -= np.log(np.exp(logs).sum(axis=1, keepdims=True))
            log_chance += logs[np.arange(len(logs)), drawn[:, action].astype(int)]
            rest += (np.exp(logs) * ((TERMS.entropy + TERMS.magnet) * logs + TERMS.magnet * flags[:, options])).sum(1)
    return log_chance, rest


def loss(spec, network, weights, samples):
    log_chance, rest = loss_parts(spec, network, weights, samples)
    ratio, advantage = np.exp(log_chance - samples[:, LOG_CHANCE]), (samples[:, ADVANTAGE] - 0.1) / 1.5
    return (rest - np.minimum(ratio * advantage, ratio.clip(0.8, 1.2) * advantage)).sum()


@pytest.mark.parametrize("name", SHAPES)
def test_the_gradient_is_that_of_finite_differences(name):
    (spec, network), rng, count = shaped(name), np.random.default_rng(0), 130
    genomes = [one.random_genome(rng) + rng.normal(0, 0.1, one.genes) for one in (network, critic_for(network))]
    weights = np.concatenate([genomes[0], rng.normal(0, 0.3, len(spec.actions)), genomes[1]], dtype=np.float32)
    weights[network.genes - 1] += 2  # so that some values are saturated
    samples = rng.normal(size=(count, sample_width(spec))).astype(np.float32)
    samples[:, SENSES : SENSES + len(spec.senses)] = random_senses(spec, count, rng)
    drawn, flags = np.split(samples[:, SENSES + len(spec.senses) + 1 :], [len(spec.actions)], axis=1)
    flags[:] = (flags > -0.5) * rng.uniform(1, 3, flags.shape)
    for action, (_, options) in enumerate(spans(spec.actions)):
        if options:
            drawn[:, action] = rng.integers(options.stop - options.start, size=count)
            flags[np.arange(count), options.start + drawn[:, action].astype(int)] = 1
    samples[:, LOG_CHANCE] = loss_parts(spec, network, weights.astype(float), samples)[0] + rng.normal(0, 0.2, count)

    gradient, tallies, parts = np.zeros(len(weights)), 0, parts_of(spec, network)
    for which, part in enumerate(parts):
        model = with_weights(new_model(spec, network, which), weights[part], None)
        totals = np.ones(len(model.weights) + objective.TALLIES, np.float32)
        sums = np.zeros((len(totals), 8), np.float32)
        objective.loss_gradient(model, TERMS, samples, rng.permutation(count), sums, totals)
        gradient[part], tallies = totals[: -objective.TALLIES], tallies + totals[-objective.TALLIES :]
        assert not sums.any()
    assert tallies[objective.LOSS] + tallies[objective.VALUE_LOSS] == pytest.approx(
        loss(spec, network, weights.astype(float), samples), rel=1e-4
    )
    operations = [(one.gene, one.genes) for one in network.program.weighted] + [(network.genes, len(spec.actions))]
    operations += [(parts[1].start + one.gene, one.genes) for one in critic_for(network).program.weighted]
    for first, genes in operations:
        step = np.zeros(len(weights))
        step[first : first + genes] = 1e-8 * rng.normal(size=genes)
        rise = loss(spec, network, weights + step, samples) - loss(spec, network, weights - step, samples)
        assert gradient @ step * 1e8 == pytest.approx(rise / 2 * 1e8, rel=1e-3, abs=1e-3)


@pytest.mark.parametrize("name", SHAPES)
def test_a_brain_carries_out_the_operations_and_its_agent_survives_its_file(name):
    spec, agent = agent_of(name, rng := np.random.default_rng(1))
    agent.save("agent.json")
    brain, senses = Agent.load("agent.json").brain(), random_senses(spec, 9, rng)
    expected = outputs_of(agent.network, agent.genome, senses, is_activated=True)
    assert np.abs([brain.step(row) for row in senses] - expected).max() < 1e-4 < np.ptp(expected, axis=0).max()


def test_the_order_of_entities_is_no_matter_and_absent_ones_do_not_count():
    spec, agent = agent_of("crowd", rng := np.random.default_rng(2))
    senses = random_senses(spec, 1, rng)[0]
    senses[:12] = [1, 0.5, 0.2, 0, 0, 0, 1, -0.4, 0.9, 0, 0, 0]
    other = np.concatenate([[0, 0.7, 0.7, 1, -0.4, 0.9, 0, 0, 0, 1, 0.5, 0.2], senses[12:]])
    assert agent.brain().step(senses) == pytest.approx(agent.brain().step(other), abs=1e-6)


def test_the_weights_of_a_choice_of_cells_do_not_grow_with_its_options():
    def head_genes(side):
        names, structures = flattened([Grid("board", side, side, kinds=3)])
        spec = Spec(name="", senses=names, structures=structures, actions=(Choice("cell", side**2),), max_steps=1)
        return sum(one.genes for one in network_for(spec, [Dense(8)]).program.weighted[-3:])

    assert head_genes(3) == head_genes(9)


def test_structures_can_be_scaled_and_knocked_out():
    spec, agent = agent_of("crowd", rng := np.random.default_rng(3))
    senses, spreads = random_senses(spec, 1, rng)[0], [*[1, 2, 3] * 4, *[255, 10] * 85]
    scaled = Agent(**vars(agent) | {"inputs": Scaling([0] * len(spreads), spreads)})
    assert scaled.brain().step(senses * spreads) == pytest.approx(agent.brain().step(senses), abs=1e-5)
    dark = np.concatenate([senses[:12], 0 * senses[12:]])
    assert blinded(agent, spec.groups["view"]).brain().step(senses) == pytest.approx(agent.brain().step(dark), abs=1e-6)
