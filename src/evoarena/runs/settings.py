"""The settings that every run has, and those of runs that train one network."""

from typing import Annotated, Literal

from pydantic import Field

from evoarena.optimizers import GeneticAlgorithm, MirroredES, Optimizer, SeparableCMA
from evoarena.optimizers.base import Start
from evoarena.settings import Settings

Share = Annotated[float, Field(ge=0, le=1)]
Weight = Annotated[float, Field(ge=0, le=1e6)]


class RunSettings(Settings):
    CHANGEABLE = frozenset({"checkpoint_dir", "checkpoint_seconds", "keep_checkpoints"})

    preset: str
    seed: int = Field(0, ge=0, lt=2**63)
    checkpoint_dir: str = Field("runs", min_length=1)
    checkpoint_seconds: float = Field(3.0, ge=0)
    keep_checkpoints: int = Field(12, ge=2)


class EvolutionSettings(RunSettings):
    CHANGEABLE = RunSettings.CHANGEABLE | {
        *("learning_rate", "half_life", "weight_decay"),
        *("tournament_k", "elite_count", "swap_chance", "diversity_threshold", "immigrant_share"),
    }

    optimizer: Literal["es", "ga", "cma"] = "es"
    population_size: int = Field(128, ge=2, le=100_000)
    sigma: float = Field(0.05, gt=0, le=100)
    learning_rate: float = Field(0.02, gt=0, le=100)
    half_life: int = Field(0, ge=0)
    weight_decay: Share = 0.0
    tournament_k: int = Field(3, ge=1, le=1000)
    elite_count: int = Field(2, ge=0)
    swap_chance: Share = 0.5
    diversity_threshold: Weight = 1e-4
    immigrant_share: Share = 0.25

    def new_optimizer(self, start: Start) -> Optimizer:
        kind, own = {
            "es": (MirroredES, {"learning_rate", "half_life", "weight_decay"}),
            "ga": (
                GeneticAlgorithm,
                {"tournament_k", "elite_count", "swap_chance", "diversity_threshold", "immigrant_share"},
            ),
            "cma": (SeparableCMA, set[str]()),
        }[self.optimizer]
        optimizer: Optimizer = kind(start, **self.model_dump(include={"seed", "population_size", "sigma", *own}))
        return optimizer
