"""The settings of `pods train`. docs/pods.md says what each one means."""

from typing import Any

from pydantic import Field

from evoarena.learners.evolution.game_settings import GameEvolutionSettings

_UNUSED = ["lstm_layers", "lstm_hidden", "activation", "objective"]
_UNUSED += ["episodes", "scripted_share", "random_share", "opponent_noise"]


class TeamSettings(GameEvolutionSettings):
    """`dense_layers` are those of each role."""

    CHANGEABLE = GameEvolutionSettings.CHANGEABLE | {"turns"}

    turns: int = Field(default=70, ge=5, le=100)

    def unused(self) -> dict[str, str]:
        return super().unused() | dict.fromkeys(_UNUSED, "a team of pods")


PRESET: dict[str, Any] = {
    "dense_layers": [32, 24],
    "population_size": 192,
    "sigma": 0.06,
    "learning_rate": 0.02,
    "half_life": 1000,
    "weight_decay": 0.02,
    "averaging": 100,
    "opponents": 4,
    "pool_every": 100,
    "validate_every": 200,
    "validation_episodes": 256,
}
