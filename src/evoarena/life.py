"""The life world's public API. See docs/api.md."""

from evoarena.worlds.life.communication import SignalReport, signals
from evoarena.worlds.life.experiment import Experiment, experiment
from evoarena.worlds.life.fighting import Fight, fight
from evoarena.worlds.life.running import RunResult, run
from evoarena.worlds.life.species import Species
from evoarena.worlds.life.world import World, plot_species

__all__ = [
    "Experiment",
    "Fight",
    "RunResult",
    "SignalReport",
    "Species",
    "World",
    "experiment",
    "fight",
    "plot_species",
    "run",
    "signals",
]
