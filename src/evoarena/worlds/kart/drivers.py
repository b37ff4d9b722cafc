"""Who can be put in a kart: a trained agent, or the teacher."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from evoarena.brains.agent import Agent
from evoarena.brains.network import Dense, Network
from evoarena.brains.sources import AgentSource, load_any_agent
from evoarena.errors import InputError
from evoarena.kernels.lanes import Floats
from evoarena.worlds.kart.channels import ACTION_COUNT, ACTIONS, SENSE_COUNT, SENSES
from evoarena.worlds.kart.settings import GameSettings

TEACHER, CHAMPION = "teacher", "champion"
_SHIPPED = Path(__file__).with_name("champion.json")


def shipped_agent(name: str) -> Agent:
    if name == TEACHER:
        raise InputError("the teacher is a program and has no network; name a run, an agent file or champion")
    return Agent.load(_SHIPPED)


def load_agent(source: AgentSource) -> Agent:
    """A kart agent from a run folder, an agent file, or "champion", the one that ships with evoarena."""
    agent = load_any_agent(source)
    if (agent.world, agent.senses, agent.actions, agent.inputs, agent.outputs) != ("kart", SENSES, ACTIONS, None, None):
        raise InputError(f"the agent is of the world '{agent.world}', and does not have the kart's senses and actions")
    return agent


@dataclass(frozen=True, eq=False)
class Driver:
    """A network, its share of the controls, and the rules that it is used to."""

    network: Network
    genome: Floats
    authority: float
    game: GameSettings
    epoch: int | None = None

    @classmethod
    def of(cls, source: AgentSource) -> "Driver":
        if source == TEACHER:
            idle = Network(SENSE_COUNT, [Dense(ACTION_COUNT, "linear")])
            return cls(idle, np.zeros(idle.genes, np.float32), 0.0, GameSettings())
        agent = load_agent(source)
        trained = agent.about.get("settings")
        rules = (
            {k: v for k, v in trained.items() if k in GameSettings.model_fields} if isinstance(trained, dict) else {}
        )
        game = GameSettings.parse(rules | {"decisions_per_second": agent.decisions_per_second})
        epoch = agent.about.get("epoch")
        return cls(agent.network, agent.genome, 1.0, game, epoch if isinstance(epoch, int) else None)
