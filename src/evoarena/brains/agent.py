"""A trained agent and its file: all that is needed to use it."""

import contextlib
import dataclasses
import json
import math
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from evoarena.brains.brain import Brain
from evoarena.brains.controls import Choice, Control, decode, option_counts
from evoarena.brains.dial import Calibration, Dial, check_strength
from evoarena.brains.network import Dense, Network
from evoarena.brains.policy import Policy
from evoarena.brains.sense_weights import sense_readers
from evoarena.display import displayed
from evoarena.errors import InputError
from evoarena.files import MEGABYTE, StrPath, check_version, read_document, write_atomically
from evoarena.kernels.lanes import Floats

VERSION = 3
SIZE_LIMIT = 64 * MEGABYTE
MAX_THINK = 2_000_000
CHAMPION_FILE = "champion.json"


class Scaling(NamedTuple):
    """A linear map for each sense or action: `the world's value = centre + spread × the network's value`."""

    centre: list[float]
    spread: list[float]


@displayed
@dataclass(frozen=True, kw_only=True, eq=False)
class Agent:
    """A network with weights, the names of its senses and actions, and how often it expects to decide.

    `about` says where the agent came from: the epoch, its validation results and the settings of its run. `inputs`
    normalise the senses, and `outputs` stretch the actions to the world's range; brains and exports apply both.

    `actions` names the network's outputs. Where the game has choices, `controls` lists the game's actions, each a name
    or a `Choice`. `game` is the path of the game's file, in the form that `train` takes.

    In a game with roles, the agent has a network of the same shape for each of `roles`, and `genome` holds their
    weights one after the other. `stand_ins` names the scripted player of each role that was left to a script.

    If `samples`, the agent draws each choice from the softmax of its outputs, and does not always take the highest.

    An agent whose network has a value function searches `think` positions for each move. If `think_ms` is not 0, the
    search also ends after that many milliseconds. With a `think` of 0 the agent plays by its policy alone.

    With a `strength` below 1 the agent plays worse on purpose, as its `dial` says. Its `brain` is not affected.
    """

    world: str
    network: Network
    genome: Floats
    senses: tuple[str, ...]
    actions: tuple[str, ...]
    decisions_per_second: float
    inputs: Scaling | None = None
    outputs: Scaling | None = None
    about: dict[str, Any] = field(default_factory=dict)
    controls: tuple[Control, ...] | None = None
    game: str | None = None
    roles: tuple[str, ...] = ()
    stand_ins: dict[str, str] = field(default_factory=dict)
    samples: bool = False
    think: int = 0
    think_ms: float = 0.0
    strength: float = 1.0
    dial: Calibration | None = None

    def __post_init__(self) -> None:
        with np.errstate(over="ignore"):
            object.__setattr__(self, "genome", np.array(self.genome, np.float32))
        if len(self.roles) <= 1:
            self.network.matrices(self.genome)  # raises if the length is wrong
        elif self.genome.shape != (len(self.roles) * self.network.genes,):
            raise InputError(
                f"{len(self.roles)} roles need {self.network.genes} weights each, not {self.genome.size} in all"
            )
        if len({*self.roles, *self.stand_ins}) < len(self.roles) + len(self.stand_ins):
            raise InputError("each role has either one network or one stand-in")
        if not np.isfinite(self.genome).all():
            raise InputError("the weights are not all finite")
        if (len(self.senses), len(self.actions)) != (self.network.inputs, self.network.outputs):
            raise InputError(
                f"{len(self.senses)} senses and {len(self.actions)} actions do not fit the network {self.network}"
            )
        if not 0 < self.decisions_per_second < math.inf:
            raise InputError(f"decisions_per_second must be above 0, not {self.decisions_per_second}")
        for scaling, count in ((self.inputs, len(self.senses)), (self.outputs, len(self.actions))):
            if scaling and not (np.shape(scaling) == (2, count) and (np.abs(scaling) < 1e30).all()):
                raise InputError(f"expected a finite centre and spread for each of {count} channels")
        if self.inputs and min(self.inputs.spread) < 1e-12:
            raise InputError("a sense's spread must be above 0")
        if self.controls and sum(max(count, 1) for count in option_counts(self.controls)) != len(self.actions):
            raise InputError(f"the controls do not fit the network's {len(self.actions)} outputs")
        if not isinstance(self.think, int | np.integer) or not 0 <= self.think <= MAX_THINK:
            raise InputError(f"think must be a whole number of positions from 0 to {MAX_THINK:,}, not {self.think!r}")
        if not (isinstance(self.think_ms, int | float) and 0 <= self.think_ms < math.inf):
            raise InputError(f"the time to think must be 0 or more milliseconds, not {self.think_ms!r}")
        if self.think and not self.network.value:
            raise InputError("the agent cannot think, since it has no value function; train one with --learner value")
        check_strength(self.strength)

    @property
    def strength_dial(self) -> Dial:
        """The agent's dial, set to its strength. The dial's form may change between releases."""
        return (self.dial or Calibration()).dial(self.strength)

    @property
    def positions(self) -> int:
        """The number of positions that the agent searches for a move, at its strength."""
        return self.think and self.strength_dial.positions(self.think)

    def thinking(self, positions: int | None = None, milliseconds: float | None = None) -> "Agent":
        """Give a copy with other limits to its search. Given only `milliseconds`, it searches for all of that time."""
        if positions is None and not milliseconds:
            return self
        think = MAX_THINK if positions is None else positions
        return dataclasses.replace(self, think=think, think_ms=milliseconds or 0.0)

    def role(self, name: str) -> "Agent":
        """Give a copy with only that role's network, and without a search. An agent without roles gives itself."""
        if not self.roles:
            return self
        if name not in self.roles:
            raise InputError(f"the agent has no network for the role '{name}'; it has {', '.join(self.roles)}")
        genome = self.genome.reshape(len(self.roles), -1)[self.roles.index(name)]
        return dataclasses.replace(self, genome=genome, roles=(), stand_ins={}, think=0)

    def brain(self) -> Brain:
        """Make a brain with an empty memory, which takes the world's senses and gives the world's actions."""
        return Brain(*self.unscaled())

    def decode(self, outputs: ArrayLike, allowed: ArrayLike | None = None) -> Floats:
        """Turn a brain's outputs into one number for each of the game's actions.

        For a choice, that number is the index of the allowed option with the highest output. `allowed` has a flag for
        each option of each choice, in order.
        """
        return decode(self.controls or self.actions, outputs, allowed)

    def policy(self) -> Policy:
        """Give the agent as a list of operations, for exporters. Its form may change between releases."""
        network, genome = self.unscaled()
        return Policy(
            program=network.program,
            genome=genome,
            senses=self.senses,
            outputs=self.actions,
            controls=self.controls or self.actions,
            decisions_per_second=self.decisions_per_second,
            world=self.world,
            shape=str(network),
            samples=self.samples,
        )

    def unscaled(self, genome: Floats | None = None) -> tuple[Network, Floats]:
        """Give a network and genome with `inputs` and `outputs` folded in. `genome` replaces the agent's own."""
        network = self.network
        genome = (self.genome if genome is None else genome).copy()
        if len(self.roles) > 1 and len(genome) > network.genes:
            raise InputError(
                f"the agent has a network for each of {', '.join(self.roles)}; pick one with agent.role(name)"
            )
        if self.inputs:
            centre, spread = np.array(self.inputs)
            for reader in sense_readers(network, genome):
                reader.weights[:] /= spread[reader.senses, None]
                reader.biases[:] -= (centre[reader.senses, None] * reader.weights).sum(axis=0)
        if self.outputs:
            network = Network(network.inputs, [*network.layers, Dense(network.outputs, "linear")], network.encoders)
            genome = np.concatenate(
                [genome, np.diag(self.outputs.spread).ravel(), self.outputs.centre], dtype=np.float32
            )
        return network, genome

    def unscaled_networks(self, genomes: Floats | None = None) -> tuple[Network, Floats]:
        """Do as `unscaled` for every role, and give a row of weights for each. `genomes` replace the agent's own."""
        rows = np.ascontiguousarray(self.genome if genomes is None else genomes, np.float32)
        rows = rows.reshape(-1, self.network.genes)
        if not (self.inputs or self.outputs):
            return self.network, rows
        unscaled = [self.unscaled(row) for row in rows]
        return unscaled[0][0], np.array([genome for _, genome in unscaled])

    def save(self, path: StrPath) -> None:
        """Write the agent as JSON, in place of any file that is there."""
        write_atomically(Path(path), self.file_text(Path(path)))

    def file_text(self, path: Path) -> str:
        """Give the text of the agent's file. The game is named relative to `path`, where the file will lie."""
        controls = [control if isinstance(control, str) else vars(control) for control in self.controls or ()]
        since_2 = {"controls": controls, "game": self.game and _game_paths(self.game, path)}
        since_3 = {"roles": self.roles, "stand_ins": self.stand_ins, "samples": self.samples}
        since_3 |= {"think": int(self.think), "think_ms": self.think_ms}
        since_3 |= (
            {"dial": {"strength": self.strength, **(self.dial or Calibration())._asdict()}}
            if self.dial or self.strength < 1
            else {}
        )
        head = {
            "format": "evoarena-agent",
            "version": 3 if any(since_3.values()) or self.network.encoders else 2 if any(since_2.values()) else 1,
            "world": self.world,
            "network": self.network.to_json(),
            "senses": self.senses,
            "actions": self.actions,
            "decisions_per_second": self.decisions_per_second,
            **{key: scaling._asdict() for key in ("inputs", "outputs") if (scaling := getattr(self, key))},
            **{key: value for key, value in (since_2 | since_3).items() if value},
            "about": self.about,
        }
        lines = [f" {json.dumps(key)}: {json.dumps(value)}" for key, value in head.items()]
        # Nine digits bring every float32 back exactly.
        digits = ",".join(["%.9g"] * len(self.genome)) % tuple(self.genome.tolist())
        lines.append(f' "weights": [{digits}]')
        return "{\n" + ",\n".join(lines) + "\n}\n"

    @classmethod
    def load(cls, path: StrPath) -> "Agent":
        """Read an agent file, or the champion of a run folder. Raises InputError if there is no valid agent there."""
        file = Path(path) / CHAMPION_FILE if Path(path).is_dir() else Path(path)
        data = read_document(file, kind="agent", limit=SIZE_LIMIT)
        check_version(file, data, VERSION)
        try:
            return cls(
                world=str(data["world"]),
                network=Network.from_json(data["network"]),
                genome=data["weights"],
                senses=tuple(map(str, data["senses"])),
                actions=tuple(map(str, data["actions"])),
                decisions_per_second=float(data["decisions_per_second"]),
                **{key: Scaling(**data[key]) for key in ("inputs", "outputs") if key in data},
                about=dict(data.get("about", {})),
                controls=tuple(c if isinstance(c, str) else Choice(**c) for c in data.get("controls", ())) or None,
                game=_find_game(data["game"], file) if data.get("game") else None,
                roles=tuple(map(str, data.get("roles", ()))),
                stand_ins={str(role): str(name) for role, name in dict(data.get("stand_ins", {})).items()},
                samples=data.get("samples") is True,
                think=data.get("think", 0),
                think_ms=data.get("think_ms", 0.0),
                strength=data["dial"]["strength"] if "dial" in data else 1.0,
                dial=Calibration.from_json(data["dial"]) if "dial" in data else None,
            )
        except KeyError as error:
            raise InputError(f"{file}: has no {error}") from None
        except (ValueError, TypeError, OverflowError) as error:
            raise InputError(f"{file}: {error}") from None


def _game_paths(game: str, agent_file: Path) -> list[str]:
    """Give two paths to the game: a relative one, for when both files move together, and the absolute one."""
    with contextlib.suppress(ValueError):  # Windows has no way from one drive to another
        return [Path(os.path.relpath(game, agent_file.resolve().parent)).as_posix(), game]
    return [game]


def _find_game(places: list[str], agent_file: Path) -> str:
    """Give the first of the game's paths that exists, or else the last. A path may end in a name: snake.py:WORLD."""
    if not isinstance(places, list):
        raise InputError("`game` must be a list of paths")
    paths = [os.path.normpath(agent_file.resolve().parent / place) for place in places]
    return next((p for p in paths if os.path.isfile(p) or os.path.isfile(p.rpartition(":")[0])), paths[-1])  # noqa: PTH113
