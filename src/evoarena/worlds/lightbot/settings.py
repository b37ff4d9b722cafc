"""The rules that can change, and the classic method's options. docs/lightbot.md says what each means."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from evoarena.settings import Settings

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
