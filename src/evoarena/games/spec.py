"""What a game says that it is."""

import collections
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from evoarena.brains.controls import Choice, Control, option_counts, output_names
from evoarena.errors import InputError

MAX_PLAYERS, MAX_SENSES, MAX_OUTPUTS, MAX_STEPS = 8, 4096, 1024, 2**62
RANDOM = "random"
"""The player that every game has. It takes any allowed option, and any value from −1 to 1."""

_MOST_GROUPS = 16
_LAST_NUMBER, _NUMBERS = re.compile(r"[_\-. ]*\d+$"), re.compile(r"[\d_\-.,\[\] ]+$")


@dataclass(frozen=True, kw_only=True)
class Spec:
    """`groups` are the senses that the audit and the mind view knock out together. `scripted` names players."""

    name: str
    senses: tuple[str, ...]
    actions: tuple[Control, ...]
    max_steps: int
    players: int = 1
    decisions_per_second: float = 1.0
    scripted: tuple[str, ...] = ()
    groups: Mapping[str, Sequence[int]] = field(default_factory=dict, hash=False)
    output_names: tuple[str, ...] = ()  # where they do not follow from the actions
    first_options: tuple[int, ...] = ()  # for each action, the number that exports give its first option; else 0

    def __post_init__(self) -> None:
        if not (self.senses and self.actions and self.max_steps >= 1):
            raise InputError("a game has at least one sense, one action and one step")
        if not all(isinstance(name, str) for name in (self.name, *self.senses, *self.scripted)):
            raise InputError("the names of a game, its senses and its scripted players are text")
        if not all(isinstance(action, str | Choice) for action in self.actions):
            raise InputError("each action is a name, or a Choice with its options")
        if len(self.senses) > MAX_SENSES or len(self.outputs) > MAX_OUTPUTS or self.max_steps > MAX_STEPS:
            raise InputError(
                f"a game has at most {MAX_SENSES} senses, {MAX_OUTPUTS} actions or options, and 2^62 steps"
            )
        if type(self.players) is not int or not 1 <= self.players <= MAX_PLAYERS:
            raise InputError(f"a game has 1 to {MAX_PLAYERS} players, not {self.players!r}")
        if not (isinstance(self.decisions_per_second, int | float) and 0 < self.decisions_per_second < math.inf):
            raise InputError(f"decisions_per_second must be a number above 0, not {self.decisions_per_second!r}")
        if RANDOM in self.scripted:
            raise InputError(f"every game has a player called '{RANDOM}'; give the scripted one another name")
        object.__setattr__(self, "groups", self.groups or _groups_of(self.senses))

    @property
    def outputs(self) -> tuple[str, ...]:
        return self.output_names or output_names(self.actions)

    @property
    def options(self) -> int:
        """Of all choices together."""
        return sum(option_counts(self.actions))

    @property
    def activations(self) -> tuple[str, ...]:
        """Of a network's outputs: an action from −1 to 1, or an option's score."""
        return tuple(f for count in option_counts(self.actions) for f in (["linear"] * count or ["tanh"]))


def _groups_of(senses: Sequence[str]) -> dict[str, list[int]]:
    """Each sense by itself if they are few; else those with one stem, such as ray_0 to ray_8; else even runs."""
    for stem in (str, lambda name: _LAST_NUMBER.sub("", name) or name, lambda name: _NUMBERS.sub("", name) or name):
        groups = collections.defaultdict(list)
        for index, name in enumerate(senses):
            groups[stem(name)].append(index)
        if min(2, len(senses)) <= len(groups) <= _MOST_GROUPS:
            return dict(groups)
    size = -(-len(senses) // _MOST_GROUPS)
    runs = [list(range(start, min(start + size, len(senses)))) for start in range(0, len(senses), size)]
    return {" to ".join(dict.fromkeys([senses[run[0]], senses[run[-1]]])): run for run in runs}
