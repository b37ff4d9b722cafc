"""How many fresh worlds are breeding at tick 30,000, and how many of them had to be seeded again.

python benchmarks/life_survival.py --worlds 50 --first-seed 300 [--set collapse_share=0]
"""

import argparse
import functools

from evoarena import life
from evoarena.evaluators.threads import Threads
from evoarena.settings import parse_assignments

TICKS = 30_000


def survival(settings: dict, seed: int) -> tuple[bool, bool]:
    (world := life.World(settings | {"seed": seed})).step(TICKS)
    print(
        f"seed {seed}: {world.status}, {world.population} alive, {world.census['births']} births a tick, "
        f"seeded again {world.reseedings} times",
        flush=True,
    )
    return world.status == "breeding", world.reseedings > 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--worlds", type=int, default=10)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--set", action="append", default=[])
    options = parser.parse_args()
    life.World().step(100)  # compiles
    with Threads() as threads:
        work = functools.partial(survival, parse_assignments(options.set))
        breeding, reseeded = zip(
            *threads.map(work, range(options.first_seed, options.first_seed + options.worlds)), strict=True
        )
    print(f"{sum(breeding)} of {options.worlds} are breeding, and {sum(reseeded)} were seeded again")


if __name__ == "__main__":
    main()
