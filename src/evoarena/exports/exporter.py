"""What an exporter is. registry.py lists them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from evoarena.brains.agent import Agent
from evoarena.errors import Notify
from evoarena.games.loading import GameSource


class ExportOptions(NamedTuple):
    name: str  # the file's, without its suffix
    seconds: float  # of a recording
    seed: int
    game: GameSource | None
    notify: Notify
    roles: tuple[str, ...] = ()  # those of the agent's that the file is to hold


class Exporter(NamedTuple):
    suffixes: Sequence[str]  # the usual one first
    content: Callable[[Agent, ExportOptions], bytes]
    mark: bytes = b""  # near the start of every such file
    has_file_per_role: bool = False


def networks_of(agent: Agent, options: ExportOptions) -> list[Agent]:
    """An agent with one network for each role in the file, or else the agent itself."""
    return [agent.role(role) for role in options.roles] or [agent]


def calling_advice(agent: Agent) -> str:
    """When to call an agent so that it plays as in training. Without memory or `acting`, it is no matter."""
    has_memory = bool(agent.network.program.memory)
    forgetting = " Clear its memory at each episode's start." * has_memory
    if agent.about.get("has_acting"):
        return f"Call this agent only when its seat acts, as the game's `acting` says and as training did.{forgetting}"
    if not has_memory:
        return ""
    return (
        "This agent has memory, and was trained to sense every step of its game. Call it on every step, also on "
        f"other players' turns, and ignore the actions that you do not need.{forgetting}"
    )
