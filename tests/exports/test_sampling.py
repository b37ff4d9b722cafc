"""Exports of agents that sample their choices."""

import dataclasses
import json
import math

import numpy as np
import onnxruntime
import pytest
from runtimes import RUNTIMES, run_export
from shaped_agents import agent_of

import evoarena
from evoarena import Player
from evoarena.exports import portable
from evoarena.exports.agent_source import sources_of
from evoarena.exports.exporter import ExportOptions
from evoarena.exports.strength_source import _CHANCE

GREEDY = agent_of("plain", np.random.default_rng(4))[1]  # it steers, and chooses one of three gears and two horns
AGENT = dataclasses.replace(GREEDY, samples=True)
SENSES, ALLOWED, DRAWS = [0.9, -0.8, 0.7], [1, 0, 1, 1, 1], 4000
DECIDE = ("decide", SENSES)


def dice_in_python(seed):
    names = vars(portable) | {"floor": math.floor, "exp": math.exp}
    exec(_CHANCE, names)
    (dice := names["Chance"]()).set_seed(seed)
    return dice


def choices_in_python(seed, count):
    """A choice is the first option at which the chances add up to more than the dice."""
    dice, chances = dice_in_python(seed), np.split(Player(AGENT).probabilities(SENSES, ALLOWED), [3])
    return [[np.searchsorted(own.cumsum(), dice.uniform(), "right") for own in chances] for _ in range(count)]


@pytest.mark.slow
@pytest.mark.parametrize("language", RUNTIMES)
def test_code_draws_by_the_agents_probabilities_and_repeats_only_with_a_seed(language):
    seeds = [7, -3, 1_700_000_000_000]
    lines = [("allow", ALLOWED), *[DECIDE] * 50, ("new",), *[DECIDE] * 50, ("seed", 0), *[DECIDE] * DRAWS]
    lines += [line for seed in seeds for line in [("seed", seed), *[DECIDE, ("reset",)] * 50]]
    actions = np.array(run_export(AGENT, language, [*lines, ("allow", [0, 0, 0, 0, 1]), DECIDE]))
    first, second, many, *seeded, forced = np.split(actions[:, 1:].astype(int), np.cumsum([50, 50, DRAWS, 50, 50, 50]))
    chances = Player(AGENT).probabilities(SENSES, ALLOWED)
    frequencies = np.concatenate([np.bincount(many[:, 0], minlength=3), np.bincount(many[:, 1])]) / DRAWS
    assert frequencies == pytest.approx(chances, abs=0.025)
    assert frequencies[1] == 0 and np.abs(chances - 0.5).min() > 0.05
    assert first.tolist() != second.tolist()
    assert [one.tolist() for one in seeded] == [choices_in_python(seed, 50) for seed in seeds]
    assert forced.tolist() == [[0, 1]]
    assert actions[:, 0] == pytest.approx(AGENT.brain().step(SENSES)[0], abs=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize("language", RUNTIMES)
def test_an_agent_that_does_not_sample_takes_a_seed_and_ignores_it(language):
    actions = run_export(GREEDY, language, [("seed", 1), *[DECIDE] * 20])
    assert np.array(actions) == pytest.approx(np.tile(GREEDY.decode(GREEDY.brain().step(SENSES)), (20, 1)), abs=1e-5)


def test_neighbouring_seeds_give_even_and_unrelated_numbers():
    numbers = np.array([[dice.uniform() for _ in range(3)] for dice in map(dice_in_python, range(4000))])
    pairs = [numbers[:, :2], numbers[:, 1:], *(column.reshape(-1, 2) for column in numbers.T)]
    for pair in pairs:
        counts = np.histogram2d(*pair.T, bins=5, range=[(0, 1)] * 2)[0]
        assert ((counts - counts.mean()) ** 2 / counts.mean()).sum() < 52  # χ² of 24 degrees, at 0.1%


def test_only_the_header_of_an_agent_that_samples_says_so():
    options = ExportOptions("agent", 1, 0, None, lambda _: None)
    assert ["at random" in sources_of(one, options, ".js").classes[0].about for one in (AGENT, GREEDY)] == [True, False]


@pytest.mark.parametrize("agent", [AGENT, GREEDY], ids=["samples", "greedy"])
def test_onnx_tells_its_caller_to_sample(agent):
    evoarena.export(agent, to="onnx", out="agent.onnx", notify=(notices := []).append)
    model = onnxruntime.InferenceSession("agent.onnx", providers=["CPUExecutionProvider"]).get_modelmeta()
    assert json.loads(model.custom_metadata_map["samples"]) is agent.samples
    assert json.loads(model.custom_metadata_map["option_counts"]) == [0, 3, 2]
    assert ("softmax" in "".join(notices), "softmax" in model.description) == (agent.samples,) * 2
