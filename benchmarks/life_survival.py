"""How many fresh worlds are breeding at tick 30,000 unaided, and how many only after being seeded again.

python benchmarks/life_survival.py --worlds 50 --first-seed 300 [--set collapse_share=0]
"""

import argparse
import collections
import functools

from evoarena import life
from evoarena.evaluators.threads import Threads
from evoarena.settings import parse_assignments

TICKS = 30_000


def survival(settings: dict, seed: int) -> str:
    (world := life.World(settings | {"seed": seed})).step(TICKS)
    print(
        f"seed {seed}: {world.status}, {world.population} alive, {world.census['births']} births a tick, "
        f"seeded again {world.reseedings} times",
        flush=True,
    )
    return f"{world.status} {'after being seeded again' if world.reseedings else 'unaided'}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--worlds", type=int, default=10)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--set", action="append", default=[])
    options = parser.parse_args()
    life.World().step(100)  # compiles
    with Threads() as threads:
        work = functools.partial(survival, parse_assignments(options.set))
        seeds = range(options.first_seed, options.first_seed + options.worlds)
        outcomes = collections.Counter(threads.map(work, seeds))
    for outcome, count in outcomes.most_common():
        print(f"{count} of {options.worlds} are {outcome}")


if __name__ == "__main__":
    main()
