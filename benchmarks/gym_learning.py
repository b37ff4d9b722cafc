"""What our default settings learn in Gymnasium: within a number of steps, and beside PPO in equal CPU time.

pip install stable-baselines3 psutil "gymnasium[box2d,mujoco]"
python benchmarks/gym_learning.py steps
python benchmarks/gym_learning.py ours ppo

A figure is the mean return of 100 fresh episodes. PPO is Stable-Baselines3's with its defaults, on eight environments
with normalised observations and rewards, on one thread. CPU time includes worker processes and our validation.
"""

import argparse
import statistics
import tempfile
import threading

import psutil

from evoarena import gym

ENVIRONMENTS = ["Pendulum-v1", "LunarLander-v3", "Swimmer-v5", "Hopper-v5", "HalfCheetah-v5"]
STEPS = {"Pendulum-v1": 500_000, "LunarLander-v3": 2_000_000, "Swimmer-v5": 2_000_000}
EPISODES = 100


def cpu_seconds():
    return sum(sum(each.cpu_times()[:2]) for each in [psutil.Process(), *psutil.Process().children(recursive=True)])


def evolve(name, seed, is_spent):
    """`is_spent` is given the steps that the run would have taken after one more epoch like the last."""
    stop, before = threading.Event(), [0]

    def watch(progress):
        steps = progress.row["agent_steps"]
        if is_spent(2 * steps - before.pop()):
            stop.set()
        before.append(steps)

    with tempfile.TemporaryDirectory() as run:
        result = gym.train(name, run=run, seed=seed, duration="1d", workers=1, on_epoch=watch, stop=stop)
    return statistics.fmean(gym.evaluate(result.champion, episodes=EPISODES, workers=1)), result.agent_steps


def within_steps(name, seed, _):
    return evolve(name, seed, lambda steps: steps > STEPS[name])


def ours(name, seed, seconds):
    end = cpu_seconds() + seconds
    return evolve(name, seed, lambda _: cpu_seconds() > end)


def ppo(name, seed, seconds):
    import torch
    from stable_baselines3 import PPO
    from stable_baselines3.common.callbacks import ConvertCallback
    from stable_baselines3.common.env_util import make_vec_env
    from stable_baselines3.common.evaluation import evaluate_policy
    from stable_baselines3.common.vec_env import VecNormalize

    torch.set_num_threads(1)
    end, env = cpu_seconds() + seconds, VecNormalize(make_vec_env(name, 8, seed=seed))
    model = PPO("MlpPolicy", env, seed=seed, device="cpu")
    model.learn(10**9, ConvertCallback(lambda at, _: at["n_steps"] > 0 or cpu_seconds() < end))
    env.training = env.norm_reward = False
    env.seed(10**6 + seed)
    return evaluate_policy(model, env, EPISODES)[0], model.num_timesteps


def main() -> None:
    contenders = {"steps": within_steps, "ours": ours, "ppo": ppo}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("contenders", nargs="+", choices=contenders)
    parser.add_argument("--environments", nargs="+")
    parser.add_argument("--seeds", nargs="+", type=int, help="0 1 2 for steps, and else 0")
    parser.add_argument("--seconds", type=float, default=300)
    options = parser.parse_args()
    for contender in options.contenders:
        for name in options.environments or (STEPS if contender == "steps" else ENVIRONMENTS):
            seeds = options.seeds or ([0, 1, 2] if contender == "steps" else [0])
            results = [contenders[contender](name, seed, options.seconds) for seed in seeds]
            each = "; ".join(f"{mean:.0f} after {steps:,} steps" for mean, steps in results)
            print(
                f"{contender}, {name}: median {statistics.median(mean for mean, _ in results):.0f} ({each})", flush=True
            )


if __name__ == "__main__":
    main()
