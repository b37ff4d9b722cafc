"""The settings and presets of the gradient learner. docs/gradient.md says what each one means."""

import dataclasses
from typing import Any, Literal

import numpy as np
from pydantic import Field

from evoarena.brains.dial import Calibration
from evoarena.evaluators.evaluator import Evaluator
from evoarena.games.batch import Batch, Indices
from evoarena.games.game import Game, StepCost
from evoarena.games.rounds import Round, episode_seeds
from evoarena.games.spec import RANDOM, Spec
from evoarena.learners.gradient.samples import sample_width
from evoarena.learners.learner_settings import GameRunSettings
from evoarena.matches.playing import play_plainly
from evoarena.runs.run_settings import DenseLayers, Share

_SELF_PLAY = "pool_share", "pool_size", "pool_every", "pool_handicap", "scripted_share"
_HIGH_STAKES: dict[str, Any] = {"half_life": 400, "averaging_share": 0.25, "magnet_rollouts": 12, "gae_lambda": 0.6}
_HIGH_STAKES |= {"pool_share": 0.05, "activation": "tanh"}
# for different roles, in a game of real time
_UNEQUAL_SIDES = {"pool_share": 0.7, "pool_handicap": 0.8, "deviation": 0.5, "gae_lambda": 0.9}
_LONG_EPISODE = 500  # steps
_LONG_ROLLOUTS = {"parallel_episodes": 4, "rollout_steps": 1000, "gae_lambda": 0.98}
"""Short rollouts of long episodes would all show the same phase of an episode, and hide what an action earns later."""
_SURVEYED = 32  # episodes of random play
_MOST_NUMBERS = 16_000_000  # the defaults keep the samples of one rollout within this many numbers


class GradientSettings(GameRunSettings):
    CHANGEABLE = GameRunSettings.CHANGEABLE | {
        *("validate_every", "parallel_episodes", "rollout_steps", "passes", "minibatch", "learning_rate", "half_life"),
        *(
            "discount",
            "gae_lambda",
            "clip",
            "team_spirit",
            "entropy",
            "magnet",
            "magnet_rollouts",
            "deviation_bonus",
            "averaging_share",
            *_SELF_PLAY,
        ),
    }

    learner: Literal["gradient"] = "gradient"
    validate_every: int = Field(default=10, ge=1)
    dense_layers: DenseLayers = (64, 64)
    activation: Literal["tanh", "relu"] = "relu"
    sampling: Literal["best", "always", "never"] = "best"

    parallel_episodes: int = Field(default=256, ge=1, le=65_536)
    rollout_steps: int = Field(default=64, ge=2, le=100_000)
    passes: int = Field(default=2, ge=1, le=1000)
    minibatch: int = Field(default=1536, ge=2, le=10**7)
    learning_rate: float = Field(default=0.002, gt=0, le=10)
    half_life: int = Field(default=300, ge=0)
    discount: Share = 0.99
    gae_lambda: Share = 0.95
    clip: float = Field(default=0.2, gt=0, le=100)
    team_spirit: Share = 1.0
    entropy: float = Field(default=0.01, ge=0, le=100)
    magnet: float = Field(default=0, ge=0, le=100)
    magnet_rollouts: int = Field(default=40, ge=1)
    deviation: float = Field(default=0.8, gt=0, le=100)
    deviation_bonus: float = Field(default=0.01, ge=0, le=100)
    averaging_share: Share = 0.05

    pool_share: Share = 0.15
    scripted_share: Share = 0.1
    pool_size: int = Field(default=24, ge=2, le=256)
    pool_handicap: Share = 0.0
    pool_every: int = Field(default=2, ge=1)

    def unused(self) -> dict[str, str]:
        unused = {} if len(self.trained_teams) > 1 else dict.fromkeys(_SELF_PLAY, "a run without self-play")
        unused |= (
            {}
            if self.spec.options
            else dict.fromkeys(["sampling", "entropy", "magnet", "magnet_rollouts"], "a game without a Choice")
        )
        if self.spec.team_count == self.spec.players:
            unused["team_spirit"] = "a game in which no team has several seats"
        has_values = any(isinstance(action, str) for action in self.spec.actions)
        return (
            super().unused()
            | unused
            | ({} if has_values else dict.fromkeys(["deviation", "deviation_bonus"], "a game with only Choices"))
        )


