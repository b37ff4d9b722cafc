"""The settings of runs in users' games. docs/your-game.md says what each one means."""

from pydantic import Field

from evoarena.runs.settings import EvolutionSettings, Share


class EpisodeSettings(EvolutionSettings):
    """`preset` is the game's name."""

    CHANGEABLE = EvolutionSettings.CHANGEABLE | {"episodes", "validation_episodes"}

    population_size: int = Field(default=32, ge=2, le=100_000)
    sigma: float = Field(default=0.2, gt=0, le=100)
    learning_rate: float = Field(default=0.08, gt=0, le=100)
    half_life: int = Field(default=200, ge=0)
    validate_every: int = Field(default=5, ge=1)

    episodes: int = Field(default=2, ge=1, le=10_000)
    validation_episodes: int = Field(default=24, ge=1, le=10_000)


class SelfPlaySettings(EpisodeSettings):
    CHANGEABLE = EpisodeSettings.CHANGEABLE | {
        "opponents",
        "pool_size",
        "pool_every",
        "scripted_share",
        "random_share",
        "opponent_noise",
    }

    opponents: int = Field(default=3, ge=1, le=256)
    pool_size: int = Field(default=24, ge=2, le=256)
    pool_every: int = Field(default=10, ge=1)
    scripted_share: Share = 0.25
    random_share: Share = 0.4
    opponent_noise: Share = 0.6
