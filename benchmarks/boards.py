"""Lightbot's searches against a folder of boards with known records.

python benchmarks/boards.py ../shared/lightbot evolve --seconds 10
python benchmarks/boards.py ../shared/lightbot solve --seconds 120
"""

import argparse
import csv
import threading
from pathlib import Path

from evoarena import lightbot


def evolve(board: Path, seconds: float, enough: int) -> lightbot.Evolved:
    stop = threading.Event()
    return lightbot.evolve(
        board,
        duration=seconds,
        stop=stop,
        on_improvement=lambda best: best.solved and best.length <= enough and stop.set(),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="holds boards/ and records.csv")
    parser.add_argument("search", choices=["evolve", "solve"], help="evolve stops early at a proven record")
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--only", default="", help="boards whose names begin so")
    options = parser.parse_args()
    for row in csv.DictReader((options.folder / "records.csv").read_text().splitlines()):
        board, record, is_proven = (
            options.folder / f"boards/{row['board']}.txt",
            int(row["length"]),
            row["proven_optimal"] == "yes",
        )
        if not row["board"].startswith(options.only) or (options.search == "solve" and not is_proven):
            continue
        if options.search == "solve":
            best = lightbot.solve(board, duration=options.seconds)
            note = "proven" if best.proven else f"at least {best.lower_bound}"
        else:
            best = evolve(board, options.seconds, record if is_proven else 0)
            note = best.program if best.length < record else ""
        found = best.length if best.solved else "none"
        print(f"{row['board']:12} record {record:2}, found {found:2} in {best.seconds:5.1f} s  {note}", flush=True)


if __name__ == "__main__":
    main()
