"""Lightbot's searches against a folder of boards with known records.

python benchmarks/boards.py BOARDS evolve --seconds 10
python benchmarks/boards.py BOARDS solve --seconds 120

BOARDS is a folder with boards/NAME.txt, as `evoarena lightbot boards FILE --entry N` prints them, and records.csv with
the columns board, length and proven_optimal (yes or no). docs/performance.md says where ours come from.
"""

import argparse
import csv
import math
import threading
from pathlib import Path

from evoarena import lightbot


def evolve(board: Path, seconds: float, enough: int, settings: dict) -> lightbot.Evolved:
    stop = threading.Event()
    return lightbot.evolve(
        board,
        duration=seconds,
        settings=settings,
        stop=stop,
        on_improvement=lambda best: best.solved and best.length <= enough and stop.set(),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="holds boards/ and records.csv")
    parser.add_argument("search", choices=["evolve", "solve"], help="evolve stops early at a proven record")
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--only", default="", help="boards whose names begin so")
    parser.add_argument("--recursion", action="store_true", help="the records are without it")
    options = parser.parse_args()
    settings, total = {"recursion": options.recursion}, 0
    for row in csv.DictReader((options.folder / "records.csv").read_text().splitlines()):
        board, record, is_proven = (
            options.folder / f"boards/{row['board']}.txt",
            int(row["length"]),
            row["proven_optimal"] == "yes",
        )
        if not row["board"].startswith(options.only) or (options.search == "solve" and not is_proven):
            continue
        if options.search == "solve":
            best = lightbot.solve(board, duration=options.seconds, settings=settings)
            note = "proven" if best.proven else f"at least {best.lower_bound}"
        else:
            best = evolve(board, options.seconds, record if is_proven and not options.recursion else 0, settings)
            note = best.program if best.length < record else ""
        found = best.length if best.solved else "none"
        print(f"{row['board']:12} record {record:2}, found {found:2} in {best.seconds:5.1f} s  {note}", flush=True)
        total += best.length if best.solved else math.inf
    print(f"total {total}")


if __name__ == "__main__":
    main()
