"""Lap times of agents on a folder of circuits, as ratios to reference laps.

python benchmarks/circuits.py ../shared/kart teacher champion runs/kart/run-20270101-120000
"""

import argparse
import csv
import math
import statistics
from pathlib import Path

from evoarena import kart


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="holds circuits/ and reference-laps.csv")
    parser.add_argument("agents", nargs="+")
    parser.add_argument("--laps", type=int, default=2)
    parser.add_argument("--each", action="store_true", help="also print a line a circuit")
    options = parser.parse_args()
    with (options.folder / "reference-laps.csv").open() as file:
        references = {row["circuit"]: float(row["reference_lap_s"]) for row in csv.DictReader(file)}
    tracks = kart.load_tracks(options.folder / "circuits")
    for agent in options.agents:
        results = [kart.evaluate(agent, track=track, laps=options.laps) for track in tracks]
        ratios = {r.track: r.best_lap_s / references[r.track] for r in results if r.finished and r.best_lap_s}
        for r in results if options.each else ():
            print(
                f"  {r.track:14} {ratios.get(r.track, math.nan):.3f} {r.barrier_hits} hits {r.off_road_share:.2%} off"
            )
        print(
            f"{agent}: finished {len(ratios)} of {len(results)}, "
            f"{statistics.mean(ratios.values() or [math.nan]):.3f} of the reference, "
            f"{sum(r.barrier_hits for r in results)} barrier hits, "
            f"{statistics.mean(r.off_road_share for r in results):.2%} off the road, "
            f"{sum(r.correct for r in results) / sum(r.asked for r in results):.1%} of questions right, "
            f"beat score {statistics.mean(r.beat_score for r in results):.2f}"
        )


if __name__ == "__main__":
    main()
