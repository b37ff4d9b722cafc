"""The constants of a user's bot that `pods tune` sets, each an environment variable."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from evoarena.errors import InputError

MAX_CONSTANTS = 100
_FORM = re.compile(r"\s*([A-Za-z_]\w*)\s*=([^:]+):([^:]+)(:\s*int)?\s*", re.ASCII)


class Constant(NamedTuple):
    name: str
    low: float
    high: float
    is_whole: bool

    @classmethod
    def parse(cls, text: str) -> "Constant":
        try:
            name, low, high, suffix = match.groups() if (match := _FORM.fullmatch(text)) else ()
            constant = cls(name, float(low), float(high), bool(suffix))
        except ValueError:
            raise InputError(f"expected NAME=LOW:HIGH or NAME=LOW:HIGH:int, and got {text!r:.60}") from None
        if not -1e15 < constant.low < constant.high < 1e15:
            raise InputError(f"{name}: expected a LOW below its HIGH, both within ±1e15, and got {low}:{high}")
        if constant.is_whole and (constant.low % 1 or constant.high % 1):
            raise InputError(f"{name}: an int's LOW and HIGH are whole numbers, not {low}:{high}")
        return constant

    def at(self, gene: float) -> float:
        """The value for a gene: −1 gives `low`, and 1 gives `high`. A float is exact to 1/10,000 of the range."""
        value = self.low + (self.high - self.low) * (min(max(gene, -1), 1) + 1) / 2
        digits = 0 if self.is_whole else 4 - math.floor(math.log10(self.high - self.low))
        value = min(max(round(value, digits), self.low), self.high)
        return int(value) if value % 1 == 0 else value


def parse_constants(texts: Sequence[str]) -> list[Constant]:
    if isinstance(texts, str) or not 1 <= len(texts) <= MAX_CONSTANTS:
        raise InputError(f"expected 1 to {MAX_CONSTANTS} constants to tune, each as NAME=LOW:HIGH")
    constants = [*map(Constant.parse, texts)]
    names = [constant.name for constant in constants]
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"{name} is named twice")
    return constants


def values_at(constants: Sequence[Constant], genes: Iterable[float]) -> dict[str, float]:
    return {constant.name: constant.at(float(gene)) for constant, gene in zip(constants, genes, strict=True)}


def with_values(bot: str, values: dict[str, float]) -> str:
    """The bot's command with NAME=value before it for each value. If the command sets a name too, its value wins."""
    return " ".join([*(f"{name}={value}" for name, value in values.items()), bot])
