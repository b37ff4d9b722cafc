"""The strength dial."""

import dataclasses
import functools
import itertools

import numpy as np
import pytest
from support import EXAMPLES

import evoarena
from evoarena import Agent, Env, InputError, Player
from evoarena.brains.dial import Calibration
from evoarena.viewer.examples import example_agent

SUMO = str(EXAMPLES / "sumo.py")


@functools.cache
def calibrated(name):
    agent = example_agent(name)
    return Player(agent, think=min(agent.think, 300))._calibrated(Env(agent.game))


def test_even_steps_of_the_dial_are_even_steps_of_return_and_the_weakest_still_beats_random_play():
    agent = calibrated("snake")
    returns = [evoarena.evaluate(agent, strength=step / 4, episodes=600, seed=9).mean_return for step in range(5)]
    assert np.diff(returns) == pytest.approx([(returns[4] - returns[0]) / 4] * 4, rel=0.3)
    assert returns[0] > 10 * evoarena.evaluate("random", game=agent.game).mean_return
    assert returns[4] == evoarena.evaluate(agent, episodes=600, seed=9).mean_return


@pytest.mark.slow
@pytest.mark.parametrize("name", ["sumo", "connect_four"])
def test_each_step_of_the_dial_beats_the_one_below_about_as_often(name):
    agent, gains = calibrated(name), []
    for lower, upper in itertools.pairwise(np.linspace(0, 1, 6)):
        result = evoarena.evaluate(agent, against=agent, strength=upper, against_strength=lower, episodes=600, seed=9)
        points = (result.wins[0] + result.draws / 2) / 600
        gains.append(400 * np.log10(points / (1 - points)))
    assert gains == pytest.approx([agent.dial.span / 5] * 5, rel=0.5)
    result = evoarena.evaluate(agent, strength=0, episodes=600)
    assert result.wins[0] > 1.3 * result.wins[1]


def test_a_weak_agent_keeps_to_the_rules_repeats_by_its_seed_and_is_saved_with_its_strength():
    weak = dataclasses.replace(example_agent("sumo"), strength=0.3, dial=Calibration(lag=5.0))
    weak.save("weak.json")
    assert (Agent.load("weak.json").strength, Agent.load("weak.json").dial) == (0.3, weak.dial)

    def moves(seed):
        env, player, taken = Env(SUMO, 50), Player("weak.json", seed=seed), []
        for _ in range(8):
            taken.append(player.decide(env, 0))
            env.step(np.stack([taken[-1]] * 2, axis=1))
        return np.array(taken)

    assert np.array_equal(moves(1), moves(1)) and not np.array_equal(moves(1), moves(2)) and np.abs(moves(1)).max() <= 1
    is_held = (np.diff(moves(1), axis=0) == 0).all(axis=2)
    assert is_held.mean() == pytest.approx(weak.strength_dial.hold_chance(), abs=0.12)


@pytest.mark.parametrize("skill", [0.05, 0.5, 0.9])
def test_within_twenty_games_the_dial_finds_the_strength_at_which_a_person_wins_half(skill):
    rng, shares = np.random.default_rng(0), []
    for _ in range(30):
        dial = Calibration(span=1200).dial(0.5)
        for game in range(40):
            chance = 1 / (1 + 10 ** ((dial.strength() - skill) * 3))
            shares += [chance] * (game >= 20)
            dial.adapt(float(rng.random() < chance))
    assert np.mean(shares) == pytest.approx(0.5, abs=0.05) and np.std(shares) < 0.16


def test_a_player_follows_results_and_refuses_what_has_no_strength():
    player = Player(dataclasses.replace(example_agent("sumo"), dial=Calibration()), strength=0.5)
    with pytest.raises(InputError, match="has not played yet"):
        player.adapt(1)
    player.decide(Env(SUMO), 0)
    assert player.adapt(1) > 0.5 > [player.adapt(0) for _ in range(3)][-1] == player.strength
    for wrong in (
        lambda: Player("random", strength=0.5),
        lambda: Player(player._who, strength=1.5),
        lambda: player.adapt(2),
    ):
        with pytest.raises(InputError):
            wrong()
