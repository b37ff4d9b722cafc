"""An agent as exporters take it."""

from dataclasses import dataclass

from evoarena.brains.controls import Control
from evoarena.brains.operations import Program
from evoarena.kernels.lanes import Floats


@dataclass(frozen=True, kw_only=True, eq=False)
class Policy:
    """A program and its weights, into which the scaling of senses and actions is folded.

    `outputs` names what the program gives, and `controls` says how that is decoded into the game's actions.
    """

    program: Program
    genome: Floats
    senses: tuple[str, ...]
    outputs: tuple[str, ...]
    controls: tuple[Control, ...]
    decisions_per_second: float
    world: str
    shape: str  # for people to read
    samples: bool
