"""The interface of an exporter. registry.py lists the exporters."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from evoarena.brains.agent import Agent
from evoarena.errors import Notify
from evoarena.games.loading import GameSource


class ExportOptions(NamedTuple):
    name: str  # the file's name, without its suffix
    seconds: float  # the length of a MIDI or WAV export
    seed: int
    game: GameSource | None
    notify: Notify
    roles: tuple[str, ...] = ()  # the roles that the file is to hold


class Exporter(NamedTuple):
    suffixes: Sequence[str]  # the usual one first
    content: Callable[[Agent, ExportOptions], bytes]
    mark: bytes = b""  # bytes near the start of every such file, which show that evoarena wrote it
    has_file_per_role: bool = False


def networks_of(agent: Agent, options: ExportOptions) -> list[Agent]:
    """A single-network agent for each role in the file, or just the agent if it has no roles."""
    return [agent.role(role) for role in options.roles] or [agent]


def calling_advice(agent: Agent) -> str:
    """Advice on when to call the agent so that it plays as in training; "" if it has no memory and no `acting`."""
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