def must_mix(spec: Spec) -> bool:
    """Say whether an agent must randomise its choices, because it has opponents and the game may hide something."""
    return bool(spec.options) and spec.team_count > 1 and not spec.perfect_information


def stake_of_a_decision(game: Game) -> float:
    """Measure how much rests on one decision in random play: 1 in poker, and near 0 in a game of real time.

    The entropy bonus and the magnet are scaled by this stake, since at full size they would drown a small one.
    """
    spec = game.spec
    counts = np.zeros(2)

    def watch(batch: Batch, _: Indices) -> None:
        counts[:] += batch.acting.sum() / spec.team_count, (batch.rewards.any(axis=1) & ~batch.is_over).sum()

    episodes = Round.of(episode_seeds(0, "stake", _SURVEYED), [RANDOM] * (spec.team_count - 1))
    play_plainly(game, RANDOM, None, dataclasses.replace(episodes, max_steps=1000), watch)
    decisions, rewards = counts / _SURVEYED + [0, 1]  # for one team and episode; the last step counts as rewarded
    return float(min(1, 2.5 * rewards / decisions, np.sqrt(40 / decisions)))


def gradient_preset(game: Game, evaluator: Evaluator) -> dict[str, Any]:
    spec = game.spec
    preset: dict[str, Any] = {"learner": "gradient", "validation_episodes": 256 if spec.team_count == 1 else 512}
    preset["discount"] = round(min(max(1 - 3 / spec.max_steps, 0.99), 0.997), 4)
    if spec.team_count > 1:
        preset |= {"sampling": "always" if must_mix(spec) else "never", "entropy": 0.03}
        preset |= {"discount": 1.0} if spec.max_steps <= 100 and spec.is_contest else {}
    if must_mix(spec):
        (stake,) = evaluator.map(stake_of_a_decision, [game])
        preset |= {"entropy": round(max(0.35 * stake, 0.01), 3), "magnet": round(0.3 * stake, 3) * (stake > 0.1)}
        preset |= _HIGH_STAKES if stake > 0.5 else {"half_life": round(60 / max(stake, 0.2)), "averaging_share": 0.1}
    if len(spec.sides(range(spec.team_count))) > 1 and Calibration.lag_at(spec.decisions_per_second):
        preset |= _UNEQUAL_SIDES
    if spec.structures:
        preset |= {"dense_layers": (64,), "learning_rate": 0.002, "minibatch": 768}
    if game.step_cost == StepCost.MEDIUM:
        preset |= {"validation_episodes": preset["validation_episodes"] // 4, "validate_every": 60}
    if game.step_cost < StepCost.HIGH:
        seats = spec.players if not spec.has_acting else max(spec.players // 2, 1)
        fitting = _MOST_NUMBERS // (64 * spec.players * sample_width(spec))
        episodes = min(256 // seats, fitting, game.batch_size)
        return {**game.preset, **preset, "parallel_episodes": max(episodes, 1)}
    episodes = 24 if game.batch_size > 1 else 1
    preset |= {"parallel_episodes": episodes, "rollout_steps": 2304 // episodes, "validation_episodes": 16}
    if spec.structures:
        return {
            **game.preset,
            **preset,
            "passes": 2,
            "minibatch": 384,
            "half_life": 1000,
            "discount": 0.99,
            "entropy": 0.1,
        }
    costly_steps = {"passes": 8, "minibatch": 192, "learning_rate": 0.001, "activation": "tanh", "half_life": 200}
    costly_steps |= {"discount": round(min(max(1 - 0.5 / spec.max_steps, 0.99), 0.9995), 4), "gae_lambda": 0.97}
    if spec.max_steps > _LONG_EPISODE and episodes > 1:
        costly_steps |= _LONG_ROLLOUTS
    return {**game.preset, **preset, **costly_steps}
