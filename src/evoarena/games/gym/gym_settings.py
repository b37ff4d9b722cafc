"""A Gymnasium environment's own settings. docs/gymnasium.md says what each one means."""

import ast
import contextlib
import json
import re
from collections.abc import Mapping
from typing import Any, Literal

from pydantic import Field, field_validator

from evoarena.kernels.lanes import WIDTH
from evoarena.settings import Settings

PRESET: Mapping[str, Any] = {
    "max_steps": 0,
    "environments": WIDTH,
    "normalisation": "running",
    "named_senses": True,
    "action_mask": True,
    "most_entities": 16,
}
"""The settings of a new run. The defaults in `GymSettings` are for old runs that were stored without these."""


class GymSettings(Settings):
    CHANGEABLE = frozenset({"max_steps", "episode_seconds", "environments"})

    env_kwargs: str = Field(default="{}", max_length=100_000)  # as JSON, since settings are flat
    max_steps: int = Field(default=5000, ge=0, le=10**7)
    episode_seconds: float = Field(default=60, gt=0, le=86_400)
    environments: int = Field(default=1, ge=1, le=WIDTH)
    normalisation: Literal["fixed", "running"] = "fixed"
    named_senses: bool = False
    action_mask: bool = False
    most_entities: int = Field(default=0, ge=0, le=1024)  # 0 also leaves images flat

    @field_validator("env_kwargs", mode="before")
    @classmethod
    def _as_json(cls, given: Any) -> str:
        """Give the arguments as JSON. They may come as a dict, as JSON, or as text such as `size=5, map_name=4x4`."""
        if isinstance(given, str) and re.match(r"\s*(\w+\s*=|$)", given):
            pairs = (pair.partition("=") for pair in re.split(r",(?=\s*\w+\s*=)", given) if pair.strip())
            given = {key.strip(): _literal(value) for key, _, value in pairs}
        table = _literal(given) if isinstance(given, str) else given
        if not isinstance(table, Mapping):
            raise ValueError("it should be arguments by name, such as size=5,map_name=4x4")
        try:
            return json.dumps(dict(table), sort_keys=True)
        except TypeError:
            raise ValueError("it can hold only numbers, text, lists and tables, since the run stores it") from None


def _literal(text: str) -> Any:
    """Parse a JSON or Python literal. Any other text is kept as it is, so that words need no quotes."""
    for parse in (json.loads, ast.literal_eval):
        with contextlib.suppress(ValueError, SyntaxError, TypeError, RecursionError):
            return parse(text.strip())
    return text.strip()
