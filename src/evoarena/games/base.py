"""The game interface: all that training, evaluation, the audit and the viewer know of a game."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar, Self

from evoarena.brains.agent import Agent
from evoarena.errors import InputError, Notify
from evoarena.evaluators.base import Evaluator
from evoarena.games.rounds import Played, Round
from evoarena.games.spec import Spec
from evoarena.kernels.lanes import Floats
from evoarena.runs.settings import EvolutionSettings
from evoarena.runs.task import Task, TrainResult


class Game(ABC):
    """A game says what it is, and plays batches of episodes.

    `play`, `play_script` and `sensed` run on workers, which in another process have a pickled copy.
    """

    world: ClassVar[str]
    """Its kind, as registry.py lists it, and as its runs and agents name it."""

    least_gain: ClassVar[float] = 0.0
    """How far over a random network's return luck does not reach, where returns have a known scale."""

    audit_episodes: ClassVar[int] = 40
    """As many as are cheap."""

    spec: Spec
    """Known once `prepare` has been called."""

    source: str | None = None
    """The file that it came from, as `load_game` takes it."""

    fingerprint: str | None = None
    """A hash of its rules, where users can change them."""

    needs_processes: bool = False
    """Whether it holds the GIL or can crash, so that its workers must be processes and not threads."""

    @classmethod
    @abstractmethod
    def of_agent(cls, agent: Agent, notify: Notify) -> Self:
        """The game that an agent was trained in."""

    def load(self, evaluator: Evaluator) -> None:  # noqa: B027
        """Find out enough for `settings_model`, if that takes a worker."""

    def prepare(self, evaluator: Evaluator, asked: Mapping[str, Any], notify: Notify) -> None:  # noqa: B027
        """Load and check it, given the settings that were asked for. Raises InputError if it cannot be played."""

    def check(self, evaluator: Evaluator, notify: Notify) -> None:
        """The same, but as thoroughly as it can, even if it has passed before."""
        self.prepare(evaluator, {}, notify)

    @abstractmethod
    def play(self, agent: Agent, genomes: Floats, episodes: Round) -> Played:
        """Play the episodes with each genome in place of the agent's own."""

    def play_script(self, name: str, episodes: Round) -> Played:
        """The same for a scripted player, or for "random"."""
        raise InputError(f"{self.spec.name} has no player called '{name}'")

    @abstractmethod
    def sensed(self, agent: Agent, seed: int) -> Floats:
        """What the agent senses in the first few hundred steps of an episode: a row a step."""

    @property
    @abstractmethod
    def settings_model(self) -> type[EvolutionSettings]: ...

    @property
    @abstractmethod
    def presets(self) -> Mapping[str, Mapping[str, Any]]:
        """The default one first. A user's game has one, under its own name, so that it resumes its own newest run."""

    @abstractmethod
    def task(self, settings: Any, resumed: Path | None) -> Task:
        """How it is evolved. `resumed` is the run's folder, which must only be read."""

    def conclude(self, result: TrainResult, evaluator: Evaluator) -> TrainResult:
        """Add to the result of training."""
        return result

    def check_fits(self, agent: Agent) -> None:
        for kind, its, ours in (
            ("senses", agent.senses, self.spec.senses),
            ("actions", agent.actions, self.spec.outputs),
        ):
            if its != ours:
                differing = ", ".join(sorted(set(its) ^ set(ours))[:6]) or "their order"
                raise InputError(f"expected an agent with the {kind} of {self.spec.name}; they differ in {differing}")
