"""A run's earlier champions, kept at ever wider intervals. `roster` makes its easier levels from them."""

import dataclasses
import re
from pathlib import Path

from evoarena.brains.agent import Agent
from evoarena.files import writing
from evoarena.runs.storage.checkpoints import most_redundant

MOST_KEPT = 16
_SPACING = 1.8  # a champion is kept if its epoch is over this many times that of the last one kept


def past_champions(run: Path) -> dict[int, Path]:
    """Return the past champions' files by epoch, oldest first."""
    matches = ((re.fullmatch(r"past-epoch_(\d+)\.json", path.name), path) for path in run.glob("past-epoch_*.json"))
    return dict(sorted((int(match[1]), path) for match, path in matches if match))


class Past:
    def __init__(self, run: Path) -> None:
        self._run = run
        self._latest = max(past_champions(run), default=0)
        self._unsaved: list[Agent] = []

    def consider(self, champion: Agent, epoch: int) -> None:
        if epoch > _SPACING * self._latest:
            self._latest = epoch
            self._unsaved.append(dataclasses.replace(champion, about={"epoch": epoch} | champion.about))

    def save(self) -> None:
        while self._unsaved:
            agent = self._unsaved.pop(0)
            agent.save(self._run / f"past-epoch_{agent.about['epoch']:04d}.json")
            if len(kept := past_champions(self._run)) > MOST_KEPT:
                with writing(path := kept[most_redundant(list(kept))]):
                    path.unlink()
