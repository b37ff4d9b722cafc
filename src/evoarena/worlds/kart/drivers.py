"""Who can be put in a kart: a trained agent, a racer, or the teacher."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np

from evoarena.brains.agent import Agent
from evoarena.brains.network import Dense, Network
from evoarena.errors import InputError, Notify
from evoarena.kernels.lanes import Floats
from evoarena.runs.agents import AgentSource, load_any_agent
from evoarena.worlds.kart.kart_settings import GameSettings
from evoarena.worlds.kart.racer import racer_channels as racing
from evoarena.worlds.kart.racer.racer_settings import RACER, RacerSettings
from evoarena.worlds.kart.sim import kart_channels
from evoarena.worlds.kart.sim.car import KART_ONLY, Car, CarSource, KnownCars, load_car
from evoarena.worlds.kart.sim.scenarios import USUAL_DIALS

TEACHER, CHAMPION = "teacher", "champion"
_SHIPPED = {CHAMPION: "champion.json", RACER: "racer/racer.json"}
_CHANNELS: dict[str, list[tuple[Sequence[str], Sequence[str]]]] = {
    "kart": [(kart_channels.SENSES, kart_channels.ACTIONS)],
    RACER: [(racing.SENSES, racing.ACTIONS), (racing.SENSES[: racing.FIRST_SENSE_COUNT], racing.ACTIONS)],
}
_RACERS_PATIENCE = 15.0  # seconds until a stuck racer is put back; it recovers by itself in half that time


def shipped_agent(name: str) -> Agent:
    if name == TEACHER:
        raise InputError("the teacher is a program and has no network; name a run, an agent file, champion or racer")
    return Agent.load(Path(__file__).parent / _SHIPPED[name])


def load_agent(source: AgentSource) -> Agent:
    """Load a kart agent or a racer from a run folder or an agent file, or by a shipped name: "champion" or "racer"."""
    agent = load_any_agent(source)
    if (agent.senses, agent.actions) not in _CHANNELS.get(agent.world, ()) or agent.inputs or agent.outputs:
        raise InputError(f"the agent is of the world '{agent.world}', and does not have the kart's senses and actions")
    return agent


@dataclass(frozen=True, eq=False)
class Driver:
    """A network, with the rules and cars that it was trained for.

    `authority` is the network's share of the controls, and is 0 for the teacher. Only a racer has `dials`.
    """

    network: Network
    genome: Floats
    authority: float
    game: GameSettings
    epoch: int | None = None
    cars: KnownCars = KART_ONLY
    dials: Mapping[str, float] = field(default_factory=dict)

    @classmethod
    def of(cls, source: AgentSource) -> "Driver":
        if source == TEACHER:
            idle = Network(kart_channels.SENSE_COUNT, [Dense(kart_channels.ACTION_COUNT, "linear")])
            return cls(idle, np.zeros(idle.genes, np.float32), 0.0, GameSettings())
        agent = load_agent(source)
        stored = agent.about.get("settings")
        epoch = agent.about.get("epoch")
        model = RacerSettings if agent.world == RACER else GameSettings
        known = {k: v for k, v in stored.items() if k in model.model_fields} if isinstance(stored, dict) else {}
        settings = model.parse(known | {"decisions_per_second": agent.decisions_per_second})
        return cls.trained(agent.network, agent.genome, settings, epoch if isinstance(epoch, int) else None)

    @classmethod
    def trained(
        cls, network: Network, genome: Floats, settings: GameSettings | RacerSettings, epoch: int | None = None
    ) -> "Driver":
        if isinstance(settings, GameSettings):
            return cls(network, genome, 1.0, settings, epoch)
        game = settings.game.model_copy(update={"patience_seconds": _RACERS_PATIENCE})
        dials = USUAL_DIALS | {"is_versatile": float(network.inputs == racing.SENSE_COUNT)}
        return cls(network, genome, 1.0, game, epoch, settings.cars, dials)

    @property
    def is_racer(self) -> bool:
        return bool(self.dials)

    @property
    def is_versatile(self) -> bool:
        return bool(self.dials.get("is_versatile"))

    @property
    def car(self) -> Car:
        return self.cars.usual

    @property
    def channels(self) -> tuple[Sequence[str], Sequence[str]]:
        """The names of its senses and of its actions."""
        senses, actions = _CHANNELS[RACER if self.is_racer else "kart"][0]
        return senses[: self.network.inputs], actions

    @property
    def sense_groups(self) -> Mapping[str, Sequence[int]]:
        return racing.sense_groups(self.network.inputs) if self.is_racer else kart_channels.SENSE_GROUPS

    def car_for(self, source: CarSource | None, notify: Notify) -> Car:
        """Load the car from `source`, or without one give the driver's own. Warns of a car it was not trained for."""
        car = self.car if source is None else load_car(source)
        if self.authority and (unknown := self.cars.beyond(car)):
            notify(f"The agent was not trained for this car, and may drive it badly: {unknown}.")
        return car

    def dialled(self, **dials: float | None) -> Self:
        """A copy of the driver with these dials set. A dial that is None stays as it is."""
        given = {name: value for name, value in dials.items() if value is not None}
        for name, value in given.items():
            if not self.is_racer:
                raise InputError(f"only a racer has a dial for {name}; try the agent 'racer'")
            if not 0 <= value <= 1:
                raise InputError(f"{name} is from 0 to 1, not {value:g}")
        return replace(self, dials={**self.dials, **given})

    def sight_without(self, *groups: str) -> Floats:
        """A factor for each of its senses: 0 in the named groups, 1 elsewhere."""
        known = self.sense_groups if self.is_racer else kart_channels.BLINDABLE
        return kart_channels.sight_without(*groups, known=known, count=self.network.inputs)
