"""The best agent of a run so far."""

from typing import Any, NamedTuple

import numpy as np

from evoarena.brains.agent import CHAMPION_FILE, SIZE_LIMIT, Agent
from evoarena.errors import InputError
from evoarena.files import read_bytes, write_atomically
from evoarena.kernels.lanes import Floats
from evoarena.runs.checkpoints import set_aside
from evoarena.runs.folder import RunFolder
from evoarena.runs.scoring import Scorer
from evoarena.runs.task import Validated


class _Candidate(NamedTuple):
    genome: Floats
    epoch: int
    results: dict[str, float]


class Champion:
    """Keeps the genome with the best validation score, and `champion.json`, which never gets worse.

    Of equals the later wins: where a score has a ceiling, the first to touch it is the least sure.
    """

    def __init__(self, scorer: Scorer, folder: RunFolder[Any], first: Floats) -> None:
        self._task, self._folder, self._validate = scorer.task, folder, scorer.validate
        self._path = folder.path / CHAMPION_FILE
        stored: dict[str, Any] = folder.checkpoint["champion"] if folder.checkpoint else {"genome": first, "epoch": 0}
        # Scores are taken anew, since the tracks or the weights of the score may have changed.
        self.genome: Floats = self._task.pinned(np.array(stored["genome"]))
        if len(pins := self.genome[self._task.network.genes :]) and folder.checkpoint:
            if np.shape(stored.get("pinned", ())) != pins.shape:
                raise InputError(f"{folder.path}: the checkpoint's champion is not as evoarena writes it")
            pins[:] = stored["pinned"]
        self.epoch: int = stored["epoch"]
        self.results = self._validate(self.genome)
        latest = {name: x for name, x in stored.get("latest", {}).items() if name in self.results and type(x) is float}
        self.latest = self.results | latest  # of the last genome considered
        self._saved: tuple[object, object, str | None] | None = None  # the file's epoch, results and game
        self._game = self._task.agent(self.genome, {}).game
        self._ahead: _Candidate | None = None  # the file's agent, if it is another
        if agent := self._read_file():
            self._saved = agent.about.get("epoch"), agent.about.get("validation"), agent.game
            if not np.array_equal(genome := self._task.pinned(agent.genome, agent), self.genome):
                epoch = agent.about.get("epoch")
                self._ahead = _Candidate(genome, epoch if isinstance(epoch, int) else 0, self._validate(genome))

    def _read_file(self) -> Agent | None:
        """It is ahead of the checkpoint if a run's last epoch won, or if a newer checkpoint was lost."""
        if not self._path.exists():
            return None
        try:
            agent = Agent.load(self._path)
            if agent.network != self._task.network:
                raise InputError(f"{self._path}: has the network {agent.network}, not {self._task.network}")
        except InputError as error:
            self._folder.notify(f"{error}. It is set aside as {set_aside(self._path).name}.")
            return None
        return agent

    def consider(self, genome: Floats, epoch: int) -> None:
        genome = self._task.pinned(genome)
        self.latest = results = self._validate(genome)
        cross = self._task.crossed(Validated(self.genome, self.results), Validated(genome, results))
        self._take_if_better(genome, epoch, results)
        if cross is not None:
            self._take_if_better(cross, epoch, self._validate(cross))

    def _take_if_better(self, genome: Floats, epoch: int, results: dict[str, float]) -> None:
        if results["score"] >= self.results["score"] and np.isfinite(genome).all():
            self.genome, self.epoch, self.results = genome, epoch, results

    def judge_again(self) -> None:
        """When validation has changed, so that the next to be considered meets it on equal terms."""
        is_latest, self.results = self.latest == self.results, self._validate(self.genome)
        self.latest = self.results if is_latest else self.latest
        if self._ahead:
            self._ahead = self._ahead._replace(results=self._validate(self._ahead.genome))

    def state(self) -> dict[str, Any]:
        genome, pins = np.split(self.genome, [self._task.network.genes])
        return {"genome": genome, "epoch": self.epoch, "latest": self.latest} | ({"pinned": pins} if len(pins) else {})

    def columns(self, champion: "Champion | _Candidate") -> dict[str, float]:
        """Of run.csv: the latest validation, and that champion's."""
        return {
            **{f"validation_{name}": value for name, value in self.latest.items()},
            "champion_epoch": champion.epoch,
            **{f"champion_{name}": value for name, value in champion.results.items()},
        }

    def best(self) -> _Candidate:
        """The agent that belongs in champion.json."""
        own, ahead = _Candidate(self.genome, self.epoch, self.results), self._ahead
        return ahead if ahead and (ahead.results["score"], ahead.epoch) > (own.results["score"], own.epoch) else own

    def save(self) -> None:
        best = self.best()
        if self._ahead and best is not self._ahead:
            self._ahead = self._saved = None
        if self._saved != (best.epoch, best.results, self._game):
            about = {"epoch": best.epoch, "validation": best.results, "settings": self._folder.settings.plain()}
            self._task.agent(best.genome, about).save(self._path)
            self._saved = best.epoch, best.results, self._game


def keep_earlier_champion(folder: RunFolder[Any], old_game: object, new_game: object) -> None:
    """Record that the game has changed, and copy the champion, which one that suits the new game will replace."""
    kept, path = folder.path / f"champion-epoch_{folder.epoch:04d}.json", folder.path / CHAMPION_FILE
    if path.exists() and not kept.exists():
        write_atomically(kept, read_bytes(path, limit=SIZE_LIMIT))
    earlier = f" The champion of the earlier game is kept as {kept}." if kept.exists() else ""
    folder.record_change("game", old_game, new_game, f"The game has changed since epoch {folder.epoch}.{earlier}")
