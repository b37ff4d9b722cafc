"""The value learner."""

import dataclasses
import json

import numpy as np
import pytest
from search_games import MARKET, PILE, TAKES, trained
from support import EXAMPLES

import evoarena
from evoarena import Agent, InputError, Player
from evoarena.brains.operations import Digit
from evoarena.brains.tuple_encoder import TupleEncoder
from evoarena.brains.variants import blinded
from evoarena.learners.value import descent
from evoarena.learners.value.self_play import Samples
from evoarena.learners.value.survey import _digit
from evoarena.learners.value.weights import Shape, Weights

SMALL = {"validation_episodes": 6, "policy_units": 16}


def wins(left):
    return any(wins_by(left, take) for take in TAKES if take <= left)


def wins_by(left, take):
    return take == left or wins(left - take) == (take == 2 and left % 5 == 0)


def test_auto_chooses_it_for_turns_and_its_policy_alone_learns_perfect_play():
    said = []
    agent = evoarena.train(PILE, epochs=3, notify=said.append).champion
    assert "The learner is 'value': it is a game of turns that a search may copy." in said
    for left in filter(wins, range(1, 17)):
        chances = Player(agent, think=0).probabilities([left / 20], [take <= left for take in TAKES])
        assert wins_by(left, TAKES[chances.argmax()])


def test_a_run_resumes_exactly_and_any_number_of_workers_gives_the_same():
    whole = evoarena.train(MARKET, run="whole", epochs=2, workers=1, settings=SMALL)
    evoarena.train(MARKET, run="parts", epochs=1, workers=2, settings=SMALL)
    assert evoarena.train(MARKET, run="parts", epochs=2, workers=3).digest == whole.digest
    assert evoarena.train(MARKET, run="other", epochs=2, seed=1, settings=SMALL).digest != whole.digest


def test_an_agent_survives_its_file_with_its_search():
    (agent := trained(MARKET).thinking(77)).save("agent.json")
    again = Agent.load("agent.json")
    assert (again.network, again.think, again.genome.tobytes()) == (agent.network, 77, agent.genome.tobytes())


@pytest.mark.parametrize("change", [{"tuples": [[0, 9]]}, {"tuples": []}, {"units": 7}, {"digits": [[1, 0, 0]]}])
def test_malformed_tuples_in_a_file_are_refused(change, tmp_path):
    data = json.loads(trained(PILE).file_text(tmp_path / "agent.json"))
    data["network"]["value"]["encoder"] |= change
    (tmp_path / "agent.json").write_text(json.dumps(data))
    with pytest.raises(InputError, match=r"tuple|digit"):
        Agent.load(tmp_path / "agent.json")


@pytest.mark.parametrize(
    ("game", "settings", "cause"),
    [
        (dataclasses.replace(PILE, perfect_information=False), {}, "neither perfect_information nor redeal"),
        (dataclasses.replace(PILE, acting=None), {}, "does not declare `acting`"),
        (MARKET, {"stand_ins": "host=random"}, "cannot have stand-ins"),
        (PILE, {"population_size": 8}, "belongs to the learner 'evolution'"),
    ],
)
def test_what_it_cannot_take_is_refused_with_the_cause(game, settings, cause):
    with pytest.raises(InputError, match=cause):
        evoarena.train(game, learner="value", epochs=1, settings=settings)


@pytest.mark.parametrize(
    ("values", "apart"),
    [
        ([0, 1], [0, 1]),
        ([-1, 0, 1], [-1, 0, 1]),
        ([0, 1 / 13, 5 / 13], np.arange(14) / 13),
        ([0, 3, 4], range(5)),
        ([0, 0.01, 0.1], np.arange(101) / 100),
    ],
)
def test_each_even_step_of_a_sense_is_a_digit_of_its_own(values, apart):
    per_unit, least, kinds = _digit(np.array(values, np.float32))
    assert (np.rint(np.multiply(apart, per_unit)) - least).tolist() == list(range(kinds))


def test_a_continuous_sense_gets_even_bins():
    assert _digit(np.random.default_rng(0).uniform(-1, 1, 1000).astype(np.float32)) == Digit(16, -16, 33)


ENCODER = TupleEncoder(((1, 0, 3), (1, 0, 2), (1, 0, 4)), ((0, 1), (2,), (2, 0)), 32)


@pytest.mark.parametrize("is_policy", [False, True])
def test_a_step_of_descent_follows_finite_differences(is_policy):
    shape, rng = Shape(ENCODER, 3), np.random.default_rng(0)
    weights = Weights(*[np.zeros((1, shape.size), np.float32)] * 4, np.zeros(3)).copy().values[0]
    shape.randomise(weights, rng)
    shape.parts(weights)[0][-1] += 1  # every unit is on, so that none leaks
    digits, targets = np.array([[2, 1, 3]], np.uint8), np.array([[0.5, -0.2, 0.1]], np.float32)
    samples = Samples(digits, np.zeros(1, np.uint8), targets, np.array([[1, -np.inf, 0]], np.float32))

    def loss(numbers):
        table, head, biases = shape.parts(numbers)
        outputs = head @ table[[2 + 3 * 1, 6 + 3, 10 + 3 + 4 * 2, -1]].sum(axis=0).clip(min=0) + biases
        if not is_policy:
            return 0.5 * np.square(outputs - targets[0]).sum()
        return -(np.array([np.e, 1]) / (np.e + 1) @ (outputs[::2] - np.log(np.exp(outputs[::2]).sum())))

    before, order, rates = weights.astype(float), np.zeros(1, np.int64), descent.Rates(*np.float32([0.4, 0.1]))
    if is_policy:
        descent.learn_policy(shape.model(weights), samples, order, rates, 1.0)
    else:
        descent.learn_values(shape.model(weights), samples, order, rates, False, 0.0, 1.0)
    gradient = [(loss(before + step) - loss(before - step)) / 2e-6 for step in 1e-6 * np.eye(shape.size)]
    assert np.abs(gradient).max() > 0.05
    assert (before - weights) / 0.1 == pytest.approx(gradient, abs=1e-4)


def test_a_blinded_agent_plays_as_if_those_senses_were_0():
    agent = trained(MARKET).role("guest")
    seeing, blind = agent.brain(), blinded(agent, [0]).brain()
    assert blind.step([0.75, 0.25]).tolist() == seeing.step([0, 0.25]).tolist() != seeing.step([0.75, 0.25]).tolist()


@pytest.mark.slow
def test_in_connect_four_thinking_helps_levels_use_it_and_the_audit_passes():
    evoarena.train(EXAMPLES / "connect_four.py", run="four", epochs=4, settings={"policy_units": 16, "think": 1000})
    result = evoarena.evaluate("four", against="four", against_think=0)
    assert result.wins[0] >= 75
    roster = evoarena.roster("four", levels=3, out="levels")
    thinks = [Agent.load(level.file).positions for level in roster.levels]
    assert thinks == [level.think for level in roster.levels] == sorted(thinks) and thinks[0] <= 1 < thinks[2] == 1000
    assert evoarena.audit("four").passed
