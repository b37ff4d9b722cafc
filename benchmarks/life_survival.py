"""How many fresh worlds still breed 10,000 ticks after seeding ends.

python benchmarks/life_survival.py --worlds 30 --set seeding_age_limit=0
"""

import argparse
import functools
import time

from evoarena import life
from evoarena.evaluators.threads import Threads
from evoarena.settings import parse_assignments


def survival(settings: dict, seed: int) -> bool:
    started, world = time.perf_counter(), life.World(settings | {"seed": seed})
    while world.status == "seeding" and world.tick < 200_000:
        world.step()
    seeded = world.tick
    world.step(10_000)
    seconds, births = time.perf_counter() - started, world.census["births"]
    print(
        f"seed {seed}: seeded to {seeded}, {world.status}, {world.population} alive, {births} births, {seconds:.0f} s",
        flush=True,
    )
    return world.status == "breeding"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--worlds", type=int, default=10)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--set", action="append", default=[])
    options = parser.parse_args()
    life.World().step(100)  # compiles
    with Threads() as threads:
        work = functools.partial(survival, parse_assignments(options.set))
        results = threads.map(work, range(options.first_seed, options.first_seed + options.worlds))
    print(f"{sum(results)} of {len(results)} still breed")


if __name__ == "__main__":
    main()
