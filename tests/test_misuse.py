"""The public API names what is wrong with an argument."""

import dataclasses

import numpy as np
import pytest
from support import CORRIDOR

from evoarena import InputError, envs, lightbot, pods

pytestmark = pytest.mark.slow


def past_the_end():
    (env := envs.KartEnv(seconds=0.01)).reset()
    for _ in range(2):
        env.step(np.zeros(12))


def short_action():
    (env := envs.PodsParallelEnv()).reset()
    env.step({agent: np.zeros(2 + (agent != "pod_1")) for agent in env.agents})


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda: pods.Race(1).observe(2), "a team is 0 or 1"),
        (lambda: pods.Race(None), "a checkpoint is two whole numbers"),
        (lambda: pods.Effort(horizon=2.5), "whole turns"),
        (lambda: pods.Bot("heuristic", pods.Race(1)).played(["0 0 0"] * 4), "its two pods"),
        (lambda: dataclasses.replace(CORRIDOR, senses="cue"), "lists of names"),
        (lambda: dataclasses.replace(CORRIDOR, max_steps=1e3), "whole number"),
        (past_the_end, "when an episode has ended"),
        (short_action, "pod_1: expected the action's values"),
    ],
)
def test_it_raises_an_input_error(misuse, message):
    with pytest.raises(InputError, match=message):
        misuse()


def test_a_board_may_be_given_as_lists():
    assert lightbot.Board(heights=[[0, 1]], lamps=[[0, 1]], start=[0, 0]) == lightbot.Board.parse("0@ 1*")
