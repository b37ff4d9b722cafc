"""The settings of every run of evolution."""

from typing import TYPE_CHECKING, Any, Self

from pydantic import Field, create_model, model_validator

from evoarena import registry
from evoarena.brains.network import Dense, Layer, Lstm, Network
from evoarena.errors import InputError
from evoarena.runs.run_settings import DenseLayers, LstmLayers, RunSettings, Units
from evoarena.settings import Settings

BUILT_IN_OPTIMIZERS: dict[str, Any] = {name: registry.load(entry) for name, entry in registry.OPTIMIZERS.items()}
OWN_OPTIMIZER = "own:"  # the prefix, in the setting `optimizer`, of an optimizer that the user passed

_MAX_POPULATION_GENES = 50_000_000

if TYPE_CHECKING:

    class _OptimizerSettings(Settings): ...

else:  # the settings of all built-in optimizers together; a run uses only those of its own
    _OptimizerSettings = create_model(
        "OptimizerSettings",
        __base__=tuple(
            dict.fromkeys(kind._SETTINGS for kind in BUILT_IN_OPTIMIZERS.values() if kind._SETTINGS.model_fields)
        ),
    )


class EvolutionSettings(_OptimizerSettings, RunSettings):
    CHANGEABLE = RunSettings.CHANGEABLE | {*_OptimizerSettings.model_fields, "validate_every"} - {"averaging"}

    optimizer: str = "es"
    population_size: int = Field(default=128, ge=2, le=100_000)
    sigma: float = Field(default=0.05, gt=0, le=100)
    validate_every: int = Field(default=1, ge=1)

    dense_layers: DenseLayers = (16,)
    lstm_layers: LstmLayers = 0
    lstm_hidden: Units = 16

    def hidden_layers(self, activation: str = "tanh") -> list[Layer]:
        return [
            *(Dense(units, activation) for units in self.dense_layers),
            *[Lstm(self.lstm_hidden)] * self.lstm_layers,
        ]

    def new_network(self, senses: int, outputs: Dense) -> Network:
        self.check_size(network := Network(senses, [*self.hidden_layers(), outputs]))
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
