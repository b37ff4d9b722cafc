"""Our pod champion against that of version 0.1.0, each map from both sides. They think in turns, on one core.

git worktree add ../released 1d6732c
python benchmarks/pods_against_released.py ../released --games 200 --think-ms 10
"""

import argparse
import importlib
import re
import shutil
import sys
import tempfile
from pathlib import Path

from evoarena.worlds.pods.team.races import map_of

from evoarena import pods


def import_released(checkout: Path, folder: str):
    """Under another name, so that both versions fit in one process."""
    for file in Path(shutil.copytree(checkout / "src/evoarena", Path(folder, "released"))).rglob("*.py"):
        file.write_text(re.sub(r"\bevoarena(?=[. \n\\])", "released", file.read_text()))
    sys.path.append(folder)
    old = importlib.import_module("released.pods")
    assert old.Bot.__module__.startswith("released.")
    return old


def is_won(old, game: int, think_ms: float) -> bool:
    race, seat = pods.Race(checkpoints := map_of(10**6 + game // 2)), game % 2
    bots = {
        seat: pods.Bot("champion", race, pods.Effort(think_ms=think_ms), seed=game),
        1 - seat: old.Bot("champion", old.Race(checkpoints), old.Effort(think_ms=think_ms), seed=game),
    }
    while not race.end:
        race.step([move for team in (0, 1) for move in bots[team].answer(race.observe(team))])
    return race.winner == seat


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("released", type=Path)
    parser.add_argument("--games", type=int, default=200)
    parser.add_argument("--first-game", type=int, default=0)
    parser.add_argument("--think-ms", type=float, default=10)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        old, wins = import_released(options.released, folder), 0
        for played in range(1, options.games + 1):
            wins += is_won(old, options.first_game + played - 1, options.think_ms)
            print(f"{wins} of {played} won", flush=True)


if __name__ == "__main__":
    main()
