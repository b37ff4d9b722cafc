"""The kart world's settings and presets. docs/kart.md says what each one means."""

import contextlib
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from evoarena.brains.network import Dense, Network
from evoarena.errors import InputError
from evoarena.learners.evolution.evolution_settings import EvolutionSettings
from evoarena.runs.run_settings import DenseLayers, LstmLayers, Share, Units, Weight
from evoarena.settings import Settings
from evoarena.worlds.kart.sim.kart_channels import ACTION_ACTIVATIONS, ACTION_COUNT, CHOICES, SENSE_COUNT
from evoarena.worlds.kart.sim.wave_state import KARTS_PER_RACE, TICKS_PER_SECOND

Operand = Annotated[int, Field(ge=1, le=100)]
Scale = Annotated[float, Field(gt=0, le=100)]

_ONLY_TOGETHER = "cross_talk", "subnetworks", "confident_reward", "evidence_reward"
_ONLY_SUBNETWORKS = "cell_shares", "tie_choices", "centre_senses"
_ONLY_APART = "questions_per_epoch", "beat_seconds"


class GameSettings(Settings):
    """The rules of the game, which an agent takes with it."""

    decisions_per_second: int = Field(default=30, ge=1, le=TICKS_PER_SECOND)
    patience_seconds: float = Field(default=6.0, ge=1, le=3600)
    respawn: bool = False
    question_seconds: float = Field(default=0.5, ge=0.1, le=3600)
    a_range: tuple[Operand, Operand] = (2, 5)
    b_range: tuple[Operand, Operand] = (1, 9)
    x_range: tuple[Operand, Operand] = (1, 10)
    confidence: Share = 0.5
    bpm: int = Field(default=120, ge=30, le=300)

    @model_validator(mode="after")
    def _check_game(self) -> Self:
        if TICKS_PER_SECOND % self.decisions_per_second:
            raise ValueError(f"decisions_per_second must divide {TICKS_PER_SECOND}, such as 15, 20, 30 or 60")
        for key, limits in self.ranges.items():
            if limits[0] > limits[1]:
                raise ValueError(f"{key} must be [lowest, highest], not {list(limits)}")
        if self.x_range[1] - self.x_range[0] + 1 < CHOICES:
            raise ValueError(f"x_range must hold at least {CHOICES} values, for {CHOICES} distinct choices")
        return self

    @property
    def decision_ticks(self) -> int:
        return TICKS_PER_SECOND // self.decisions_per_second

    @property
    def ranges(self) -> dict[str, tuple[int, int]]:
        return {"a_range": self.a_range, "b_range": self.b_range, "x_range": self.x_range}

    def ticks(self, seconds: float) -> int:
        """A time as physics steps, rounded to whole decisions."""
        return max(round(seconds * self.decisions_per_second), 1) * self.decision_ticks


class KartSettings(GameSettings, EvolutionSettings):
    """A preset changes these defaults."""

    CHANGEABLE = EvolutionSettings.CHANGEABLE | {
        *("epoch_seconds", "waves_per_epoch", "traffic_karts", "patience_seconds", "respawn"),
        *("generated_tracks", "tight_share", "validation_waves"),
        *("bootstrap_epochs", "imitation_weight", "question_seconds", "fitness_scaling"),
        *("drive_weight", "algebra_weight", "beat_weight"),
        *("progress_reward", "speed_reward", "impulse_cost", "off_road_cost", "inverted_cost"),
        *("wrong_cost", "confident_reward", "evidence_reward", "confidence"),
        *("stray_note_cost", "stray_note_epochs", "off_road_epochs", "questions_per_epoch", "beat_seconds"),
    }

    preset: Literal["fast", "classic"] = "fast"

    dense_layers: DenseLayers = (20,)
    lstm_hidden: Units = 20
    lstm_layers: LstmLayers = 1

    skills: Literal["together", "apart"] = "together"
    unit_shares: tuple[Units, Units, Units] = (7, 8, 5)
    cell_shares: tuple[Units, Units, Units] = (6, 9, 5)
    skill_scales: tuple[Scale, Scale, Scale] = (1.0, 1.0, 1.0)
    tie_choices: bool = False
    centre_senses: bool = False
    subnetworks: bool = False
    cross_talk: Share = 0.02
    scale_senses: bool = True

    waves: Literal["copies", "rivals"] = "copies"
    epoch_seconds: float = Field(default=12.0, ge=0.1, le=86_400)
    waves_per_epoch: int = Field(default=1, ge=1, le=20_000)
    questions_per_epoch: int = Field(default=1024, ge=1, le=100_000)
    beat_seconds: float = Field(default=12.0, ge=0.1, le=600)
    traffic_karts: int = Field(default=3, ge=0, le=KARTS_PER_RACE)
    generated_tracks: int = Field(default=72, ge=1, le=256)
    tight_share: Share = 0.0
    validation_waves: int = Field(default=2, ge=1, le=32)

    bootstrap_epochs: int = Field(default=0, ge=0)
    imitation_weight: Weight = 2.0

    fitness_scaling: Literal["rank", "z"] = "rank"
    drive_weight: Weight = 1.0
    algebra_weight: Weight = 1.0
    beat_weight: Weight = 1.0
    progress_reward: Weight = 1.0
    speed_reward: Weight = 1.0
    impulse_cost: Weight = 3.0
    off_road_cost: Weight = 50.0
    off_road_epochs: int = Field(default=0, ge=0)
    inverted_cost: Weight = 10.0
    wrong_cost: Weight = 0.0
    confident_reward: Weight = 0.0
    evidence_reward: Weight = 1.0
    stray_note_cost: Weight = 0.0
    stray_note_epochs: int = Field(default=2500, ge=1)

    @model_validator(mode="after")
    def _check_training(self) -> Self:
        if (
            self.waves == "rivals"
            and not self.waves_per_epoch <= self.population_size <= KARTS_PER_RACE * self.waves_per_epoch
        ):
            raise ValueError(
                f"population_size {self.population_size} does not fit waves_per_epoch {self.waves_per_epoch}: "
                f"a wave holds 1 to {KARTS_PER_RACE} karts"
            )
        hidden = self.network.layers[:-1]  # raises if it is too large
        if self.skills == "apart" and self.waves != "copies":
            raise ValueError("skills can be scored apart only in waves of copies")
        if self._has_subnetworks and any(layer.units < len(self.unit_shares) for layer in hidden):
            raise ValueError("skills can have subnetworks only if each layer has a unit for each")
        return self

    @property
    def _has_subnetworks(self) -> bool:
        return self.skills == "apart" or self.subnetworks

    def unused(self) -> dict[str, str]:
        keys = _ONLY_TOGETHER if self.skills == "apart" else _ONLY_APART
        untied = {} if self._has_subnetworks else dict.fromkeys(_ONLY_SUBNETWORKS, "a search without subnetworks")
        return super().unused() | dict.fromkeys(keys, f"skills that are scored {self.skills}") | untied

    @property
    def network(self) -> Network:
        return self.new_network(SENSE_COUNT, Dense(ACTION_COUNT, ACTION_ACTIVATIONS))

    @property
    def wave_ticks(self) -> int:
        return self.ticks(self.epoch_seconds / self.waves_per_epoch)

    def authority(self, epoch: int) -> float:
        """The network's share of the controls, as the teacher is blended out."""
        return min(epoch / self.bootstrap_epochs, 1.0) if self.bootstrap_epochs else 1.0

    def off_road_cost_at(self, epoch: float) -> float:
        """It starts at nothing, or standing still would be best."""
        return self.off_road_cost * (min(epoch / self.off_road_epochs, 1.0) if self.off_road_epochs else 1.0)

    def strictness(self, epoch: int) -> float:
        """What a stray note costs. It starts at nothing, so that a melody is found first."""
        return self.stray_note_cost * min(epoch / self.stray_note_epochs, 1.0)


