"""Ask/tell optimizers. They maximise, know nothing of any world, and repeat exactly for a seed."""

from evoarena.optimizers.genetic import GeneticAlgorithm
from evoarena.optimizers.mirrored_es import MirroredES
from evoarena.optimizers.optimizer import Optimizer
from evoarena.optimizers.separable_cma import SeparableCMA

__all__ = ["GeneticAlgorithm", "MirroredES", "Optimizer", "SeparableCMA"]
