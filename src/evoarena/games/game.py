"""The game interface: all that learners, matches, exports and the viewer know of a game."""

import enum
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from evoarena.brains.agent import Agent, Scaling
from evoarena.brains.network import Dense, Layer, Network
from evoarena.errors import InputError, Notify
from evoarena.evaluators.evaluator import Evaluator
from evoarena.games.batch import CANNOT_SEARCH, Batch, SearchRules
from evoarena.games.networks import network_for
from evoarena.games.normalisation import Moments
from evoarena.games.rounds import Contestant, Played, Round
from evoarena.games.spec import Spec
from evoarena.kernels.lanes import Floats
from evoarena.settings import Settings

EXPORT_MARK = b"An agent evolved with evoarena"
"""This text is near the start of every exported source file, so that a game's fingerprint can leave such files out."""

LONG_WAIT = 3.0  # seconds; the user is told before a longer wait


class StepCost(enum.IntEnum):
    """The cost of a game's step, compared with one decision of a small network. Learners choose defaults by it."""

    LOW = enum.auto()  # no more than a decision, as in machine code
    MEDIUM = enum.auto()  # several times more, as in a host
    HIGH = enum.auto()  # a hundred times more, as in a physics engine


class Game(ABC):
    """A game describes itself in a `Spec`, and makes batches of episodes to step. Each back end is a subclass.

    `batch`, `play_fused` and `self_check` run on workers. A worker in another process has a pickled copy of the game.
    """

    world: ClassVar[str]
    """The kind of game, as registry.py lists it, and as its runs and agents name it."""

    settings_model: ClassVar[type[Settings]] = Settings
    """The game's own settings, which a run stores beside the learner's."""

    preset: ClassVar[Mapping[str, Any]] = {}
    """The values that a new run gives to the game's own settings."""

    tuned_defaults: ClassVar[Mapping[str, Mapping[str, Any]]] = {}
    """For a built-in game: tuned settings that replace a learner's usual defaults, by the learner's name."""

    is_checked: ClassVar[bool] = False
    """Whether the game must keep the contract of docs/your-game.md, which matches/checking.py tests."""

    must_repeat: ClassVar[bool] = True
    """Whether the check fails, rather than warns, when the same dice and actions give a different episode."""

    step_cost: StepCost = StepCost.LOW

    least_gain: ClassVar[float] = 0.0
    """The least lead in return over a random network that passes the audit, if returns have a known scale."""

    audit_episodes: int = 40
    """The number of episodes that the audit plays for each comparison."""

    spec: Spec
    """The game's senses, actions and seats. It may be missing until `load` has been called."""

    source: str | None = None
    """The file that the game came from, as `load_game` takes it."""

    fingerprint: str | None = None
    """A hash of the rules, for a game that users can edit."""

    is_repeatable: bool = True
    """Whether the same fingerprint always means the same rules, so that one check is enough."""

    needs_processes: bool = False
    """Whether the game holds the GIL or can crash, so that its workers must be processes and not threads."""

    batch_size: int = 256
    """The most episodes that a worker should step together."""

    inputs: Scaling | None = None
    """The centre and spread of each sense, in a game whose senses are not at about ±1."""

    moments: Moments | None = None
    """The running statistics behind `inputs`, if training is to keep updating the normalisation."""

    @classmethod
    @abstractmethod
    def of_agent(cls, agent: Agent, notify: Notify) -> "Game":
        """Give the game that an agent was trained in."""

    @property
    def name(self) -> str:
        """The game's name.

        A game with its own settings must know it before `load`, since stored runs are found by name.
        """
        return self.spec.name

    def configure(self, settings: Mapping[str, Any], earlier: Agent | None) -> None:  # noqa: B027
        """Take the game's own settings, before `load`. `earlier` is the champion of a run that is being resumed."""

    def load(self, evaluator: Evaluator, notify: Notify) -> None:  # noqa: B027
        """Set `spec`, if only a worker can find it out. Raises InputError if the game cannot be played."""

    @abstractmethod
    def batch(self, count: int, *, is_drawn: bool = False) -> Batch:
        """Make a batch with room for `count` episodes, none of which has begun."""

    def play_fused(self, who: Contestant, genomes: Floats | None, episodes: Round) -> Played | None:
        """Play a round with the networks inside the game's own kernel, or give None if the game cannot.

        This is the fast path of matches/playing.py.
        """
        return None

    def search_rules(self) -> SearchRules | str:
        """Give the rules with which one search looks ahead, or the reason why the game cannot be searched."""
        return CANNOT_SEARCH

    def self_check(self) -> tuple[str | None, str | None]:
        """Run the checks that only this back end has. Gives a fault and a notice, each None if there is none."""
        return None, None

    @property
    def check_key(self) -> str:
        """The key under which a passed check is cached. It changes whenever the check's result could."""
        return str(self.fingerprint)

    @property
    def rules_digest(self) -> str | None:
        """A hash of the rules that an agent's play depends on.

        The hash may have a prefix that ends in a colon. Two hashes can be compared only if their prefixes are equal.
        """
        return self.fingerprint

    def about(self) -> dict[str, Any]:
        """Give the facts that an agent stores about the game, beyond the run's settings."""
        facts = {"rules": self.rules_digest, "has_acting": self.spec.has_acting}
        return {name: fact for name, fact in facts.items() if fact}

    def new_agent(
        self, layers: Sequence[Layer] | Network, rng: np.random.Generator, stand_ins: Mapping[str, str] | None = None
    ) -> Agent:
        """Make an untrained agent from a whole network, or from a list of hidden layers.

        If `stand_ins` is given, the agent has a network for each role that has no stand-in. Otherwise it has one.
        """
        spec = self.spec
        network = layers if isinstance(layers, Network) else network_for(spec, layers)
        if set(spec.activations) == {"tanh"} and not self.inputs:  # the form in runs of earlier releases
            network = Network(network.inputs, [*network.layers[:-1], Dense(network.outputs)], network.encoders)
        roles = () if stand_ins is None else tuple(role for role in spec.role_names if role not in stand_ins)
        return Agent(
            world=self.world,
            network=network,
            genome=np.concatenate([network.random_genome(rng) for _ in roles or [None]]),
            senses=spec.senses,
            actions=spec.outputs,
            decisions_per_second=spec.decisions_per_second,
            inputs=self.inputs,
            outputs=spec.output_scaling,
            about=self.about(),
            controls=spec.actions if spec.options else None,
            game=self.source,
            roles=roles,
            stand_ins=dict(stand_ins or {}),
        )

    def seconds_for(self, episodes: int) -> float:
        """Estimate the seconds that `episodes` take on one worker. Gives 0 unless the game is known to be slow."""
        return 0.0

    def check_fits(self, agent: Agent) -> None:
        """Raises InputError unless the agent has this game's senses and actions, and can fill each of its roles."""
        spec = self.spec
        for kind, its, ours in (("senses", agent.senses, spec.senses), ("actions", agent.actions, spec.outputs)):
            if its != ours:
                differing = ", ".join(sorted(set(its) ^ set(ours))[:6]) or "their order"
                raise InputError(f"expected an agent with the {kind} of {spec.name}; they differ in {differing}")
        if agent.roles and {*agent.roles, *agent.stand_ins} != set(spec.role_names):
            its_roles = ", ".join([*agent.roles, *agent.stand_ins])
            raise InputError(
                f"the agent has the roles {its_roles}, and {spec.name} has {', '.join(spec.role_names) or 'none'}"
            )


class FileGame(Game):
    """A user's game, which is in a file and keeps the contract of docs/your-game.md."""

    is_checked = True

    @classmethod
    @abstractmethod
    def from_file(cls, source: str, notify: Notify) -> Game: ...

    @classmethod
    def of_agent(cls, agent: Agent, notify: Notify) -> Game:
        if agent.game is None:
            raise InputError("the agent does not say which file its game is in; name that with --game")
        try:
            return cls.from_file(agent.game, notify)
        except InputError as error:
            is_there = Path(agent.game).exists() or Path(agent.game.rpartition(":")[0]).is_file()
            advice = "" if is_there else ". If it has moved, name it with --game"
            raise InputError(f"the agent's game: {error}{advice}") from None
