"""The one run loop, for every learner: play, learn, validate, record."""

from collections.abc import Callable
from concurrent.futures import CancelledError
from typing import Any

from evoarena.brains.agent import CHAMPION_FILE, Agent
from evoarena.brains.network import Network
from evoarena.errors import InputError, naming
from evoarena.evaluators.evaluator import Evaluator
from evoarena.kernels.compiler import timing_compilation
from evoarena.runs.champion import Champion, keep_earlier_champion
from evoarena.runs.hints import Hints
from evoarena.runs.learner import Learner
from evoarena.runs.recorder import Recorder
from evoarena.runs.results import Progress, TrainResult
from evoarena.runs.stopping import Budget, stopping_on_signals
from evoarena.runs.storage.folder import RunFolder
from evoarena.runs.storage.forms import Count, Form, Genome, validated
from evoarena.runs.storage.past import Past
from evoarena.runs.waiting import Waiting

_ROWS_IN_FULL = 50_000
_START_ANEW = "add --fresh to start a new run"


class _StoredChampion(Form):
    genome: Genome
    epoch: Count
    latest: dict[str, Any]


class _Content(Form):
    network: dict[str, Any]
    agent_steps: Count
    champion: _StoredChampion
    game: str | None = None


def check_checkpoint(checkpoint: dict[str, Any], network: Network, genes: int, advice: str = _START_ANEW) -> None:
    """Check the keys that all learners' checkpoints share. Raises InputError unless they fit `network` and `genes`."""
    validated(_Content, checkpoint, "its content")
    if (theirs := Network.from_json(checkpoint["network"])) != network:
        raise InputError(f"has the network {theirs}, not {network}; {advice}")
    if (stored := len(checkpoint["champion"]["genome"])) != genes:
        raise InputError(f"has {stored} weights, and the game's roles need {genes}; {advice}")


def _check_order(folder: RunFolder[Any], now: Agent, advice: str) -> None:
    """Refuse senses or actions that have moved, since they would get each other's weights. Renaming one is fine."""
    try:
        before = Agent.load(folder.path / CHAMPION_FILE)
    except InputError:
        return
    for old, new in ((before.senses, now.senses), (before.actions, now.actions)):
        if moved := [name for name, other in zip(old, new, strict=False) if name != other and name in new]:
            raise InputError(f"has '{moved[0]}' in another place than the game has now; {advice}")


