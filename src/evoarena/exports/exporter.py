"""What an exporter is. registry.py lists them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from evoarena.brains.agent import Agent
from evoarena.brains.policy import Policy
from evoarena.errors import Notify
from evoarena.games.loading import GameSource

CODE_MARK = b"An agent evolved with evoarena"


class ExportOptions(NamedTuple):
    name: str  # the file's, without its suffix
    seconds: float  # of a recording
    seed: int
    game: GameSource | None
    notify: Notify


class Exporter(NamedTuple):
    suffixes: Sequence[str]  # the usual one first
    content: Callable[[Agent, ExportOptions], bytes]
    mark: bytes = b""  # near the start of every such file


def calling_advice(policy: Policy) -> str:
    """When an agent with memory must be called. For one without, "", since a skipped step changes nothing."""
    if not policy.program.memory:
        return ""
    return (
        "This agent has memory, and was trained to sense every step of its game. Call it on every step, also on "
        "other players' turns, and ignore the actions that you do not need. Clear its memory at each episode's start."
    )
