import copy
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import parallel_api_test, parallel_seed_test

from evoarena import InputError, envs, kart

pytestmark = pytest.mark.filterwarnings("error")


def test_gymnasium_s_checker_passes():
    check_env(gymnasium.make("evoarena.envs:Kart-v0").unwrapped)


@pytest.mark.parametrize("make", [lambda: envs.KartParallelEnv(seconds=5), envs.PodsParallelEnv])
def test_pettingzoo_s_checkers_pass(make):
    parallel_api_test(make(), num_cycles=300)
    parallel_seed_test(make, num_cycles=20)


def test_the_champion_earns_in_the_vector_environment_and_an_idler_does_not():
    env, brains = gymnasium.make_vec("Kart-v0", 10, seconds=10), [kart.load_agent("champion").brain() for _ in range(9)]
    (senses, _), total = env.reset(seed=0), 0
    for _ in range(10 * 30):
        senses, rewards, _, truncated, _ = env.step(
            np.array([*map(lambda b, s: b.step(s), brains, senses), np.zeros(12)])
        )
        assert senses in env.observation_space
        total += rewards
    assert truncated.all() and total[:9].min() > 30 and abs(total[9]) < 1
    senses, rewards, _, truncated, _ = env.step(np.zeros((10, 12)))
    assert not (truncated.any() or rewards.any() or senses[:, kart.SENSES.index("forward_speed")].any())


def test_a_pod_that_steers_by_its_observation_wins():
    env, total = envs.PodsParallelEnv(maps=[4], laps=1), 0
    seen, _ = env.reset(seed=0)
    while env.agents:
        ahead, aside = seen["pod_3"][6:8]
        actions = dict.fromkeys(env.agents, (0, -1, 0)) | {"pod_3": (3 * np.arctan2(aside, ahead), -0.4, 0)}
        seen, rewards, *_ = env.step(actions)
        total += rewards["pod_2"]
    assert total == pytest.approx(1.3)


PEDAL = np.float32([0.4, 0.9, *[0] * 10])
MAKERS = {
    "kart": lambda **more: gymnasium.make("Kart-v0", seconds=1, **more),
    "vector": lambda **more: gymnasium.make_vec("Kart-v0", 9, seconds=1, **more),
    "race": lambda **more: envs.KartParallelEnv(3, seconds=1, **more),
    "pods": envs.PodsParallelEnv,
}


def drive(env, steps):
    if hasattr(env, "agents"):
        actions = {agent: PEDAL[: env.action_space(agent).shape[0]] for agent in env.agents}
    else:
        actions = np.broadcast_to(PEDAL, env.action_space.shape)
    return [env.step(actions) for _ in range(steps)]


@pytest.mark.parametrize("kind", MAKERS)
@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_as_the_original_does_and_apart_from_it(kind, duplicate):
    env = duplicate(MAKERS[kind]())
    env.reset(seed=3)
    drive(env, 7)
    twin = duplicate(env)
    np.testing.assert_equal([drive(twin, 23), twin.reset()], [drive(env, 23), env.reset()])


@pytest.mark.parametrize("kind", MAKERS)
def test_a_rendered_picture_follows_the_game(kind):
    env = MAKERS[kind](render_mode="rgb_array")
    env.reset(seed=0)
    before = np.array(env.render())
    drive(env, 29)
    assert (before.shape[-3:], before.dtype) == ((480, 640, 3), np.uint8) and (before != env.render()).any()


def test_each_kart_of_a_vector_is_a_single_environment_with_its_own_seed_and_resets():
    vector = MAKERS["vector"]()
    singles = gymnasium.make_vec("Kart-v0", 9, "sync", seconds=1)
    seeds, mask = [5, 5, *range(7)], np.arange(9) % 4 == 0

    def course(env):
        steps = [env.reset(seed=seeds), *drive(env, 11), env.reset(options={"reset_mask": mask}), *drive(env, 40)]
        return [step[:-1] for step in (*steps, env.reset(seed=4, options={"reset_mask": ~mask}))]

    np.testing.assert_equal(course(vector), course(singles))
    with pytest.raises(InputError, match="each of 9"):
        vector.reset(seed=[1, 2])