class RunLoop:
    """A run in memory, resumed from its folder's checkpoint if there is one. `fingerprint` hashes the game's rules."""

    def __init__(self, learner: Learner, folder: RunFolder[Any], evaluator: Evaluator, fingerprint: str | None) -> None:
        self._learner = learner
        self._folder = folder
        self._evaluator = evaluator
        self._fingerprint = fingerprint
        self._network = learner.agent(learner.best, {}).network
        self._agent_steps = 0
        if checkpoint := folder.checkpoint:
            with naming(f"{folder.path}: the checkpoint of epoch {checkpoint['epoch']}"):
                can_carry = hasattr(folder.settings, "from_agent")
                carrying = f", or --fresh --from {folder.path} to carry its weights over by name" * can_carry
                check_checkpoint(checkpoint, self._network, len(learner.best), _START_ANEW + carrying)
                if checkpoint.get("game") != fingerprint:
                    _check_order(folder, learner.agent(learner.best, {}), _START_ANEW + carrying)
                learner.restore(checkpoint)
                learner.judge.restore_opponents(checkpoint.get("task"))
            self._agent_steps = checkpoint["agent_steps"]
        folder.begin()
        learner.begin(folder)
        if checkpoint and (before := checkpoint.get("game") or fingerprint) != fingerprint:
            keep_earlier_champion(folder, before, fingerprint)
        self._hints = Hints(learner, evaluator, folder.notify)
        self._past = Past(folder.path)

    def run(
        self, budget: Budget, *, epoch_seconds: float = 0.0, on_epoch: Callable[[Progress], None] | None = None
    ) -> TrainResult:
        """Learn until the budget is spent. With `epoch_seconds`, each epoch takes at least that long."""
        learner = self._learner
        folder = self._folder
        with Waiting(self._evaluator, budget.stop, folder.notify) as self._waiting:
            with self._waiting.on("a validation", learner.judge.workload, can_cancel=False):
                self._champion = Champion(learner, folder, self._evaluator)
            recorder = Recorder(folder, budget, self._save, steps=self._agent_steps, rows_in_full=_ROWS_IN_FULL)
            with stopping_on_signals(budget.stop):
                try:
                    self._loop(budget, recorder, epoch_seconds, on_epoch)
                    seconds = self._conclude(budget, recorder)
                except CancelledError:
                    seconds = recorder.seconds
                    folder.notify(f"The epoch under way is dropped. The run goes on from epoch {recorder.saved_epoch}.")
                self._champion.save()
        return TrainResult(
            run=folder.path,
            epoch=recorder.saved_epoch,
            agent_steps=self._agent_steps,
            seconds=seconds,
            digest=learner.digest(),
            champion=Agent.load(folder.path),
            resumed_from=folder.epoch,
            interrupted=budget.stop.is_set(),
            hints=[] if budget.stop.is_set() or not learner.epoch else self._hints.give(self._champion.agent),
        )

    def _loop(
        self, budget: Budget, recorder: Recorder, epoch_seconds: float, on_epoch: Callable[[Progress], None] | None
    ) -> None:
        learner = self._learner
        while budget.allows(learner.epoch):
            with timing_compilation(budget.refund):
                with recorder.saving_on_error(learner.epoch), self._waiting.on("an epoch", learner.workload):
                    experience = learner.play()
                row = self._learn(experience)
            epoch = learner.epoch
            progress = recorder.record(epoch, row, number=epoch, steps=self._agent_steps, pause=epoch_seconds)
            with recorder.saving_on_error(epoch):
                if on_epoch:
                    on_epoch(progress)
                with self._waiting.on("the hints", learner.judge.workload):
                    self._hints.watch(self._champion.agent, self._champion.results["score"], budget.elapsed)
            budget.pace(epoch, epoch_seconds)

    def _conclude(self, budget: Budget, recorder: Recorder) -> float:
        epoch = self._learner.epoch
        seconds = recorder.save(epoch)
        if not epoch and getattr(self._folder.settings, "has_origin", False):  # so that the run can be resumed
            self._save(seconds)
        # Validate after the checkpoint is saved, so that only champion.json and run.csv change, and not later epochs.
        if budget.ran_out_of_time(epoch) and not self._is_validated(epoch):
            with self._waiting.on("a validation", self._learner.judge.workload):
                self._champion.consider(self._learner.best, epoch)
        recorder.amend(epoch, self._champion.columns(is_of_file=True))
        return seconds

    def _is_validated(self, epoch: int) -> bool:
        every = self._folder.settings.validate_every
        return epoch % every == 0 or (epoch < every and epoch.bit_count() == 1)

    def _learn(self, experience: Any) -> dict[str, float]:
        learner = self._learner
        champion = self._champion
        lesson = learner.learn(experience)
        self._agent_steps += lesson.agent_steps
        if self._is_validated(learner.epoch):
            with self._waiting.on("a validation", learner.judge.workload):
                candidate = champion.consider(learner.best, learner.epoch)
                self._past.consider(champion.agent, champion.epoch)
                if candidate and learner.judge.consider(learner.epoch, candidate):
                    champion.judge_again()
        return {"epoch": learner.epoch, "agent_steps": self._agent_steps, **lesson.row, **champion.columns()}

    def _save(self, seconds: float) -> None:
        own = self._learner.state()
        task = own.pop("task", {}) | self._learner.judge.opponents_state()
        content: dict[str, Any] = {
            "network": self._network.to_json(),
            "agent_steps": self._agent_steps,
            "seconds": seconds,
            **own,
            "champion": self._champion.state(),
            **{key: value for key, value in {"game": self._fingerprint, "task": task}.items() if value},
        }
        self._champion.save()
        self._past.save()
        self._folder.save(self._learner.epoch, content)
