import json
import statistics
from pathlib import Path

import pytest
from support import cli, rows_without_timings

import evoarena
from evoarena import Agent, InputError, gym

GAME = """
import os, time
import gymnasium, numpy as np
from gymnasium.spaces import Box, Discrete

class Game(gymnasium.Env):
    "Say 10 times the number shown. It never ends, and it has a fault that some answers set off."
    observation_space, action_space = Discrete(2, start=1), Box(5, 25, (1,))

    def __init__(self, fault):
        self.fault, self.resets = fault, 0

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        print("chatter")
        self.shown, self.resets = 1 + seed % 2, self.resets + 1
        return self.shown, {}

    def step(self, action):
        assert action in self.action_space
        reward = -abs(action[0] - 10 * self.shown)
        if self.fault == "always" or (self.fault == "raises" and action[0] > 22):
            raise KeyError("boom")
        if self.fault == "nan" and action[0] > 22:
            reward = np.nan
        if self.resets > 150:
            {"hangs": lambda: time.sleep(999), "crashes": lambda: os._exit(9)}.get(self.fault, int)()
        return self.shown, reward, False, False, {}

for fault in "none raises nan always hangs crashes".split():
    gymnasium.register(f"{fault}-v0", Game, kwargs={"fault": fault})
"""


def train(fault, run="run", settings=None, **options):
    Path("game.py").write_text(GAME)
    return gym.train(f"game:{fault}-v0", run=run, settings={"max_steps": 3} | (settings or {}), **options)


def test_cartpole_is_learned_and_passes_the_audit():
    report = json.loads(cli("gym", "train", "CartPole-v1", "--epochs=20", "--run=run", "--json").stdout)
    assert report["eval_return"] > 400
    assert statistics.mean(gym.evaluate("run", episodes=10, seed=5)) > 400
    assert min(Agent.load("run").inputs.spread) < 0.5
    evoarena.plot("run", "curves.png")
    assert evoarena.audit("run").passed


def test_a_module_s_endless_game_is_learned_and_resumes_to_the_same_digest():
    whole = train("none", "whole", epochs=40, workers=1)
    assert whole.eval_return > -3
    train("none", epochs=13)
    assert train("none", epochs=40, workers=3).digest == whole.digest
    assert rows_without_timings("run") == rows_without_timings("whole")


@pytest.mark.parametrize(("fault", "cause"), [("raises", "raised KeyError: 'boom'"), ("nan", "not finite")])
def test_members_whose_episodes_fail_rank_last(fault, cause):
    notices = []
    result = train(fault, epochs=40, notify=notices.append, settings={"sigma": 0.4})
    assert any(cause in notice for notice in notices)
    assert result.eval_return > -15  # what the best constant answer gets


@pytest.mark.parametrize("fault", ["hangs", "crashes"])
def test_a_hang_or_a_crash_ends_the_sitting_and_leaves_the_run_whole(fault):
    with pytest.raises(InputError, match="crashed, or hung"):
        train(fault, epochs=9, workers=1, settings={"episode_seconds": 3})
    assert Agent.load("run").about["epoch"] <= len(rows_without_timings("run")) == 1


@pytest.mark.parametrize(("fault", "cause"), [("always", "boom"), ("missing", "cannot be made")])
def test_an_unusable_environment_is_named_and_makes_no_folder(fault, cause):
    with pytest.raises(InputError, match=cause):
        train(fault, epochs=1, workers=1)
    assert not Path("run").exists()
