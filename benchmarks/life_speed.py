"""Whole life runs against version 0.1.0 on the same machine, and a million creatures against 100,000.

git worktree add ../released 1d6732c
python benchmarks/life_speed.py ../released
"""

import argparse
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from evoarena import life
from evoarena.bench.life import crowded_world

RUN = """
import sys, tempfile
from evoarena import life

with tempfile.TemporaryDirectory() as run:
    result = life.run(preset="predators", ticks=4000, seed=int(sys.argv[1]), workers=2, run=run)
print(result.decisions / result.seconds)
"""


def whole_run(checkout: Path, seed: int) -> float:
    environment = os.environ | {"PYTHONPATH": str(checkout.resolve() / "src")}
    return float(subprocess.check_output([sys.executable, "-c", RUN, str(seed)], env=environment))


def crowd(creatures: int, ticks: int) -> float:
    """Seconds a decision, in whole ticks on one core. The world is then saved and resumed, as a run would be."""
    world = crowded_world(creatures, 0)
    before, started = int(world.tally["decisions"]), time.perf_counter()
    world.step(ticks)
    cost = (time.perf_counter() - started) / (world.tally["decisions"] - before)
    with tempfile.TemporaryDirectory() as run:
        life.World._around(world).save(run)
        goal = world.tick + 2
        del world
        life.run(run=run, ticks=goal)
    return cost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("released", type=Path)
    checkouts = Path(__file__).parents[1], parser.parse_args().released
    rates = [[whole_run(checkout, seed) for checkout in checkouts] for seed in range(3)]
    print("by seed:", ", ".join(f"{ours / 1e6:.2f} and {theirs / 1e6:.2f}" for ours, theirs in rates))
    ours, theirs = (statistics.median(column) / 1e6 for column in zip(*rates, strict=True))
    print(f"predators, two workers: {ours:.2f} M decisions/s, and 0.1.0 {theirs:.2f}: {ours / theirs:.2f}", flush=True)
    small, large = crowd(100_000, 30), crowd(1_000_000, 5)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(f"a decision: {small * 1e9:.0f} ns among 100,000 and {large * 1e9:.0f} among a million; peak {peak:.1f} GB")


if __name__ == "__main__":
    main()
