"""The epoch loop: ask, score, tell, validate, record."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from evoarena.brains.agent import Agent
from evoarena.brains.network import Network
from evoarena.errors import InputError, naming
from evoarena.evaluators.base import Evaluator
from evoarena.kernels.compiler import timing_compilation
from evoarena.optimizers import Optimizer
from evoarena.runs.champion import Champion, keep_earlier_champion
from evoarena.runs.folder import RunFolder
from evoarena.runs.forms import Count, Form, Genome, arrays_like, validated
from evoarena.runs.hints import Hints
from evoarena.runs.past import Past
from evoarena.runs.recorder import Recorder
from evoarena.runs.scoring import Scorer
from evoarena.runs.stopping import Budget, stopping_on_signals
from evoarena.runs.task import Progress, Scores, Task, TrainResult

_ROWS_IN_FULL = 50_000


class _StoredChampion(Form):
    genome: Genome
    epoch: Count
    latest: dict[str, Any]


class _Content(Form):
    network: dict[str, Any]
    agent_steps: Count
    champion: _StoredChampion
    game: str | None = None


class Evolution:
    """A run in memory, taken up from its folder's checkpoint if there is one."""

    def __init__(self, task: Task, optimizer: Optimizer, folder: RunFolder[Any], evaluator: Evaluator) -> None:
        self._task, self._optimizer, self._folder = task, optimizer, folder
        self._agent_steps = 0
        self._scores: Scores | None = None
        if checkpoint := folder.checkpoint:
            restore(optimizer, task.network, checkpoint, folder.path)
            with naming(f"{folder.path}: the checkpoint of epoch {checkpoint['epoch']}"):
                task.restore(checkpoint.get("task"))
            self._agent_steps = checkpoint["agent_steps"]
        self._scorer, self._hints = Scorer(task, evaluator), Hints(task, evaluator, folder.notify)
        folder.begin()
        task.begin(folder)
        if checkpoint and (before := checkpoint.get("game") or task.fingerprint) != task.fingerprint:
            keep_earlier_champion(folder, before, task.fingerprint)
        self._champion = Champion(self._scorer, folder, task.search.decode(optimizer.best))
        self._past = Past(task, folder.path)

    def run(
        self, budget: Budget, *, epoch_seconds: float = 0.0, on_epoch: Callable[[Progress], None] | None = None
    ) -> TrainResult:
        """Evolve until the budget is spent. With `epoch_seconds`, each epoch takes at least that long."""
        optimizer, folder = self._optimizer, self._folder
        recorder = Recorder(folder, budget, self._save, steps=self._agent_steps, rows_in_full=_ROWS_IN_FULL)
        with stopping_on_signals(budget.stop):
            while budget.allows(optimizer.epoch):
                with recorder.saving_on_error(optimizer.epoch), timing_compilation(budget.refund):
                    scores = self._scorer.score(optimizer)
                row, epoch = self._learn(scores), optimizer.epoch
                progress = recorder.record(epoch, row, number=epoch, steps=self._agent_steps, pause=epoch_seconds)
                with recorder.saving_on_error(epoch):
                    if on_epoch:
                        on_epoch(progress)
                    self._hints.watch(scores, self._champion.genome, budget.elapsed)
                budget.pace(epoch, epoch_seconds)
            seconds = recorder.save(optimizer.epoch)
            # After the checkpoint, so that this changes only champion.json and run.csv, and not how the run goes on.
            if budget.ran_out_of_time(optimizer.epoch) and not self._is_validated(optimizer.epoch):
                self._champion.consider(self._task.search.decode(optimizer.best), optimizer.epoch)
            self._champion.save()
            recorder.amend(optimizer.epoch, self._champion.columns(self._champion.best()))
        return TrainResult(
            run=folder.path,
            epoch=optimizer.epoch,
            agent_steps=self._agent_steps,
            seconds=seconds,
            digest=optimizer.digest(),
            champion=Agent.load(folder.path),
            resumed_from=folder.epoch,
            interrupted=budget.stop.is_set(),
            hints=[] if budget.stop.is_set() else self._hints.give(self._champion.genome),
        )

    def _is_validated(self, epoch: int) -> bool:
        every = self._folder.settings.validate_every
        return epoch % every == 0 or (epoch < every and epoch.bit_count() == 1)

    def _learn(self, scores: Scores) -> dict[str, float]:
        optimizer, champion = self._optimizer, self._champion
        self._scores = scores
        spread = {"diversity": optimizer.diversity, "sigma": optimizer.sigma}
        optimizer.tell(scores.parts)
        self._agent_steps += scores.agent_steps
        if non_finite := int((~np.isfinite(scores.fitness)).sum()):
            why = f": {scores.notice}" if scores.notice else ""
            self._folder.notify(
                f"Epoch {optimizer.epoch}: {non_finite} members had no finite fitness, and rank last{why}."
            )
        if is_due := self._is_validated(optimizer.epoch):
            champion.consider(self._task.search.decode(optimizer.best), optimizer.epoch)
            self._past.consider(champion.genome, champion.epoch)
        if self._task.advance(optimizer.epoch, optimizer.best, champion.latest if is_due else None):
            champion.judge_again()
        return {
            "epoch": optimizer.epoch,
            "agent_steps": self._agent_steps,
            **_summary(scores),
            "non_finite": non_finite,
            **spread,
            **scores.notes,
            **champion.columns(champion),
        }

    def _save(self, seconds: float) -> None:
        assert self._scores is not None
        content: dict[str, Any] = {
            "network": self._task.network.to_json(),
            "agent_steps": self._agent_steps,
            "seconds": seconds,
            "optimizer": self._optimizer.state(),
            "scores": {"fitness": self._scores.fitness, **self._scores.skills},
            "champion": self._champion.state(),
        }
        content |= {
            key: value for key, value in {"game": self._task.fingerprint, "task": self._task.state()}.items() if value
        }
        self._champion.save()
        self._past.save()
        self._folder.save(self._optimizer.epoch, content)


def restore(optimizer: Optimizer, network: Network, checkpoint: dict[str, Any], run: Path) -> None:
    """Raises InputError, naming the run, unless the checkpoint fits the optimizer and the network."""
    with naming(f"{run}: the checkpoint of epoch {checkpoint['epoch']}"):
        validated(_Content, checkpoint, "its content")
        validated(arrays_like(optimizer.state()), checkpoint.get("optimizer"), "its optimizer")
        if (theirs := Network.from_json(checkpoint["network"])) != network:
            raise InputError(f"has the network {theirs}, not {network}")
        network.matrices(checkpoint["champion"]["genome"])  # raises if the length is wrong
        optimizer.restore(checkpoint["optimizer"])
        if optimizer.epoch != checkpoint["epoch"]:
            raise InputError(f"has the optimizer of epoch {optimizer.epoch}")


def _summary(scores: Scores) -> dict[str, float]:
    row: dict[str, float] = {}
    for name, values in {"fitness": scores.fitness, **scores.skills}.items():
        finite = values[np.isfinite(values)]
        figures = (finite.max(), finite.mean(), finite.min()) if len(finite) else (math.nan,) * 3
        row |= {f"{name}_{label}": float(x) for label, x in zip(("best", "mean", "worst"), figures, strict=True)}
    return row
