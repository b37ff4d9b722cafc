"""The settings and presets of evolution in users' games. docs/evolution.md says what each one means."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
from pydantic import Field

from evoarena.games.game import Game, StepCost
from evoarena.learners.evolution.evolution_settings import EvolutionSettings
from evoarena.learners.learner_settings import GameRunSettings
from evoarena.optimizers.mirrored_es import ESSettings
from evoarena.runs.run_settings import Share

_SELF_PLAY = "opponents", "pool_size", "pool_every", "scripted_share", "random_share", "opponent_noise"

_ONE_TEAM = {"population_size": 128, "episodes": 16, "validation_episodes": 256, "validate_every": 20}
_SEVERAL_TEAMS = _ONE_TEAM | {
    "population_size": 192,
    "sigma": 0.12,
    "learning_rate": 0.04,
    "half_life": 500,
    "weight_decay": 0.05,
    "dense_layers": [24],
    "validation_episodes": 512,
}
_STEPS_PER_MEMBER = 5000  # one win says little, so a short game is played more often
_EPISODES = 16, 128  # the least and the most for each member

_COSTLY_STEPS = {"optimizer": "cma", "sigma": 1.0, "episodes": 1, "activation": "relu", "dense_layers": (8,)}
"""The defaults for a game with costly steps. They were tuned together, so none applies with another optimizer."""


class GameEvolutionSettings(EvolutionSettings, GameRunSettings):
    CHANGEABLE = EvolutionSettings.CHANGEABLE | GameRunSettings.CHANGEABLE | {"episodes", *_SELF_PLAY}

    population_size: int = Field(default=32, ge=2, le=100_000)
    sigma: float = Field(default=0.2, gt=0, le=100)
    learning_rate: float = Field(default=0.08, gt=0, le=100)
    half_life: int = Field(default=200, ge=0)
    validate_every: int = Field(default=5, ge=1)
    activation: Literal["tanh", "relu"] = "tanh"
    episodes: int = Field(default=2, ge=1, le=10_000)

    opponents: int = Field(default=3, ge=1, le=256)
    pool_size: int = Field(default=24, ge=2, le=256)
    pool_every: int = Field(default=10, ge=1)
    scripted_share: Share = 0.25
    random_share: Share = 0.4
    opponent_noise: Share = 0.6

    def unused(self) -> dict[str, str]:
        is_self_play = len(self.trained_teams) > 1
        return super().unused() | ({} if is_self_play else dict.fromkeys(_SELF_PLAY, "a run without self-play"))


def preset_for(game: Game, asked: Mapping[str, Any]) -> dict[str, Any]:
    if game.step_cost == StepCost.LOW or game.spec.team_count > 1:
        episodes = int(np.clip(_STEPS_PER_MEMBER // game.spec.max_steps, *_EPISODES))
        return {**game.preset, **(_ONE_TEAM if game.spec.team_count == 1 else _SEVERAL_TEAMS | {"episodes": episodes})}
    implied = "es" if asked.keys() & ESSettings.model_fields.keys() else _COSTLY_STEPS["optimizer"]
    return {**game.preset, **(_COSTLY_STEPS if asked.get("optimizer", implied) == _COSTLY_STEPS["optimizer"] else {})}
