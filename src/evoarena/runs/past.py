"""A run's earlier champions, from ever rarer epochs, which `roster` makes its easier levels from."""

import re
from pathlib import Path

from evoarena.brains.agent import Agent
from evoarena.files import writing
from evoarena.kernels.lanes import Floats
from evoarena.runs.checkpoints import most_redundant
from evoarena.runs.task import Task

MOST_KEPT = 16
_SPACING = 1.8  # each is from at least this many times as late as the last


def past_champions(run: Path) -> dict[int, Path]:
    """By epoch, the oldest first."""
    matches = ((re.fullmatch(r"past-epoch_(\d+)\.json", path.name), path) for path in run.glob("past-epoch_*.json"))
    return dict(sorted((int(match[1]), path) for match, path in matches if match))


class Past:
    def __init__(self, task: Task, run: Path) -> None:
        self._task, self._run = task, run
        self._latest, self._unsaved = max(past_champions(run), default=0), list[Agent]()

    def consider(self, champion: Floats, epoch: int) -> None:
        if epoch > _SPACING * self._latest:
            self._latest = epoch
            self._unsaved.append(self._task.agent(champion, {"epoch": epoch}))

    def save(self) -> None:
        while self._unsaved:
            agent = self._unsaved.pop(0)
            agent.save(self._run / f"past-epoch_{agent.about['epoch']:04d}.json")
            if len(kept := past_champions(self._run)) > MOST_KEPT:
                with writing(path := kept[most_redundant(list(kept))]):
                    path.unlink()
