"""The example games that the viewer offers, each with a small trained agent."""

import dataclasses
from pathlib import Path

from evoarena.brains.agent import Agent
from evoarena.errors import InputError

EXAMPLES = {
    "connect_four": "Four in a row, against a search that shows what it thinks.",
    "breakthrough": "Pawns race for the far row. Click the left, middle or right of a pawn to move it that way.",
    "game_2048": "Slide the tiles with the arrow keys, ask for a hint, or watch the agent.",
    "sumo": "Push the other out of the ring.",
    "snake": "Eat, grow, and do not bite yourself.",
    "wolves": "A hunt with teams and roles.",
}

_IN_WHEEL = Path(__file__).parents[1] / "examples"
_IN_CLONE = Path(__file__).parents[3] / "examples"


def example_agent(name: str) -> Agent:
    if name not in EXAMPLES:
        raise InputError(f"there is no example '{name[:80]}'")
    folder = _IN_WHEEL if _IN_WHEEL.is_dir() else _IN_CLONE
    return dataclasses.replace(Agent.load(folder / "agents" / f"{name}.json"), game=str(folder / f"{name}.py"))
