"""Any game as a Gymnasium or PettingZoo environment."""

import copy
import dataclasses
import functools
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test, seed_test
from seat_games import BET, RAID, RELAY
from support import EXAMPLES, begun, build, play_out, random_agents

from evoarena import InputError, envs
from evoarena.games.loading import load_game

# The checkers' advice: on spaces without bounds or of other kinds, on few senses or 0, and on making by an id.
pytestmark = pytest.mark.filterwarnings(
    "error",
    "ignore:.*(infinity|symmetric and normalized|probably should be|all zeros|single number|not having a spec)",
)

TURNS = dataclasses.replace(RELAY, draw=lambda state, canvas: canvas.circle(state.moves, 0, 1))
GAMES = {"roles": RAID, "turns": TURNS, "four": EXAMPLES / "connect_four.py"}


@pytest.fixture(params=[*GAMES, "C", "kart", "racer", "pods"])
def game(request):
    return build(EXAMPLES / "snake.c") if request.param == "C" else GAMES.get(request.param, request.param)


def test_the_checkers_of_gymnasium_and_pettingzoo_pass(game):
    game = load_game(game, print)
    env = envs.GameEnv(game, render_mode="rgb_array")
    check_env(env)
    assert env.render().shape == (480, 640, 3) and env.render().std() > 0
    parallel_api_test(envs.GameParallelEnv(game), num_cycles=120)
    parallel_seed_test(functools.partial(envs.GameParallelEnv, game), num_cycles=20)
    api_test(envs.GameAECEnv(game), num_cycles=120)
    seed_test(functools.partial(envs.GameAECEnv, game), num_cycles=20)


def act(agent, brain, senses, allowed):
    target, force = agent.decode(brain.step(senses), allowed)
    return {"choices": int(target), "values": [force]}


@pytest.fixture(scope="module")
def raiders():
    """Without roles, and with a memory that goes wrong if a seat is asked once too often."""
    game = load_game(RAID, print)
    return [agent.role("hero") for agent in random_agents(game, 3, memory=4)]


@pytest.mark.parametrize("seat", range(3))
def test_a_seat_is_asked_only_when_it_acts_and_gets_all_its_rewards(raiders, seat):
    env = envs.GameEnv(RAID, seat=seat, opponents=raiders[:seat] + raiders[seat + 1 :])
    for seed in range(6):
        (senses, _), brain, total, is_over = env.reset(seed=seed), raiders[seat].brain(), 0, False
        while not is_over:
            senses, reward, *ending, _ = env.step(act(raiders[seat], brain, senses, env.action_masks()))
            total, is_over = total + reward, any(ending)
        reference = begun(RAID, seed)
        assert total == pytest.approx(play_out(reference, raiders)[0][seat], abs=1e-5)
        assert ending == [not reference.is_cut()[0], reference.is_cut()[0]]


def test_the_agents_of_an_aec_environment_get_what_players_of_the_env_do(raiders):
    env = envs.GameAECEnv(RAID)
    assert env.possible_agents == ["hero_0", "guard_1", "guard_2"]
    for seed in range(6):
        env.reset(seed=seed)
        brains, totals = [agent.brain() for agent in raiders], np.zeros(3)
        for name in env.agent_iter():
            seat, (senses, reward, *ending, info) = int(name[-1]), env.last()
            totals[seat] += reward
            env.step(None if any(ending) else act(raiders[seat], brains[seat], senses, info["action_mask"]["choices"]))
        assert totals == pytest.approx(play_out(begun(RAID, seed), raiders)[0], abs=1e-5)


def test_a_parallel_step_needs_actions_only_from_those_who_act():
    env, action = envs.GameParallelEnv(RAID), {"choices": 0, "values": [0.0]}
    _, infos = env.reset(seed=0)
    assert [info["acting"] for info in infos.values()] == [True, True, False]
    env.step({"hero_0": action, "guard_1": action})
    with pytest.raises(InputError, match="an action for guard_2"):
        env.step({"hero_0": action, "guard_1": action})


@pytest.mark.parametrize("seat", [0, 2])
def test_a_vector_gives_what_single_environments_do_though_their_turns_differ(raiders, seat):
    options = {"seat": seat, "opponents": [raiders[0], "lunge"] if seat == 0 else ["lunge", raiders[0]]}
    vector = envs.GameVectorEnv(RAID, 7, **options)
    singles = gymnasium.vector.SyncVectorEnv([lambda: envs.GameEnv(RAID, **options)] * 7)
    np.testing.assert_equal(vector.reset(seed=3)[0], singles.reset(seed=3)[0])
    vector.action_space.seed(0)
    for _ in range(40):
        actions = vector.action_space.sample()
        *results, infos = vector.step(actions)
        np.testing.assert_equal(results, list(singles.step(actions)[:-1]))
        np.testing.assert_equal(infos["action_mask"], np.array(singles.call("action_masks")))


def test_a_copy_goes_on_alone_and_its_opponents_forget_at_a_reset(raiders):
    def course(env):
        action = {"choices": 0, "values": [0.0]}
        return [env.step(action), env.reset(), env.step(action), env.step(action), env._episodes.asked.copy()]

    env = envs.GameEnv(RAID, opponents=raiders[0])
    env.reset(seed=1)
    course(env)
    twin = copy.deepcopy(env)
    np.testing.assert_equal(course(twin), course(env))
    with pytest.raises(InputError, match="not pickled"):
        pickle.dumps(env)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"seat": 3}, "seat must be 0 to 2"),
        ({"opponents": ["random"]}, "each of the 2 other seats"),
        ({"opponents": "nobody"}, "no player called 'nobody'"),
        ({"opponents": "champion"}, "senses of raid"),
        ({"render_mode": "human"}, "render_mode"),
    ],
)
def test_a_bad_argument_is_named(options, cause):
    with pytest.raises(InputError, match=cause):
        envs.GameEnv(RAID, **options)


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        (1, "keys 'choices' and 'values'"),
        ({"choices": 0, "values": [0, 0]}, r"values in the shape \(1,\)"),
        ({"choices": "left", "values": [0]}, "expected numbers"),
        ({"choices": 0, "values": [np.nan]}, "not finite"),
    ],
)
def test_a_bad_action_is_named_and_changes_nothing(action, cause):
    env, twin = envs.GameEnv(RAID), envs.GameEnv(RAID)
    with pytest.raises(InputError, match="call reset"):
        env.step(action)
    np.testing.assert_equal(env.reset(seed=0), twin.reset(seed=0))
    with pytest.raises(InputError, match=cause):
        env.step(action)
    np.testing.assert_equal(*(each.step({"choices": 1, "values": [1]}) for each in (env, twin)))


def test_a_game_without_a_drawing_says_so():
    env = envs.GameEnv(BET, render_mode="rgb_array")
    env.reset()
    with pytest.raises(InputError, match="bet has no drawing"):
        env.render()
