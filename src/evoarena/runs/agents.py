"""The ways in which a user names an agent."""

import dataclasses
from pathlib import Path

from evoarena import registry
from evoarena.brains.agent import Agent
from evoarena.errors import InputError
from evoarena.files import StrPath
from evoarena.runs.storage.checkpoints import Checkpoints

AgentSource = Agent | StrPath


def load_any_agent(source: AgentSource) -> Agent:
    """Load an agent from its file, its run's folder, or a built-in name. An `Agent` is returned as it is."""
    if isinstance(source, Agent):
        return source
    if isinstance(source, str) and source in registry.AGENTS:
        shipped: Agent = registry.load(registry.AGENTS[source])(source)
        return shipped
    if not Path(source).exists():
        names = ", ".join(registry.AGENTS)
        raise InputError(f"{source}: no such agent; expected a run folder, an agent file or one of {names}")
    agent = Agent.load(source)
    if Path(source).is_dir() and "rules" not in agent.about and (agent.game or agent.world == "gym"):
        # A champion of version 0.2.0 does not say which rules it was trained under, but its run's checkpoints do.
        checkpoint = Checkpoints(Path(source)).newest_readable() or {}
        return dataclasses.replace(agent, about=agent.about | {"fingerprint": checkpoint.get("game")})
    return agent
