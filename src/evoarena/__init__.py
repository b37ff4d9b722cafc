"""A lab for evolving game agents. docs/api.md lists the public API; every other name may change."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from evoarena import custom, envs, gym, kart, life, lightbot, optimizers, pods
    from evoarena.brains.agent import Agent, Scaling
    from evoarena.brains.brain import Brain, LayerState
    from evoarena.brains.network import Dense, Lstm, Network
    from evoarena.errors import InputError
    from evoarena.exports.exporting import export
    from evoarena.filming.recording import record
    from evoarena.games.env import Env
    from evoarena.learners.evolution.fitness import Fitness
    from evoarena.learners.game_training import check, train
    from evoarena.matches.audit import Audit, audit
    from evoarena.matches.evaluation import EvalResult, evaluate
    from evoarena.matches.roster import Roster, roster
    from evoarena.player import Player
    from evoarena.reports.reporting import Report, report
    from evoarena.runs.plots.plot import plot
    from evoarena.runs.results import Progress, TrainResult
    from evoarena.viewer.server import play

__all__ = [
    "Agent",
    "Audit",
    "Brain",
    "Dense",
    "Env",
    "EvalResult",
    "Fitness",
    "InputError",
    "LayerState",
    "Lstm",
    "Network",
    "Player",
    "Progress",
    "Report",
    "Roster",
    "Scaling",
    "TrainResult",
    "audit",
    "check",
    "custom",
    "envs",
    "evaluate",
    "export",
    "gym",
    "kart",
    "life",
    "lightbot",
    "optimizers",
    "play",
    "plot",
    "pods",
    "record",
    "report",
    "roster",
    "train",
]

# Imported on first use, so that a command pays only for what it needs.
_HOMES = {
    "brains.agent": ("Agent", "Scaling"),
    "brains.brain": ("Brain", "LayerState"),
    "brains.network": ("Dense", "Lstm", "Network"),
    "games.env": ("Env",),
    "player": ("Player",),
    "reports.reporting": ("Report", "report"),
    "errors": ("InputError",),
    "matches.audit": ("Audit", "audit"),
    "exports.exporting": ("export",),
    "filming.recording": ("record",),
    "matches.roster": ("Roster", "roster"),
    "matches.evaluation": ("EvalResult", "evaluate"),
    "learners.evolution.fitness": ("Fitness",),
    "learners.game_training": ("check", "train"),
    "viewer.server": ("play",),
    "runs.plots.plot": ("plot",),
    "runs.results": ("Progress", "TrainResult"),
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'evoarena' has no attribute '{name}'")
    for home, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"evoarena.{home}"), name)
    return importlib.import_module(f"evoarena.{name}")
