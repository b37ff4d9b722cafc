"""What our default settings learn in Gymnasium: within a number of steps, and beside PPO in equal CPU time.

pip install stable-baselines3 minatar "gymnasium[box2d,mujoco]"
python benchmarks/gym_learning.py steps --environments Pendulum-v1 --seeds 31 32 33 34 35 36 37 38 39 40
python benchmarks/gym_learning.py steps --environments MinAtar/Breakout-v1 MinAtar/SpaceInvaders-v1
python benchmarks/gym_learning.py ours ppo

A figure is the mean return of 100 fresh episodes, the same for all. PPO is Stable-Baselines3's with its defaults, on
eight environments with normalised observations and rewards, on one thread. CPU time includes worker processes and our
validation.
"""

import argparse
import statistics

import numpy as np
from training import cpu_seconds, trained_for

import evoarena

ENVIRONMENTS = ["Pendulum-v1", "LunarLander-v3", "Swimmer-v5", "Hopper-v5", "HalfCheetah-v5"]
EPISODES = 100


def mean_return(name, seed, decide) -> float:
    """On episodes that are the same for every contender. `decide` gives the actions for an Env."""
    env = evoarena.Env(name, EPISODES, seed=10**6 + seed)
    while not env.step(np.reshape(decide(env), (EPISODES, 1, -1)))[1].all():
        pass
    return float(env.returns().mean())


def ours(name, seed, options, *, in_steps=False):
    steps = options.steps or (10_000_000 if name.startswith("MinAtar") else 500_000)
    (result,) = trained_for(name, seed, [steps if in_steps else options.seconds], options.set, in_steps=in_steps)
    return mean_return(name, seed, evoarena.Player(result.champion).decide), result.agent_steps


def within_steps(name, seed, options):
    return ours(name, seed, options, in_steps=True)


def ppo(name, seed, options):
    import torch
    from stable_baselines3 import PPO
    from stable_baselines3.common.callbacks import ConvertCallback
    from stable_baselines3.common.env_util import make_vec_env
    from stable_baselines3.common.vec_env import VecNormalize

    torch.set_num_threads(1)
    end, env = cpu_seconds() + options.seconds, VecNormalize(make_vec_env(name, 8, seed=seed))
    model = PPO("MlpPolicy", env, seed=seed, device="cpu")
    model.learn(10**9, ConvertCallback(lambda at, _: at["n_steps"] > 0 or cpu_seconds() < end))

    def decide(ours):
        return model.predict(env.normalize_obs(ours.senses()[:, 0]), deterministic=True)[0]

    return mean_return(name, seed, decide), model.num_timesteps


def main() -> None:
    contenders = {"steps": within_steps, "ours": ours, "ppo": ppo}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("contenders", nargs="+", choices=contenders)
    parser.add_argument("--environments", nargs="+", default=ENVIRONMENTS)
    parser.add_argument("--seeds", nargs="+", type=int, default=[31, 32, 33])
    parser.add_argument("--seconds", type=float, default=300)
    parser.add_argument("--steps", type=int, help="by default 10 million for MinAtar, and else 500,000")
    parser.add_argument("--set", nargs="+", default=[], metavar="KEY=VALUE")
    options = parser.parse_args()
    if any(name.startswith("MinAtar") for name in options.environments):
        from minatar.gym import register_envs

        register_envs()
    for contender in options.contenders:
        for name in options.environments:
            results = [contenders[contender](name, seed, options) for seed in options.seeds]
            each = "; ".join(f"{mean:.0f} after {steps:,} steps" for mean, steps in results)
            print(
                f"{contender}, {name}: median {statistics.median(mean for mean, _ in results):.0f} ({each})", flush=True
            )


if __name__ == "__main__":
    main()
