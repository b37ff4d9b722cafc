"""How fast training steps a Gymnasium environment, as a share of the rate at which it steps by itself.

python benchmarks/gym_overhead.py [ID]. Both rates are in CPU time, taken in turns in this process.
"""

import statistics
import sys
import time
from collections.abc import Callable

import gymnasium
import numpy as np

from evoarena import seeds
from evoarena.evaluators.threads import Threads
from evoarena.games.gym.gym_game import GymGame
from evoarena.learners.evolution.evolving import recipe_of

ROUNDS, BARE_STEPS = 9, 6400


def rate(work: Callable[[], int]) -> float:
    started = time.process_time()
    return work() / (time.process_time() - started)


def main(name: str = "Pendulum-v1") -> None:
    game = GymGame(name)
    game.load(Threads(1), print)
    recipe = recipe_of(game, Threads(1))
    settings = recipe.settings_model.parse({**recipe.presets({})[name], "preset": name})
    task, rng = recipe.task(settings, None), seeds.stream(0, "benchmark")
    genomes = np.array([task.network.random_genome(rng) for _ in range(settings.population_size)])
    env = gymnasium.make(name, disable_env_checker=True)
    actions = [env.action_space.sample() for _ in range(BARE_STEPS)]

    def bare() -> int:
        env.reset(seed=0)
        for action in actions:
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset(seed=0)
        return len(actions)

    def ours() -> int:
        return task.score(task.measure(genomes, task.conditions(0, genomes[0])), 0).agent_steps

    ours()
    pairs = [(rate(bare), rate(ours)) for _ in range(ROUNDS)]
    alone, trained = map(statistics.median, zip(*pairs, strict=True))
    ratio = statistics.median(own / other for other, own in pairs)
    print(f"{name}: {alone:,.0f} steps/s bare and {trained:,.0f} in training, a ratio of {ratio:.2f}.")
    print(f"Our own cost a step is {1 / ratio - 1:.0%} of the environment's.")


if __name__ == "__main__":
    main(*sys.argv[1:2])
