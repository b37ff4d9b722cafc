"""Search life's settings for worlds in which predators and growers live on as separate species.

python tools/search_life_presets.py --trials 60            # random settings
python tools/search_life_presets.py --preset predators     # how one preset does on fresh seeds
"""

import argparse
import functools
import json

import numpy as np

from evoarena import life, seeds
from evoarena.evaluators.threads import Threads

CHOICES = {
    "attack_cost": [0.02, 0.1, 0.3],
    "steal_share": [0.3, 1, 3, 100],
    "steal_efficiency": [0.5, 0.8, 0.95],
    "blocking_neighbours": [0, 4, 8],
    "move_cost": [0.01, 0.1],
    "max_terrain_cost": [0.01, 0.1],
    "max_energy": [30, 100, 1000],
    "age_limit": [300, 1000, 5000],
    "birth_cost": [0.1, 0.5],
    "mutation_rate": [0.1, 0.3],
    "terrain": ["uniform", "generated"],
}


def coexistence(ticks, settings):
    """The share of the censuses in the second half that have a species of each kind, and that half's means."""
    world, rows = life.World(settings), []
    while world.tick < ticks and world.status != "extinct":
        world.step(100)
        rows += [world.census] * (2 * world.tick > ticks)
    both = sum(row["predators"] > 0 < row["growers"] and not row["seeding"] for row in rows) / (ticks / 200)
    return [
        both,
        *(np.mean([row[key] for row in rows] or [0]) for key in ("predators", "growers", "population", "attack")),
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--trials", type=int, default=0)
    parser.add_argument("--preset", default="classic")
    parser.add_argument("--set", type=json.loads, default={}, help="JSON of settings to hold fixed")
    parser.add_argument("--worlds", type=int, default=10)
    parser.add_argument("--ticks", type=int, default=20_000)
    parser.add_argument("--seed", type=int, default=100)
    options = parser.parse_args()
    rng = seeds.stream(options.seed, "presets")
    trials = [
        {key: values[rng.integers(len(values))] for key, values in CHOICES.items()} for _ in range(options.trials)
    ]
    print("coexistence, predators, growers, population, attack share")
    with Threads() as threads:
        for trial in trials or [{}]:
            settings = {"preset": options.preset} | trial | options.set
            jobs = [settings | {"seed": options.seed + world} for world in range(options.worlds)]
            results = np.array(threads.map(functools.partial(coexistence, options.ticks), jobs))
            print(
                results.mean(axis=0).round(2).tolist(),
                results[:, 0].round(2).tolist(),
                json.dumps(settings),
                flush=True,
            )


if __name__ == "__main__":
    main()
