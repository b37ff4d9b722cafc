import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import parallel_api_test, parallel_seed_test

from evoarena import envs, kart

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
