"""The settings that every run has, and kinds of value that many settings share."""

from typing import Annotated

from pydantic import Field

from evoarena.settings import Settings

Share = Annotated[float, Field(ge=0, le=1)]
Weight = Annotated[float, Field(ge=0, le=1e6)]

Units = Annotated[int, Field(ge=1, le=1024)]
DenseLayers = Annotated[tuple[Units, ...], Field(max_length=8)]
LstmLayers = Annotated[int, Field(ge=0, le=8)]


class RunSettings(Settings):
    CHANGEABLE = frozenset({"checkpoint_dir", "checkpoint_seconds", "keep_checkpoints"})

    preset: str
    seed: int = Field(default=0, ge=0, lt=2**63)
    checkpoint_dir: str = Field(default="runs", min_length=1)
    checkpoint_seconds: float = Field(default=3.0, ge=0)
    keep_checkpoints: int = Field(default=12, ge=2)
