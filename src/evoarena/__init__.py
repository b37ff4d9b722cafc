"""A lab for evolving game agents. docs/api.md lists the public API; every other name may change."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from evoarena import custom, envs, gym, kart, life, lightbot, optimizers, pods
    from evoarena.brains.agent import Agent, Scaling
    from evoarena.brains.brain import Brain, LayerState
    from evoarena.brains.network import Dense, Lstm, Network
    from evoarena.errors import InputError
    from evoarena.interop.audit.report import Audit, audit
    from evoarena.interop.export import export
    from evoarena.runs.plot import plot
    from evoarena.runs.task import Progress, TrainResult
    from evoarena.viewer.server import play

__all__ = [
    "Agent",
    "Audit",
    "Brain",
    "Dense",
    "InputError",
    "LayerState",
    "Lstm",
    "Network",
    "Progress",
    "Scaling",
    "TrainResult",
    "audit",
    "custom",
    "envs",
    "export",
    "gym",
    "kart",
    "life",
    "lightbot",
    "optimizers",
    "play",
    "plot",
    "pods",
]

# Imported on first use, so that a command pays only for what it needs.
_HOMES = {
    "brains.agent": ("Agent", "Scaling"),
    "brains.brain": ("Brain", "LayerState"),
    "brains.network": ("Dense", "Lstm", "Network"),
    "errors": ("InputError",),
    "interop.audit.report": ("Audit", "audit"),
    "interop.export": ("export",),
    "viewer.server": ("play",),
    "runs.plot": ("plot",),
    "runs.task": ("Progress", "TrainResult"),
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'evoarena' has no attribute '{name}'")
    for home, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"evoarena.{home}"), name)
    return importlib.import_module(f"evoarena.{name}")
