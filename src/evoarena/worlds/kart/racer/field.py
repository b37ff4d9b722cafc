"""A field of distinct rivals, made from one racer by varying its pace and aggression."""

from typing import Literal, NamedTuple

Difficulty = Literal["easy", "medium", "hard", "expert"]

_PACES: dict[Difficulty, tuple[float, float]] = {
    "easy": (0.0, 0.25),
    "medium": (0.25, 0.6),
    "hard": (0.55, 0.85),
    "expert": (0.82, 1.0),
}


class Rival(NamedTuple):
    name: str
    pace: float
    aggression: float


# Listed from the front of the grid, so the quickest have others to pass. Pace is a share of the difficulty's range.
_RIVALS = (
    Rival("Tortoise", 0.0, 0.1),
    Rival("Badger", 0.45, 1.0),
    Rival("Heron", 0.3, 0.0),
    Rival("Falcon", 1.0, 0.6),
    Rival("Mule", 0.15, 0.8),
    Rival("Swift", 0.85, 0.2),
    Rival("Hornet", 0.7, 0.9),
    Rival("Otter", 0.55, 0.4),
)


def middle_pace(difficulty: Difficulty) -> float:
    return round(sum(_PACES[difficulty]) / 2, 3)


def rivals(difficulty: Difficulty) -> list[Rival]:
    """A rival for each place on the grid."""
    slowest, fastest = _PACES[difficulty]
    return [rival._replace(pace=round(slowest + rival.pace * (fastest - slowest), 3)) for rival in _RIVALS]
