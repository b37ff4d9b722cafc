"""The pod team as an Env."""

import numpy as np
import pytest

from evoarena import Env, Player
from evoarena.worlds.pods.team.team_channels import CHAMPION_FILE


def race(env, players, turns=2000):
    while not env.is_over().all() and (turns := turns - 1):
        env.step(np.stack([player.decide(env, seat) for seat, player in enumerate(players)], axis=1))
    return env.winner().tolist()


@pytest.mark.parametrize(("better", "worse"), [("heuristic", "random"), (CHAMPION_FILE, "heuristic")])
def test_the_better_team_wins_by_its_actions_from_either_seat(better, worse):
    for seat in range(2):
        players = [Player(better), Player(worse)][:: 1 - 2 * seat]
        env = Env("pods", count=2, notify=pytest.fail)
        assert race(env, players) == [seat] * 2


def test_the_scripted_player_finishes_its_laps():
    env = Env("pods")
    race(env, [Player("heuristic")] * 2)
    assert env._batch._races[0].race.end == "finish"


def test_a_copy_goes_on_as_the_original_does_and_apart_from_it():
    env, players = Env("pod-team", count=2), [Player("heuristic")] * 2
    race(env, players, 10)
    twin, before = env.copy(), env.senses()
    race(twin, players, 20)
    assert (env.senses() == before).all() and (twin.senses() != before).any()
    race(env, players, 20)
    assert (env.senses() == twin.senses()).all()
