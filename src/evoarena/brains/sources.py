"""The ways in which a user names an agent."""

from pathlib import Path

from evoarena import registry
from evoarena.brains.agent import Agent
from evoarena.errors import InputError
from evoarena.files import StrPath

AgentSource = Agent | StrPath


def load_any_agent(source: AgentSource) -> Agent:
    """An agent itself, its file, its run's folder, or the name of one that ships."""
    if isinstance(source, Agent):
        return source
    if isinstance(source, str) and source in registry.AGENTS:
        shipped: Agent = registry.load(registry.AGENTS[source])(source)
        return shipped
    if not Path(source).exists():
        names = ", ".join(registry.AGENTS)
        raise InputError(f"{source}: no such agent; expected a run folder, an agent file or one of {names}")
    return Agent.load(source)
