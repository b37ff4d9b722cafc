"""The kart and the racer as Envs."""

import dataclasses

import numpy as np
import pytest

import evoarena
from evoarena import Env, Player, kart
from evoarena.brains import variants
from evoarena.games.loading import game_of
from evoarena.games.rounds import Round
from evoarena.matches.playing import play_plainly

WORLDS = [("kart", "champion"), ("racer", "racer")]


def drive(env, player, steps):
    return np.array([env.step(player.decide(env)[:, None])[0] for _ in range(steps)])


@pytest.mark.parametrize("name", ["champion", "racer"])
@pytest.mark.parametrize("rate", [None, 10])
def test_the_batch_gives_exactly_what_the_fused_kernel_does(name, rate):
    agent = kart.load_agent(name)
    agent = dataclasses.replace(agent, decisions_per_second=rate or agent.decisions_per_second)
    genomes = np.array([agent.genome, variants.random_twin(agent, np.random.default_rng(0)).genome])
    game, episodes = game_of(agent, None, print), Round.of(np.arange(9) + 40)
    game.batch_size = 11  # so that episodes have other lanes and neighbours than in the fused kernel
    fused, plain = game.play_fused(agent, genomes, episodes), play_plainly(game, agent, genomes, episodes)
    np.testing.assert_equal([plain.returns, plain.steps], [fused.returns, fused.steps])
    assert fused.own[0].mean() > fused.own[1].mean() + game.least_gain


@pytest.mark.parametrize(("world", "name"), WORLDS)
def test_rewards_come_along_the_way_and_sum_to_the_return(world, name):
    env = Env(world, count=9, notify=pytest.fail)
    rewards = drive(env, Player(name), 1801)
    assert env.is_cut().all() and not rewards[-1].any()
    assert rewards.sum(axis=0) == pytest.approx(env.returns())
    assert (rewards[:600].sum(axis=0) > env.returns() / 6).all()


@pytest.mark.parametrize(("world", "name"), WORLDS)
def test_a_reset_of_one_episode_leaves_its_neighbours_and_a_copy_alone(world, name):
    env = Env(world, count=10)
    drive(env, Player(name), 40)
    twin = env.copy()
    env.reset([2], seed=7)
    rewards, undisturbed = (drive(each, Player(name), 40) for each in (env, twin))
    np.testing.assert_equal(np.delete(rewards, 2, axis=1), np.delete(undisturbed, 2, axis=1))
    np.testing.assert_equal(rewards[:, 2], drive(Env(world, seed=7), Player(name), 40)[:, 0])


@pytest.mark.parametrize("name", ["champion", "racer"])
def test_a_shipped_agent_beats_random_play(name):
    assert evoarena.evaluate(name, against="random", episodes=4, workers=1).wins == (4, 0)
