"""Our pod champion against that of an earlier release, each map from both sides. They think in turns, on one core.

git worktree add ../released-0.2 0a815d2
python benchmarks/pods_against_released.py ../released-0.2 --games 200 --think-ms 10

--predictions and --reply-share change how our search models the opponent. With a reply share, it first spends that
much of its time on the opponent's best reply, which becomes the first of its predictions.
"""

import argparse
import importlib
import re
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np

from evoarena import pods
from evoarena.worlds.pods.bots.team_planner import TeamPlanner
from evoarena.worlds.pods.sim.race import course_of
from evoarena.worlds.pods.team.team_batch import map_of
from evoarena.worlds.pods.team.teams import SearchSettings, load_team


def import_released(checkout: Path, folder: str):
    """Under another name, so that both versions fit in one process."""
    for file in Path(shutil.copytree(checkout / "src/evoarena", Path(folder, "released"))).rglob("*.py"):
        file.write_text(re.sub(r"\bevoarena(?=[. \n\\])", "released", file.read_text()))
    sys.path.append(folder)
    old = importlib.import_module("released.pods")
    assert old.Bot.__module__.startswith("released.")
    return old


def is_won(old, game: int, think_ms: float, settings: SearchSettings) -> bool:
    race, seat = pods.Race(checkpoints := map_of(10**6 + game // 2)), game % 2
    effort = pods.Effort(think_ms=think_ms)
    ours = pods.Bot("champion", race, effort)
    ours._planner = TeamPlanner(load_team("champion"), settings, course_of(race), effort, np.random.default_rng(game))
    bots = {seat: ours, 1 - seat: old.Bot("champion", old.Race(checkpoints), old.Effort(think_ms=think_ms), seed=game)}
    while not race.end:
        race.step([move for team in (0, 1) for move in bots[team].answer(race.observe(team))])
    return race.winner == seat


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("released", type=Path)
    parser.add_argument("--games", type=int, default=200)
    parser.add_argument("--first-game", type=int, default=0)
    parser.add_argument("--think-ms", type=float, default=10)
    for name, usual in SearchSettings()._asdict().items():
        parser.add_argument(f"--{name.replace('_', '-')}", type=type(usual), default=usual)
    options = parser.parse_args()
    settings = SearchSettings(*(getattr(options, name) for name in SearchSettings._fields))
    with tempfile.TemporaryDirectory() as folder:
        old, wins = import_released(options.released, folder), 0
        for played in range(1, options.games + 1):
            wins += is_won(old, options.first_game + played - 1, options.think_ms, settings)
            print(f"{wins} of {played} won", flush=True)


if __name__ == "__main__":
    main()
