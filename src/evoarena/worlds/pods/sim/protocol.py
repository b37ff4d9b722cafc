"""The contest's lines of text. Nothing here needs Numba, so a bot can answer before Numba has loaded."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from evoarena.errors import InputError
from evoarena.worlds.pods.sim.maps import Checkpoints, check_count, checked
from evoarena.worlds.pods.sim.rule_numbers import BOOST, MAX_THRUST, MAX_TURNS, PODS, SHIELD, THRUST

LINE_LIMIT = 4096
_LARGEST = 1e12
_LEAST_THRUST = -10_000  # the referee has no lower limit; this one keeps a pod's coordinates within _LARGEST
_WORDS = {"BOOST": BOOST, "SHIELD": SHIELD}
_WHOLE = re.compile(r"[+-]?[0-9]{1,12}")

Sighting = Sequence[Sequence[int]]
"""What a bot is told of the four pods, its own first: x, y, vx, vy, angle and next checkpoint."""


class Move(NamedTuple):
    x: float
    y: float
    thrust: float = 0
    kind: int = THRUST

    @classmethod
    def parse(cls, line: str) -> "Move":
        """Text after the third word is a message, and is ignored."""
        try:
            x, y, power = line.split()[:3]
            if not (abs(float(x)) < _LARGEST > abs(float(y)) and (power in _WORDS or _WHOLE.fullmatch(power))):
                raise ValueError
        except (ValueError, AttributeError):
            raise InputError(f"expected 'x y thrust', 'x y BOOST' or 'x y SHIELD', and got {line!r:.80}") from None
        if power in _WORDS:
            return cls(float(x), float(y), 0, _WORDS[power])
        if not _LEAST_THRUST <= int(power) <= MAX_THRUST:
            raise InputError(f"a thrust is at most {MAX_THRUST} and at least {_LEAST_THRUST}, not {power}")
        return cls(float(x), float(y), int(power))

    @classmethod
    def to_goal(cls, pod: Sequence[int], checkpoints: Checkpoints, thrust: int) -> "Move":
        """Aim a pod at its next checkpoint, allowing for its drift. `pod` is a row of a Sighting."""
        _, _, vx, vy, _, goal = pod
        if not 0 <= goal < len(checkpoints):
            raise InputError(f"there is no checkpoint {goal}")
        x, y = checkpoints[goal]
        return cls(x - 3 * vx, y - 3 * vy, thrust)

    @property
    def objection(self) -> str:
        """Why the contest's server would refuse this move, which the referee takes; or else an empty string."""
        return "a negative thrust" if self.thrust < 0 else "a fractional target" if self.x % 1 or self.y % 1 else ""

    def __str__(self) -> str:
        power = {kind: word for word, kind in _WORDS.items()}.get(self.kind, int(self.thrust))
        return f"{self.x:.15g} {self.y:.15g} {power}"


def checked_laps(laps: object) -> int:
    if type(laps) is not int or not 1 <= laps <= MAX_TURNS:
        raise InputError(f"laps must be a whole number from 1 to {MAX_TURNS}, not {laps!r:.40}")
    return laps


def as_lines(rows: Iterable[Sequence[int]]) -> str:
    return "".join(" ".join(map(str, row)) + "\n" for row in rows)


def opening(checkpoints: Checkpoints, laps: int) -> str:
    return as_lines([[laps], [len(checkpoints)], *checkpoints])


def _read_numbers(lines: Iterator[str], count: int, what: str) -> list[int]:
    """Raises EOFError when the input has ended."""
    line = next((line for line in lines if line.strip()), None)
    if line is None:
        raise EOFError
    if len(words := line.split()) != count or not all(map(_WHOLE.fullmatch, words)):
        raise InputError(f"expected {what}, and got {line.strip()!r:.80}")
    return list(map(int, words))


def read_laps(lines: Iterator[str]) -> int:
    return checked_laps(*_read_numbers(lines, 1, "the number of laps, as the Gold and Legend leagues send it"))


def read_checkpoints(lines: Iterator[str]) -> Checkpoints:
    (count,) = _read_numbers(lines, 1, "the number of checkpoints")
    check_count(count)
    return checked([_read_numbers(lines, 2, "a checkpoint's x and y") for _ in range(count)])


def read_sighting(lines: Iterator[str]) -> Sighting:
    return [_read_numbers(lines, 6, "x y vx vy angle nextCheckpointId") for _ in range(PODS)]