FAST_UNTIED: dict[str, Any] = {
    "population_size": 96,
    "sigma": 0.13,
    "learning_rate": 0.06,
    "half_life": 300,
    "weight_decay": 0.025,
    "sigma_decay": 0.35,
    "validate_every": 20,
    "skill_scales": (1.2, 1.0, 3.0),
    "impulse_cost": 5.0,
    "off_road_cost": 200.0,
    "stray_note_cost": 4.0,
}

_FAST_SUBNETWORKS: dict[str, Any] = {
    "population_size": 64,
    "sigma": 0.13,
    "learning_rate": 0.05,
    "half_life": 500,
    "weight_decay": 0.005,
    "sigma_decay": 0.5,
    "averaging": 100,
    "validate_every": 100,
    "unit_shares": (8, 10, 2),
    "skill_scales": (1.2, 0.7, 1.5),
    "tie_choices": True,
    "centre_senses": True,
    "generated_tracks": 128,
    "off_road_epochs": 100,
    "stray_note_cost": 2.0,
    "stray_note_epochs": 500,
}

FAST_TOGETHER = _FAST_SUBNETWORKS | {
    "subnetworks": True,
    "cross_talk": 0.005,
    "epoch_seconds": 12.0,
    "impulse_cost": 10.0,
    "off_road_cost": 100.0,
}

_FAST_APART = _FAST_SUBNETWORKS | {
    "skills": "apart",
    "epoch_seconds": 6.0,
    "questions_per_epoch": 256,
    "impulse_cost": 5.0,
    "off_road_cost": 70.0,
    "wrong_cost": 1.0,
}

PRESETS: dict[str, dict[str, Any]] = {
    "fast": _FAST_APART,
    "classic": {
        "optimizer": "ga",
        "population_size": 24,
        "sigma": 0.05,
        "cross_talk": 1.0,
        "scale_senses": False,
        "waves": "rivals",
        "waves_per_epoch": 3,
        "epoch_seconds": 900.0,
        "decisions_per_second": 60,
        "bootstrap_epochs": 8,
        "question_seconds": 45.0,
        "fitness_scaling": "z",
        "off_road_cost": 10.0,
        "wrong_cost": 0.5,
        "confident_reward": 0.25,
        "evidence_reward": 0.0,
        "checkpoint_seconds": 0.0,
        "keep_checkpoints": 64,
    },
}


def presets_for(asked: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """`fast` scores its skills together if what was asked for needs that, and likewise goes without subnetworks."""
    if asked.get("skills") == "apart":
        return PRESETS
    if "skills" not in asked:
        with contextlib.suppress(InputError):
            KartSettings.parse(PRESETS["fast"] | dict(asked)).refuse_unused(asked.keys() & set(_ONLY_TOGETHER))
            return PRESETS
    with contextlib.suppress(InputError):
        if KartSettings.parse(FAST_TOGETHER | dict(asked)).subnetworks:
            return PRESETS | {"fast": FAST_TOGETHER}
    return PRESETS | {"fast": FAST_UNTIED}
