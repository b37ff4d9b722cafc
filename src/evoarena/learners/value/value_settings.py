"""The settings and presets of the value learner. docs/search.md says what each one means."""

from typing import Annotated, Any, Literal

from pydantic import Field

from evoarena.brains.agent import MAX_THINK
from evoarena.brains.tuple_encoder import UNIT_STEP
from evoarena.games.game import Game
from evoarena.learners.learner_settings import GameRunSettings
from evoarena.learners.value.survey import Survey
from evoarena.players.search.layout import BREADTH, MOST_BREADTH
from evoarena.runs.run_settings import Share

_WARM_UP = 1 / 600  # the warm-up's epochs are this × (the mean steps of an episode)²
_Units = Annotated[int, Field(ge=UNIT_STEP, le=1024, multiple_of=UNIT_STEP)]


class ValueSettings(GameRunSettings):
    CHANGEABLE = (GameRunSettings.CHANGEABLE - {"objective"}) | {
        *("validate_every", "think", "training_think", "training_breadth", "random_share", "td_lambda"),
        *("learning_rate", "half_life", "averaging_share", "policy_learning_rate", "warm_up_epochs"),
    }

    learner: Literal["value"] = "value"
    validate_every: int = Field(default=16, ge=1)
    think: int = Field(default=3000, ge=0, le=MAX_THINK)

    tuple_cells: int = Field(default=4, ge=1, le=8)
    value_units: _Units = 32
    policy_units: _Units = 64
    discount: Share = 1.0

    training_think: int = Field(default=1, ge=1, le=100_000)
    training_breadth: int = Field(default=BREADTH, ge=1, le=MOST_BREADTH)
    random_share: Share = 0.15
    td_lambda: Share = 0.7
    warm_up_epochs: int = Field(default=0, ge=0)
    learning_rate: float = Field(default=0.7, gt=0, le=100)
    half_life: int = Field(default=60, ge=0)
    averaging_share: Share = 0.05
    policy_learning_rate: float = Field(default=1.5, gt=0, le=100)


def value_preset(game: Game, found: Survey) -> dict[str, Any]:
    spec = game.spec
    is_for_wins = spec.is_contest and (spec.has_winner or not found.has_scores)
    is_endless = spec.team_count == 1 and not found.has_fixed_length
    discount = 0.995 if is_for_wins else min(max(1 - 3 / spec.max_steps, 0.9), 0.9995) if is_endless else 1.0
    return {
        **game.preset,
        "learner": "value",
        "objective": "wins" if is_for_wins else "return",
        "discount": round(discount, 4),
        "think": int(float(f"{min(max(400_000 / spec.max_steps, 200), 3000):.0e}")),
        "random_share": 0.0 if found.has_chance and is_endless else 0.15,
        "warm_up_epochs": min(round(_WARM_UP * found.episode_steps**2), 40) if is_for_wins else 0,
        "validation_episodes": 32 if spec.max_steps > 1000 else 128,
        "checkpoint_seconds": 30.0,
        "keep_checkpoints": 3,
    }
