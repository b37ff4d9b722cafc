"""The settings `from_agent` and `imitate`, and the agent that a new run begins with because of them."""

import dataclasses
from collections.abc import Mapping
from typing import Any

import numpy as np

from evoarena.brains.agent import Agent
from evoarena.errors import naming
from evoarena.evaluators.evaluator import Evaluator
from evoarena.games.game import Game
from evoarena.games.normalisation import Moments
from evoarena.learners.starting.carrying import carried, changes
from evoarena.learners.starting.imitation import imitating
from evoarena.runs.agents import load_any_agent
from evoarena.runs.storage.folder import RunFolder

KEYS = "from_agent", "imitate"
_SHAPING = "dense_layers", "activation", "lstm_layers", "lstm_hidden", "tuple_cells", "value_units", "policy_units"
_SETTLED_STEPS = 1e6


def inherited_settings(asked: Mapping[str, Any]) -> dict[str, Any]:
    """Give the learner of the agent that a run starts from, and the settings that shaped that agent's network."""
    if not asked.get("from_agent"):
        return {}
    stored = load_any_agent(str(asked["from_agent"])).about.get("settings")
    stored = {"learner": "evolution", **stored} if isinstance(stored, dict) else {}
    return {key: stored[key] for key in ("learner", *_SHAPING) if key in stored}


def starting_agent(game: Game, blank: Agent, folder: RunFolder[Any], evaluator: Evaluator) -> Agent | None:
    """Give `blank` with the weights that the settings ask for, or None if the run is resumed or starts at random."""
    settings = folder.settings
    agent = blank
    if folder.checkpoint and settings.has_origin and settings.imitate:
        folder.notify(f"The run imitated {settings.imitate} when it began. To imitate that as it is now, add --fresh.")
    if folder.checkpoint or not settings.has_origin:
        return None
    if settings.from_agent:
        old = load_any_agent(settings.from_agent)
        with naming(f"cannot start from {settings.from_agent}"):
            agent = carried(old, blank)
        folder.notify(f"The weights of {settings.from_agent} are carried over. {changes(old, blank)}")
    if settings.imitate:
        folder.notify(f"Imitating {settings.imitate}.")
        before = agent.genome.reshape(-1, agent.network.genes)
        agent, agreement = imitating(game, agent, settings.imitate, settings.seed, evaluator)
        folder.notify(f"The copy agrees on {agreement.share:.1%} of {agreement.decisions:,} moves that were held out.")
        for role, was, now in zip(agent.roles, before, agent.genome.reshape(before.shape), strict=False):
            if np.array_equal(was, now):
                folder.notify(f"There is no example of the role '{role}', so it has imitated nothing.")
        agent = dataclasses.replace(agent, about=agent.about | {"imitation": agreement._asdict()})
    return agent


def settled(moments: Moments | None, agent: Agent) -> Moments | None:
    """Start the running normalisation at the agent's own, and let it move only slowly, since the weights rely on it."""
    if not (moments and agent.inputs):
        return moments
    centre, spread = np.array(agent.inputs)
    return moments._replace(
        steps=_SETTLED_STEPS, mean=centre, variance=spread**2, floor=np.minimum(moments.floor, spread)
    )
