"""The settings that every run has, and those of runs that train one network."""

from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import Field, create_model, model_validator

from evoarena import registry
from evoarena.brains.network import Dense, Layer, Lstm, Network
from evoarena.errors import InputError
from evoarena.settings import Settings

BUILT_IN_OPTIMIZERS: dict[str, Any] = {name: registry.load(entry) for name, entry in registry.OPTIMIZERS.items()}
OWN_OPTIMIZER = "own:"  # before the name of one that the user passed

Share = Annotated[float, Field(ge=0, le=1)]
Weight = Annotated[float, Field(ge=0, le=1e6)]

Units = Annotated[int, Field(ge=1, le=1024)]
DenseLayers = Annotated[tuple[Units, ...], Field(max_length=8)]
LstmLayers = Annotated[int, Field(ge=0, le=8)]

_MAX_POPULATION_GENES = 50_000_000

if TYPE_CHECKING:

    class _OptimizerSettings(Settings): ...

else:  # those of every optimizer, of which a run uses one's
    _OptimizerSettings = create_model(
        "OptimizerSettings",
        __base__=tuple(
            dict.fromkeys(kind._SETTINGS for kind in BUILT_IN_OPTIMIZERS.values() if kind._SETTINGS.model_fields)
        ),
    )


class RunSettings(Settings):
    CHANGEABLE = frozenset({"checkpoint_dir", "checkpoint_seconds", "keep_checkpoints"})

    preset: str
    seed: int = Field(default=0, ge=0, lt=2**63)
    checkpoint_dir: str = Field(default="runs", min_length=1)
    checkpoint_seconds: float = Field(default=3.0, ge=0)
    keep_checkpoints: int = Field(default=12, ge=2)


class EvolutionSettings(_OptimizerSettings, RunSettings):
    CHANGEABLE = RunSettings.CHANGEABLE | {*_OptimizerSettings.model_fields, "validate_every"} - {"averaging"}

    optimizer: str = "es"
    population_size: int = Field(default=128, ge=2, le=100_000)
    sigma: float = Field(default=0.05, gt=0, le=100)
    validate_every: int = Field(default=1, ge=1)

    dense_layers: DenseLayers = (16,)
    lstm_layers: LstmLayers = 0
    lstm_hidden: Units = 16

    def new_network(self, senses: int, outputs: Dense) -> Network:
        hidden: list[Layer] = [*map(Dense, self.dense_layers), *[Lstm(self.lstm_hidden)] * self.lstm_layers]
        self.check_size(network := Network(senses, [*hidden, outputs]))
        return network

    def check_size(self, network: Network) -> None:
        if self.population_size * network.genes > _MAX_POPULATION_GENES:
            raise InputError(f"population_size × the network's genes is over the limit of {_MAX_POPULATION_GENES:,}")

    def unused(self) -> dict[str, str]:
        kind = BUILT_IN_OPTIMIZERS.get(self.optimizer)
        own = list(kind._SETTINGS.model_fields) if kind else []
        whom = f"the optimizer '{self.optimizer}', which has {', '.join(['population_size', 'sigma', *own])}"
        return super().unused() | {key: whom for key in _OptimizerSettings.model_fields if key not in own}

    @model_validator(mode="after")
    def _check_optimizer(self) -> Self:
        if kind := BUILT_IN_OPTIMIZERS.get(self.optimizer):
            kind._check_settings(self)
        elif not self.optimizer.startswith(OWN_OPTIMIZER):
            raise ValueError(
                f"setting 'optimizer' cannot be '{self.optimizer}'; choose {', '.join(BUILT_IN_OPTIMIZERS)}"
            )
        return self
