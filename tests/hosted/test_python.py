# ruff: noqa: E501
"""Games in plain Python, and PettingZoo's environments."""

from pathlib import Path

import numpy as np
import pytest
from hosting import SMALL_PPO, line_of

import evoarena
from evoarena import Env, Player, custom

WITH_CLASSES = """
import random
from evoarena import custom

class Walker:
    def __init__(self):
        self.place = random.choice([-2, -1, 1, 2])

class State:
    steps: int
    trail: list = []

def reset(state, dice):
    state.walker = Walker()

def sense(state, senses):
    senses[:] = state.walker.place / 2, len(state.trail) / 4

def act(state, actions, dice):
    state.steps += 1
    state.trail.append(state.walker.place)
    state.walker.place += 2 * int(actions[0]) - 1
    return float(state.walker.place == 0), state.walker.place == 0

WORLD = custom.World(name="walk", state=State, senses=["place", "time"], actions=[custom.Choice("way", 2)], max_steps=4,
                     reset=reset, sense=sense, act=act)
"""
ZOO = """
import numpy as np
from gymnasium import spaces
from pettingzoo import ParallelEnv
from pettingzoo.utils import parallel_to_aec

class Signal(ParallelEnv):
    '''The speaker sees a number and says one of three words, and the listener pushes by what it has heard.'''
    metadata, render_mode, possible_agents = {"name": "signal"}, None, ["speaker_0", "listener_0"]
    seen = {"speaker_0": spaces.Box(0, 900, (1,)), "listener_0": spaces.Discrete(4)}
    done = {"speaker_0": spaces.Discrete(3, start=1), "listener_0": spaces.Box(0, 10, (1,))}

    def observation_space(self, agent):
        return self.seen[agent]

    def action_space(self, agent):
        return self.done[agent]

    def look(self, word):
        return {"speaker_0": np.float32([self.number]), "listener_0": word}

    def reset(self, seed=None, options=None):
        self.agents, self.steps, self.number = self.possible_agents[:], 0, np.random.default_rng(seed).uniform(0, 900)
        return self.look(0), {agent: {"action_mask": np.int8([1, 0, 1])} if "sp" in agent else {} for agent in self.agents}

    def step(self, actions):
        self.steps += 1
        each = lambda value: dict.fromkeys(self.possible_agents, value)
        self.agents = self.agents * (self.steps < 3)
        return self.look(actions["speaker_0"]), each(float(actions["listener_0"][0])), each(False), each(self.steps == 3), each({})

parallel_env = Signal

def in_turns():
    return parallel_to_aec(Signal())
"""


def test_a_game_that_numba_cannot_compile_trains_with_a_notice_of_the_line_and_the_cost():
    Path("walk.py").write_text(WITH_CLASSES)
    said = []
    settings = SMALL_PPO | {"parallel_episodes": 64}
    evoarena.train("walk.py", run="run", epochs=6, settings=settings, notify=said.append)
    (notice,) = (line for line in said if "plain Python" in line)
    assert "'trail'" in notice and "hundred times" in notice
    assert f"walk.py, line {line_of('walk.py', 'trail: list')}" in notice
    assert evoarena.evaluate("run").mean_return == 1


def test_a_state_that_cannot_be_copied_trains_and_says_why_it_has_no_search():
    text = WITH_CLASSES.replace("Walker()\n", "Walker()\n    state.frames = (n for n in [1])\n")
    Path("walk.py").write_text(text.replace("act=act", "act=act, perfect_information=True"))
    assert evoarena.train("walk.py", epochs=1, settings=SMALL_PPO).epoch == 1
    with pytest.raises(evoarena.InputError, match="deepcopy"):
        evoarena.train("walk.py", epochs=1, learner="value", fresh=True)


def test_a_world_without_a_file_is_sent_to_its_host_and_each_state_has_its_own_defaults():
    names = {"__name__": "notebook"}
    exec(WITH_CLASSES, names)
    env = Env(names["WORLD"], 40)
    assert isinstance(names["WORLD"], custom.World) and set(env.senses()[:, 0, 0]) == {-1, -0.5, 0.5, 1}
    env.step(np.sign(env.senses()[:, :, :1]).clip(min=0))
    assert (env.senses()[:, 0, 1] == 0.25).all()


@pytest.mark.parametrize(("name", "steps"), [("signal_game.py", 3), ("signal_game.py:in_turns", 6)])
def test_both_kinds_of_pettingzoo_environment_keep_their_spaces_masks_and_rewards(name, steps):
    Path("signal_game.py").write_text(ZOO)
    said = []
    env = Env(name, 2, notify=said.append)
    assert (env.roles, env.teams) == (("speaker", "listener"), (0, 0)) and any("[0, 0]" in line for line in said)
    assert env.legal()[0, 0].tolist() == [True, False, True] and env.senses()[:, 0, 0].min() > 1
    heard = []
    for _ in range(steps):
        assert not env.is_over().any()
        heard += [env.senses()[0, 1, 1:].argmax()] * int(env.acting()[0, 1])
        env.step(np.tile([2, 7.5], (2, 2, 1)))
    assert env.is_over().all() and (env.returns() == 3 * 7.5).all() and heard == [0, 3, 3]


@pytest.mark.slow
def test_a_pettingzoo_environment_is_trained_and_its_agent_remembers_it():
    Path("signal_game.py").write_text(ZOO)
    evoarena.train("signal_game.py", run="run", epochs=8, settings=SMALL_PPO | {"parallel_episodes": 64})
    assert evoarena.evaluate("run", episodes=4).mean_return > 20
    assert Player("run").decide(Env("signal_game.py"), 1)[0, 1] > 6
