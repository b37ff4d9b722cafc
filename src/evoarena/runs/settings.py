"""The settings that every run has, and those of runs that train one network."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from evoarena.brains.network import Dense, Layer, Lstm, Network
from evoarena.errors import InputError
from evoarena.optimizers import GeneticAlgorithm, MirroredES, Optimizer, SeparableCMA
from evoarena.runs.task import Search
from evoarena.settings import Settings

Share = Annotated[float, Field(ge=0, le=1)]
Weight = Annotated[float, Field(ge=0, le=1e6)]

Units = Annotated[int, Field(ge=1, le=1024)]
DenseLayers = Annotated[tuple[Units, ...], Field(max_length=8)]
LstmLayers = Annotated[int, Field(ge=0, le=8)]

_MAX_POPULATION_GENES = 50_000_000

_ES_SETTINGS = "learning_rate", "half_life", "weight_decay", "sigma_decay"
_GA_SETTINGS = "tournament_k", "elite_count", "swap_chance", "diversity_threshold", "immigrant_share"


class RunSettings(Settings):
    CHANGEABLE = frozenset({"checkpoint_dir", "checkpoint_seconds", "keep_checkpoints"})

    preset: str
    seed: int = Field(default=0, ge=0, lt=2**63)
    checkpoint_dir: str = Field(default="runs", min_length=1)
    checkpoint_seconds: float = Field(default=3.0, ge=0)
    keep_checkpoints: int = Field(default=12, ge=2)


class EvolutionSettings(RunSettings):
    CHANGEABLE = RunSettings.CHANGEABLE | {*_ES_SETTINGS, *_GA_SETTINGS, "validate_every"}

    optimizer: Literal["es", "ga", "cma"] = "es"
    population_size: int = Field(default=128, ge=2, le=100_000)
    sigma: float = Field(default=0.05, gt=0, le=100)
    learning_rate: float = Field(default=0.02, gt=0, le=100)
    half_life: int = Field(default=0, ge=0)
    validate_every: int = Field(default=1, ge=1)
    weight_decay: Share = 0.0
    sigma_decay: Share = 0.0
    tournament_k: int = Field(default=3, ge=1, le=1000)
    elite_count: int = Field(default=2, ge=0)
    swap_chance: Share = 0.5
    diversity_threshold: Weight = 1e-4
    immigrant_share: Share = 0.25

    dense_layers: DenseLayers = (16,)
    lstm_layers: LstmLayers = 0
    lstm_hidden: Units = 16

    def new_network(self, senses: int, outputs: Dense) -> Network:
        hidden: list[Layer] = [*map(Dense, self.dense_layers), *[Lstm(self.lstm_hidden)] * self.lstm_layers]
        network = Network(senses, [*hidden, outputs])
        if self.population_size * network.genes > _MAX_POPULATION_GENES:
            raise InputError(f"population_size × the network's genes is over the limit of {_MAX_POPULATION_GENES:,}")
        return network

    def new_optimizer(self, search: Search) -> Optimizer:
        def chosen(*own: str) -> dict[str, Any]:
            return self.model_dump(include={"seed", "population_size", "sigma", *own}) | {"scale": search.scale}

        if self.optimizer == "es":
            return MirroredES(search.start, credit=search.credit, **chosen(*_ES_SETTINGS))
        if self.optimizer == "ga":
            return GeneticAlgorithm(search.start, **chosen(*_GA_SETTINGS))
        return SeparableCMA(search.start, **chosen())

    @model_validator(mode="after")
    def _check_population(self) -> Self:
        if self.optimizer == "es" and self.population_size % 2:
            raise ValueError(f"population_size must be even for the ES's mirrored pairs, not {self.population_size}")
        if self.optimizer == "ga" and self.elite_count >= self.population_size:
            raise ValueError(f"elite_count must be below population_size ({self.population_size})")
        return self
