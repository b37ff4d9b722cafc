"""The rules that can change, and the classic method's options. docs/lightbot.md says what each means."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from evoarena.files import StrPath
from evoarena.settings import Settings, read_toml, without_header

MAX_SLOTS = 31
Slots = Annotated[int, Field(ge=0, le=MAX_SLOTS)]


class LightbotSettings(Settings):
    main_slots: int = Field(default=12, ge=1, le=MAX_SLOTS)
    f1_slots: Slots = 8
    f2_slots: Slots = 8
    recursion: bool = False

    islands: int = Field(default=8, ge=1, le=256)
    cohort: int = Field(default=1000, ge=2, le=100_000)
    promote: int = Field(default=50, ge=1)
    inject: int = Field(default=50, ge=0)
    mutations: int = Field(default=4, ge=1, le=1000)
    migrate_every: int = Field(default=50, ge=1)

    @property
    def slots(self) -> tuple[int, int, int]:
        return self.main_slots, self.f1_slots, self.f2_slots

    @model_validator(mode="after")
    def _check_cohort(self) -> Self:
        if self.promote + self.inject >= self.cohort:
            raise ValueError(f"promote and inject must add up to less than cohort ({self.cohort})")
        if self.cohort * self.islands > 4_000_000:
            raise ValueError("cohort × islands must be at most 4,000,000")
        return self


def settings_of(config: StrPath | None, settings: Mapping[str, Any] | None) -> LightbotSettings:
    """The settings in the TOML file `config`, if one is given, changed by `settings`."""
    return LightbotSettings.parse((without_header(read_toml(Path(config))) if config else {}) | dict(settings or {}))
