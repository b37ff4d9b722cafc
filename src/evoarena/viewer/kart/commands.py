"""What the kart page may ask for."""

from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter

from evoarena.runs.run_settings import Share
from evoarena.viewer.stream import Command, Name, Upload
from evoarena.worlds.kart.racer.field import Difficulty
from evoarena.worlds.kart.sim.kart_channels import CHOICES
from evoarena.worlds.kart.sim.wave_state import KARTS_PER_RACE

Kart = Annotated[int, Field(ge=0, lt=KARTS_PER_RACE)]
Signed = Annotated[float, Field(ge=-1, le=1)]


class Entry(Command):
    """One driver: a named agent, a run's champion, or its best at an epoch. With no agent or run, the person."""

    agent: Name | None = None
    run: Name | None = None
    epoch: int | None = None


class TrackFile(Upload):
    scale: float = Field(default=1, gt=0)


class StartRace(Command):
    """Start a new race of `entries`, or else of a wave (eight members) of the followed run's newest population.

    With `human`, the person joins at the back. On a full grid, the last kart sits out for them. Without `laps`, the
    race has no end. `difficulty` sets the racers' pace and aggression.
    """

    type: Literal["race"]
    track: Name | TrackFile | None = None
    entries: list[Entry] = Field(default=[], max_length=KARTS_PER_RACE)
    follow: Name | None = None
    wave: int = Field(default=0, ge=0)
    human: bool = False
    laps: int | None = Field(default=None, ge=1, le=100)
    difficulty: Difficulty | None = None


class FollowKart(Command):
    type: Literal["watch"]
    kart: Kart
    mind: bool


class BlindKart(Command):
    type: Literal["blind"]
    kart: Kart
    groups: list[Name] = Field(max_length=16)


class Drive(Command):
    type: Literal["drive"]
    steer: Signed
    throttle: Signed
    brake: Share
    handbrake: Share


class Answer(Command):
    type: Literal["answer"]
    choice: int = Field(ge=0, lt=CHOICES)


class Train(Command):
    """Resume `run`, or start a new one of `preset`."""

    type: Literal["train"]
    run: Name | None = None
    preset: Literal["fast", "classic", "racer"] = "fast"
    minutes: float = Field(gt=0, le=24 * 60)


class Stop(Command):
    type: Literal["stop"]


class Catalogue(Command):
    type: Literal["catalogue"]


COMMANDS: TypeAdapter[Any] = TypeAdapter(
    Annotated[
        StartRace | FollowKart | BlindKart | Drive | Answer | Train | Stop | Catalogue, Field(discriminator="type")
    ]
)
