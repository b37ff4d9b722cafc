"""The best agent of a run so far."""

import math
from typing import Any

import numpy as np

from evoarena.brains.agent import CHAMPION_FILE, Agent
from evoarena.errors import InputError
from evoarena.evaluators.threads import Evaluator
from evoarena.kernels.lanes import Floats
from evoarena.runs.checkpoints import set_aside
from evoarena.runs.folder import RunFolder
from evoarena.runs.task import Task


class Champion:
    """Keeps the genome with the best validation score, and `champion.json`, which never gets worse."""

    def __init__(self, task: Task, folder: RunFolder[Any], evaluator: Evaluator, first: Floats) -> None:
        self._task, self._folder, self._evaluator = task, folder, evaluator
        self._path = folder.path / CHAMPION_FILE
        stored: dict[str, Any] = folder.checkpoint["champion"] if folder.checkpoint else {"genome": first, "epoch": 0}
        # Scores are taken anew, since the tracks or the weights of the score may have changed.
        self.genome: Floats = np.array(stored["genome"])
        self.epoch: int = stored["epoch"]
        self.results = task.validate(self.genome, evaluator)
        self.latest: dict[str, float] = stored.get("latest", self.results)  # of the last genome considered
        self._score_on_disk = self._judge_file()

    def _judge_file(self) -> float:
        """The file can be ahead of the checkpoint, if a newer checkpoint was damaged."""
        if not self._path.exists():
            return -math.inf
        try:
            agent = Agent.load(self._path)
            if agent.network != self._task.network:
                raise InputError(f"{self._path}: has the network {agent.network}, not {self._task.network}")
        except InputError as error:
            self._folder.notify(f"{error}. It is set aside as {set_aside(self._path).name}.")
            return -math.inf
        return self._task.validate(agent.genome, self._evaluator)["score"]

    def consider(self, genome: Floats, epoch: int) -> None:
        self.latest = results = self._task.validate(genome, self._evaluator)
        if results["score"] > self.results["score"] and np.isfinite(genome).all():
            self.genome, self.epoch, self.results = genome, epoch, results

    def state(self) -> dict[str, Any]:
        return {"genome": self.genome, "epoch": self.epoch, "latest": self.latest}

    def save(self) -> None:
        if self.results["score"] > self._score_on_disk:
            about = {"epoch": self.epoch, "validation": self.results, "settings": self._folder.settings.plain()}
            self._task.agent(self.genome, about).save(self._path)
            self._score_on_disk = self.results["score"]
