"""The best agent of a run so far."""

import math
from typing import Any

import numpy as np

from evoarena.brains.agent import CHAMPION_FILE, Agent
from evoarena.errors import InputError
from evoarena.kernels.lanes import Floats
from evoarena.runs.checkpoints import set_aside
from evoarena.runs.folder import RunFolder
from evoarena.runs.scoring import Scorer


class Champion:
    """Keeps the genome with the best validation score, and `champion.json`, which never gets worse.

    Of equals the later wins: where a score has a ceiling, the first to touch it is the least sure.
    """

    def __init__(self, scorer: Scorer, folder: RunFolder[Any], first: Floats) -> None:
        self._task, self._folder, self._validate = scorer.task, folder, scorer.validate
        self._path = folder.path / CHAMPION_FILE
        stored: dict[str, Any] = folder.checkpoint["champion"] if folder.checkpoint else {"genome": first, "epoch": 0}
        # Scores are taken anew, since the tracks or the weights of the score may have changed.
        self.genome: Floats = np.array(stored["genome"])
        self.epoch: int = stored["epoch"]
        self.results = self._validate(self.genome)
        latest = {name: x for name, x in stored.get("latest", {}).items() if name in self.results and type(x) is float}
        self.latest = self.results | latest  # of the last genome considered
        self._on_disk = self._judge_file()

    def _judge_file(self) -> tuple[float, int]:
        """The file can be ahead of the checkpoint, if a newer checkpoint was damaged."""
        if not self._path.exists():
            return -math.inf, 0
        try:
            agent = Agent.load(self._path)
            if agent.network != self._task.network:
                raise InputError(f"{self._path}: has the network {agent.network}, not {self._task.network}")
        except InputError as error:
            self._folder.notify(f"{error}. It is set aside as {set_aside(self._path).name}.")
            return -math.inf, 0
        return self._validate(agent.genome)["score"], epoch if isinstance(epoch := agent.about.get("epoch"), int) else 0

    def consider(self, genome: Floats, epoch: int) -> None:
        self.latest = results = self._validate(genome)
        if results["score"] >= self.results["score"] and np.isfinite(genome).all():
            self.genome, self.epoch, self.results = genome, epoch, results

    def state(self) -> dict[str, Any]:
        return {"genome": self.genome, "epoch": self.epoch, "latest": self.latest}

    def save(self) -> None:
        if (merit := (self.results["score"], self.epoch)) > self._on_disk:
            about = {"epoch": self.epoch, "validation": self.results, "settings": self._folder.settings.plain()}
            self._task.agent(self.genome, about).save(self._path)
            self._on_disk = merit
