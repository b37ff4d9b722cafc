"""The best agent of a run so far."""

import dataclasses
import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from evoarena.brains.agent import CHAMPION_FILE, SIZE_LIMIT, Agent, Scaling
from evoarena.errors import InputError
from evoarena.evaluators.evaluator import Evaluator
from evoarena.files import read_bytes, write_atomically
from evoarena.kernels.lanes import Floats
from evoarena.runs.learner import Judge, Learner, Validated
from evoarena.runs.storage.checkpoints import set_aside
from evoarena.runs.storage.folder import RunFolder


class _Candidate(NamedTuple):
    agent: Agent
    epoch: int
    results: dict[str, float]


def _validate(judge: Callable[[], Judge], agent: Agent, part: Any) -> dict[str, float]:
    return judge().validate(agent, part)


class Champion:
    """Keeps the agent with the best validation score, and writes it to `champion.json`, which never gets worse.

    The later agent wins a tie: where the score has a ceiling, the first agent to reach it is the most likely to have
    been lucky. An agent keeps the normalisation of the senses that it was validated with.
    """

    def __init__(self, learner: Learner, folder: RunFolder[Any], evaluator: Evaluator) -> None:
        self._learner = learner
        self._folder = folder
        self._evaluator = evaluator
        self._sent = evaluator.broadcast(learner.judge)
        self._path = folder.path / CHAMPION_FILE
        stored: Any = folder.checkpoint["champion"] if folder.checkpoint else {"genome": learner.best, "epoch": 0}
        self.agent = self._restored(stored)
        self.epoch: int = stored["epoch"]
        self.results = self._validate(self.agent)  # again, since the tracks or the score's formula may have changed
        latest = {name: x for name, x in stored.get("latest", {}).items() if name in self.results and type(x) is float}
        self._latest = self.results | latest  # the results of the latest validation
        self._saved: tuple[object, ...] | None = None  # the `_identity` of the agent in champion.json
        self._ahead: _Candidate | None = None  # the agent in champion.json, if it differs from `self.agent`
        if filed := self._read_file():
            epoch = filed.about.get("epoch")
            self._saved = _identity(filed, epoch, filed.about.get("validation"))
            if not np.array_equal(filed.genome, self.agent.genome) or filed.inputs != self.agent.inputs:
                agent = dataclasses.replace(learner.agent(filed.genome, {}), inputs=filed.inputs, samples=filed.samples)
                self._ahead = _Candidate(agent, epoch if isinstance(epoch, int) else 0, self._validate(agent))

    def _restored(self, stored: dict[str, Any]) -> Agent:
        agents = self._learner.candidates(np.array(stored["genome"]))
        agent = next((one for one in agents if one.samples == stored.get("samples", False)), agents[-1])
        if "pinned" not in stored or not agent.inputs:
            return agent
        scaling = np.asarray(stored["pinned"])
        if scaling.shape != (2 * len(agent.senses),) or scaling.dtype.kind != "f":
            raise InputError(f"{self._folder.path}: the checkpoint's champion is not as evoarena writes it")
        return dataclasses.replace(agent, inputs=Scaling(*scaling.reshape(2, -1).tolist()))

    def _validate(self, agent: Agent) -> dict[str, float]:
        judge = self._learner.judge
        return judge.summarise(
            self._evaluator.map(functools.partial(_validate, self._sent, agent), judge.validations())
        )

    def _read_file(self) -> Agent | None:
        """Load the agent in champion.json, or set the file aside if it is damaged or does not fit the run.

        That agent is newer than the checkpoint's if it won the extra validation at the end of a run, or if a newer
        checkpoint was lost.
        """
        if not self._path.exists():
            return None
        try:
            agent = Agent.load(self._path)
            if agent.network != self.agent.network:
                raise InputError(f"{self._path}: has the network {agent.network}, not {self.agent.network}")
            if agent.roles != self.agent.roles:
                raise InputError(f"{self._path}: has the roles {list(agent.roles)}, not {list(self.agent.roles)}")
        except InputError as error:
            self._folder.notify(f"{error}. It is set aside as {set_aside(self._path).name}.")
            return None
        return agent

    def consider(self, genome: Floats, epoch: int) -> Validated | None:
        """Validate a genome, and make it the champion if it is the best. Return None if the genome is not finite."""
        if not np.isfinite(genome).all():
            return None
        champion = Validated(self.agent.genome, self.results)
        candidate = Validated(genome, self._take_if_better(genome, epoch))
        self._latest = candidate.results
        if (cross := self._learner.judge.crossed(champion, candidate)) is not None:
            self._take_if_better(cross, epoch)
        return candidate

    def _take_if_better(self, genome: Floats, epoch: int) -> dict[str, float]:
        candidates = [_Candidate(agent, epoch, self._validate(agent)) for agent in self._learner.candidates(genome)]
        best = max(reversed(candidates), key=lambda candidate: candidate.results["score"])
        if best.results["score"] >= self.results["score"] or self._learner.takes_latest:
            self.agent, self.epoch, self.results = best
        return best.results

    def judge_again(self) -> None:
        """Validate the champion against changed opponents, so that the next candidate is compared on equal terms."""
        is_latest = self._latest == self.results
        self.results = self._validate(self.agent)
        if is_latest:
            self._latest = self.results
        if self._ahead:
            self._ahead = self._ahead._replace(results=self._validate(self._ahead.agent))

    def columns(self, *, is_of_file: bool = False) -> dict[str, float]:
        """Return the `validation_*` and `champion_*` columns of run.csv.

        With `is_of_file`, the champion's columns describe the agent that belongs in champion.json.
        """
        _, epoch, results = self._best() if is_of_file else (self.agent, self.epoch, self.results)
        return {
            **{f"validation_{name}": value for name, value in self._latest.items()},
            "champion_epoch": epoch,
            **{f"champion_{name}": value for name, value in results.items()},
        }

    def _best(self) -> _Candidate:
        """The agent that belongs in champion.json."""
        own = _Candidate(self.agent, self.epoch, self.results)
        ahead = self._ahead
        if ahead and self._learner.takes_latest:
            return ahead if ahead.epoch > own.epoch else own
        return ahead if ahead and (ahead.results["score"], ahead.epoch) > (own.results["score"], own.epoch) else own

    def state(self) -> dict[str, Any]:
        """Return the champion's part of a checkpoint. "pinned" holds its normalisation: centres, then spreads."""
        scaling = {"pinned": np.ravel(self.agent.inputs)} if self.agent.inputs else {}
        sampling = {"samples": True} if self.agent.samples else {}
        return {"genome": self.agent.genome, "epoch": self.epoch, "latest": self._latest, **scaling, **sampling}

    def save(self) -> None:
        best = self._best()
        if self._ahead and best is not self._ahead:
            self._ahead = self._saved = None
        if self._saved != (identity := _identity(*best)):
            about = {"epoch": best.epoch, "validation": best.results, "settings": self._folder.settings.plain()}
            dataclasses.replace(best.agent, about=about | best.agent.about).save(self._path)
            self._saved = identity


def _identity(agent: Agent, epoch: object, results: object) -> tuple[object, ...]:
    return epoch, results, agent.game, agent.about.get("rules")


def keep_earlier_champion(folder: RunFolder[Any], old_game: object, new_game: object) -> None:
    """Record that the game has changed, and keep a copy of the champion, since training will now replace it."""
    kept = folder.path / f"champion-epoch_{folder.epoch:04d}.json"
    path = folder.path / CHAMPION_FILE
    if path.exists() and not kept.exists():
        write_atomically(kept, read_bytes(path, limit=SIZE_LIMIT))
    earlier = f" The champion of the earlier game is kept as {kept}." if kept.exists() else ""
    folder.record_change("game", old_game, new_game, f"The game has changed since epoch {folder.epoch}.{earlier}")
