"""The gradient learner against PPO in plain NumPy on one BLAS thread, and two workers against one.

python benchmarks/gradient_speed.py

Both train a policy of 12-64-64-3 and a critic of the same size on the same compiled game, with rollouts of 256 episodes
by 64 steps, two passes and minibatches of about 1,536. Ours is a whole run with its validation and checkpoints.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["MKL_NUM_THREADS"] = "1"

import statistics
import tempfile
import time

import numpy as np

import evoarena
from evoarena import custom

SENSES, UNITS, OPTIONS, EPISODES, STEPS, PASSES, MINIBATCHES = 12, 64, 3, 256, 64, 2, 11
ROUNDS, EPOCHS, ROLLOUTS_AN_EPOCH = 5, 30, 4


class State:
    lights: np.ndarray = np.zeros(SENSES, np.float32)


def reset(state, dice):
    for light in range(SENSES):
        state.lights[light] = 2 * custom.uniform(dice) - 1


def sense(state, senses):
    for light in range(SENSES):
        senses[light] = state.lights[light]


def act(state, actions, dice):
    """The reward is the chosen light, and then another light changes."""
    reward = state.lights[int(actions[0])]
    state.lights[int(SENSES * custom.uniform(dice))] = 2 * custom.uniform(dice) - 1
    return reward, False


LIGHTS = custom.World(
    name="lights", state=State, max_steps=128, senses=[f"light_{n}" for n in range(SENSES)],
    actions=[custom.Choice("pick", OPTIONS)], reset=reset, sense=sense, act=act,
)  # fmt: skip


class Mlp:
    def __init__(self, outputs: int, rng) -> None:
        sizes = [(SENSES, UNITS, 1.4), (UNITS, UNITS, 1.4), (UNITS, outputs, 0.01)]
        self.weights = [np.float32(rng.normal(0, gain / rows**0.5, (rows, columns))) for rows, columns, gain in sizes]
        self.weights += [np.zeros(columns, np.float32) for _, columns, _ in sizes]
        self.moments, self.steps = [[0 * one, 0 * one] for one in self.weights], 0

    def __call__(self, senses):
        self.values = [senses]
        for layer in range(3):
            sums = self.values[-1] @ self.weights[layer] + self.weights[3 + layer]
            self.values.append(np.maximum(sums, 0) if layer < 2 else sums)
        return self.values[-1]

    def descend(self, error) -> None:
        gradients = [None] * 6
        for layer in (2, 1, 0):
            gradients[layer], gradients[3 + layer] = self.values[layer].T @ error, error.sum(axis=0)
            error = (error @ self.weights[layer].T) * (self.values[layer] > 0) if layer else None
        self.steps += 1
        rate = 0.002 * (1 - 0.999**self.steps) ** 0.5 / (1 - 0.9**self.steps)
        for weights, gradient, (first, second) in zip(self.weights, gradients, self.moments, strict=True):
            first += 0.1 * (gradient - first)
            second += 0.001 * (gradient * gradient - second)
            weights -= rate * first / (np.sqrt(second) + 1e-8)


def log_softmax(scores):
    scores = scores - scores.max(axis=1, keepdims=True)
    return scores - np.log(np.exp(scores).sum(axis=1, keepdims=True))


def in_numpy() -> tuple[float, float]:
    """Decisions a second, and the mean return at the end."""
    rng, env = np.random.default_rng(0), evoarena.Env(LIGHTS, EPISODES)
    policy, critic, started = Mlp(OPTIONS, rng), Mlp(1, rng), time.perf_counter()
    for _ in range(EPOCHS * ROLLOUTS_AN_EPOCH):
        steps = []
        for _ in range(STEPS):
            logs = log_softmax(policy(senses := env.senses()[:, 0]))
            taken = (np.exp(logs).cumsum(axis=1)[:, :-1] < rng.random((EPISODES, 1), np.float32)).sum(axis=1)
            rewards, is_over = env.step(taken[:, None, None])
            steps.append((senses, taken, logs[np.arange(EPISODES), taken], np.float32(rewards[:, 0]), is_over))
            if is_over.any():
                returns = env.returns()[is_over].mean()
                env.reset(is_over)
        senses, taken, logs, rewards, is_over = map(np.array, zip(*steps, strict=True))
        values = np.array([critic(rows)[:, 0] for rows in (*senses, env.senses()[:, 0])])
        advantages = np.zeros_like(values)
        for step in reversed(range(STEPS)):
            later = (values[step + 1] + 0.95 * advantages[step + 1]) * ~is_over[step]
            advantages[step] = rewards[step] + 0.99 * later - values[step]
        targets, advantages = (advantages + values)[:-1].ravel(), advantages[:-1].ravel()
        advantages = (advantages - advantages.mean()) / advantages.std()
        senses, taken, logs = senses.reshape(-1, SENSES), taken.ravel(), logs.ravel()
        for _ in range(PASSES):
            for rows in np.array_split(rng.permutation(len(senses)), MINIBATCHES):
                own, advantage, picked = senses[rows], advantages[rows], (np.arange(len(rows)), taken[rows])
                chances = np.exp(now := log_softmax(policy(own)))
                ratio = np.exp(now[picked] - logs[rows])
                pull = ratio * advantage * (ratio * advantage <= ratio.clip(0.8, 1.2) * advantage)
                error = chances * (pull[:, None] + 0.01 * (now - (chances * now).sum(axis=1, keepdims=True)))
                error[picked] -= pull
                policy.descend(error / len(rows))
                critic.descend((critic(own) - targets[rows, None]) / len(rows))
    return EPOCHS * ROLLOUTS_AN_EPOCH * STEPS * EPISODES / (time.perf_counter() - started), returns


def ours(workers: int) -> tuple[float, float]:
    rows, options = [], {"learner": "gradient", "epochs": EPOCHS, "workers": workers}
    with tempfile.TemporaryDirectory() as run:
        result = evoarena.train(LIGHTS, run=run, on_epoch=rows.append, **options)
    return result.agent_steps / result.seconds, rows[-1].row["return_mean"]


if __name__ == "__main__":
    ours(1)
    rates, returns = np.array([(in_numpy(), ours(1), ours(2)) for _ in range(ROUNDS)]).transpose(2, 1, 0)
    for name, own, final in zip(["NumPy", "ours, one worker", "ours, two workers"], rates, returns, strict=True):
        print(f"{name}: {statistics.median(own):,.0f} decisions a second, and a return of {final[-1]:.0f} at the end")
    print(f"One worker is {np.median(rates[1] / rates[0]):.2f} times NumPy.")
    print(f"Two workers are {np.median(rates[2] / rates[1]):.2f} times one.")
