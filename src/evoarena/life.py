"""The life world's public API. See docs/api.md."""

from evoarena.worlds.life.experiments.communication import SignalReport, signals
from evoarena.worlds.life.experiments.comparison import Experiment, experiment
from evoarena.worlds.life.experiments.fighting import Fight, fight
from evoarena.worlds.life.genetics.species import Species
from evoarena.worlds.life.life_world import World, plot_species
from evoarena.worlds.life.running import RunResult, run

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
