"""How soon the kart learns, in CPU time against version 0.1.0 on the same machine.

git worktree add ../released 1d6732c
python benchmarks/kart_learning.py CIRCUITS ../released --out runs/learning

T is the CPU time of 4,000 epochs of that version, from a sample of them, since each costs the same. Each seed trains
from cold on one worker, and its champion is measured at each share of T. CIRCUITS is as for circuits.py.
"""

import argparse
import os
import subprocess
import sys
import threading
import time
from fractions import Fraction
from pathlib import Path

from circuits import read_circuits, report

from evoarena import kart

EPOCHS, SAMPLE = 4000, 200
SHOWN = ("alone", "algebra", "blind", "beats")
RELEASED = f"""
import tempfile, time
from evoarena import kart

def cpu_seconds(epochs):
    with tempfile.TemporaryDirectory() as run:
        started = time.process_time()
        kart.train(run=run, epochs=epochs, workers=1)
        return time.process_time() - started

cpu_seconds(1)
print((cpu_seconds({SAMPLE} + 20) - cpu_seconds(20)) * {EPOCHS / SAMPLE})
"""


def released_seconds(checkout):
    environment = os.environ | {"PYTHONPATH": str(checkout.resolve() / "src")}
    return float(subprocess.check_output([sys.executable, "-c", RELEASED], env=environment))


def train(run, seed, seconds, skills):
    stop, end = threading.Event(), time.process_time() + seconds

    def watch(_):
        if time.process_time() > end:
            stop.set()

    return kart.train(
        run=run, seed=seed, settings={"skills": skills}, duration="1d", workers=1, on_epoch=watch, stop=stop
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("circuits", type=Path)
    parser.add_argument("released", type=Path)
    parser.add_argument("--out", type=Path, required=True, help="a new folder for the runs")
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    parser.add_argument("--shares", nargs="+", type=Fraction, default=[Fraction(1, 10), Fraction(1)])
    parser.add_argument("--skills", choices=["apart", "together"], default="apart")
    options = parser.parse_args()
    options.out.mkdir(parents=True)
    tracks, references = read_circuits(options.circuits)
    kart.train(run=options.out / "compiling", epochs=1, workers=1)
    print(f"T is {(whole := released_seconds(options.released)):.0f} CPU seconds")
    for seed in options.seeds:
        for before, share in zip([0, *options.shares], options.shares, strict=False):
            result = train(options.out / f"seed-{seed}", seed, (share - before) * whole, options.skills)
            print(f"seed {seed} at {share} T: {result.epoch:,} epochs, {result.agent_steps / 1e6:,.0f} million steps")
            for name, figures in report(result.champion, tracks, references, each=False):
                print(f"  {name + ':':9} {figures}\n" * (name in SHOWN), end="", flush=True)


if __name__ == "__main__":
    main()
