"""A game's description: its senses and actions, and its seats with their teams and roles."""

import collections
import functools
import math
import numbers
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from evoarena.brains.agent import Scaling
from evoarena.brains.controls import MAX_OUTPUTS, Choice, Control, option_counts, output_names
from evoarena.errors import InputError
from evoarena.games.senses import MAX_SENSES, Structure

MAX_PLAYERS = 16
MAX_STEPS = 2**62
RANDOM = "random"
"""The name of the player that every game has. It picks options and values at random, within the rules."""

IDLE = "doing nothing"
"""The name of a baseline player in reports. It leaves values at 0, and takes an option like "wait", or the first."""

DRAW = -1
"""The winner of an episode that no team has won."""

_MOST_GROUPS = 16
_LAST_NUMBER = re.compile(r"[_\-. ]*\d+$")
_NUMBERS = re.compile(r"[\d_\-.,\[\] ]+$")


@dataclass(frozen=True, kw_only=True)
class Spec:
    """The facts of a game. docs/your-game.md says what each one means.

    Each of `groups` lists senses that the audit and the mind view switch off together. `scripted` has the names of the
    scripted players. `teams` has an entry for each seat, and so has `roles` unless it is empty. `ranges` has the least
    and the greatest value of each action, by default −1 and 1. Each `has_` flag says whether the game has the function
    of that name.
    """

    name: str
    senses: tuple[str, ...]
    actions: tuple[Control, ...]
    max_steps: int
    players: int = 1
    decisions_per_second: float = 1.0
    scripted: tuple[str, ...] = ()
    groups: Mapping[str, Sequence[int]] = field(default_factory=dict, hash=False)
    output_names: tuple[str, ...] = ()  # empty if the outputs' names follow from the actions
    first_options: tuple[int, ...] = ()  # by action: the number that exports give its first option; 0 if empty
    structures: tuple[Structure, ...] = ()  # the grids and entities among the senses
    ranges: tuple[tuple[float, float], ...] = ()
    teams: tuple[int, ...] = ()
    roles: tuple[str, ...] = ()
    has_acting: bool = False
    has_winner: bool = False
    has_redeal: bool = False
    has_click: bool = False
    perfect_information: bool = False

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
        self._check_seats()
        if self.has_click and not self.options:
            raise InputError("click gives an option of a Choice, and the game has no Choice")
        if self.has_redeal and self.perfect_information:
            raise InputError("a game with perfect_information hides nothing, so it has no redeal; give one of the two")
        object.__setattr__(self, "groups", self._whole_groups())
        object.__setattr__(self, "teams", tuple(map(int, self.teams or range(self.players))))
        object.__setattr__(self, "ranges", self.ranges or ((-1.0, 1.0),) * len(self.actions))

    def _whole_groups(self) -> dict[str, list[int]]:
        """Give all groups of senses: one for each grid or entities, and the declared groups.

        If the game declares none, the plain senses are grouped by name.
        """
        plain = self.plain_senses
        if any(set(senses) - set(plain) for name, senses in self.groups.items() if name not in self._structure_names):
            raise InputError("a grid or entities are a group by themselves, and no other group may name their senses")
        by_name = _groups_of([self.senses[sense] for sense in plain]) if plain and not self.groups else {}
        return {
            **{one.shape.name: list(range(len(self.senses)))[one.senses] for one in self.structures},
            **{name: [plain[place] for place in places] for name, places in by_name.items()},
            **{name: list(senses) for name, senses in self.groups.items()},
        }

    @property
    def _structure_names(self) -> list[str]:
        return [one.shape.name for one in self.structures]

    @property
    def plain_senses(self) -> list[int]:
        """The indices of the senses that are in no grid or entities."""
        within = {sense for one in self.structures for sense in range(one.start, one.senses.stop)}
        return [sense for sense in range(len(self.senses)) if sense not in within]

    def _check_seats(self) -> None:
        for what, entries in (("teams", self.teams), ("roles", self.roles)):
            if entries and len(entries) != self.players:
                raise InputError(f"{what} has one entry for each of the {self.players} players, not {len(entries)}")
        is_whole = all(isinstance(team, numbers.Integral) for team in self.teams)
        if not is_whole or set(self.teams) != set(range(len(set(self.teams)))):
            raise InputError(f"teams are numbered from 0 without gaps, as in [0, 1, 0, 1], not {list(self.teams)}")
        if not all(isinstance(role, str) and role.isprintable() and role.strip() for role in self.roles):
            raise InputError(f"each of roles is a name on one line, as in ['hero', 'enemy'], not {list(self.roles)}")

    @functools.cached_property
    def outputs(self) -> tuple[str, ...]:
        return self.output_names or output_names(self.actions)

    @functools.cached_property
    def options(self) -> int:
        """The number of options of all choices together."""
        return sum(option_counts(self.actions))

    @property
    def activations(self) -> tuple[str, ...]:
        """The activation of each of a network's outputs: tanh for a bounded value, and linear for any other."""
        counts = option_counts(self.actions)
        bounded = (
            not count and math.isfinite(high - low) for count, (low, high) in zip(counts, self.ranges, strict=True)
        )
        return tuple(
            "tanh" if is_bounded else "linear"
            for count, is_bounded in zip(counts, bounded, strict=True)
            for _ in range(max(count, 1))
        )

    @property
    def output_scaling(self) -> Scaling | None:
        """The scaling from a network's outputs to the actions' ranges, or None if all ranges are −1 to 1."""
        rows = [
            ((low + high) / 2, (high - low) / 2) if not count and math.isfinite(high - low) else (0.0, 1.0)
            for count, (low, high) in zip(option_counts(self.actions), self.ranges, strict=True)
            for _ in range(max(count, 1))
        ]
        centres, spreads = zip(*rows, strict=True)
        return None if set(rows) == {(0.0, 1.0)} else Scaling(list(centres), list(spreads))

    @property
    def team_count(self) -> int:
        return max(self.teams) + 1

    @property
    def role_names(self) -> tuple[str, ...]:
        """The distinct roles, in the order of the seats."""
        return tuple(dict.fromkeys(self.roles))

    @property
    def is_contest(self) -> bool:
        """Whether episodes are won and lost.

        A game of several roles needs `winner`, as their returns may not compare.
        """
        return self.team_count > 1 and (self.has_winner or len(self.role_names) <= 1)

    def seats_of(self, team: int) -> list[int]:
        return [seat for seat, its_team in enumerate(self.teams) if its_team == team]

    def roles_of(self, team: int) -> tuple[str, ...]:
        """Give the distinct roles in a team. A game without roles gives none."""
        own = {self.roles[seat] for seat in self.seats_of(team)} if self.roles else set()
        return tuple(role for role in self.role_names if role in own)

    def teams_without(self, roles: Collection[str]) -> list[int]:
        """Give the teams that still have a seat when `roles` are left out."""
        return [team for team in range(self.team_count) if not roles or set(self.roles_of(team)) - set(roles)]

    def sides(self, teams: Sequence[int]) -> dict[tuple[str, ...], list[int]]:
        """Group `teams` into sides. A side's teams have the same roles, so the same networks play them."""
        sides = collections.defaultdict(list)
        for team in teams:
            sides[self.roles_of(team)].append(team)
        return dict(sides)


def _groups_of(senses: Sequence[str]) -> dict[str, list[int]]:
    """Group senses by name, into at most 16 groups.

    The first way that fits is used: each sense alone, senses with a common stem such as ray_0 to ray_8, or equally long
    runs of neighbours.
    """
    for stem in (str, lambda name: _LAST_NUMBER.sub("", name) or name, lambda name: _NUMBERS.sub("", name) or name):
        groups = collections.defaultdict(list)
        for index, name in enumerate(senses):
            groups[stem(name)].append(index)
        if min(2, len(senses)) <= len(groups) <= _MOST_GROUPS:
            return dict(groups)
    size = -(-len(senses) // _MOST_GROUPS)
    runs = [list(range(start, min(start + size, len(senses)))) for start in range(0, len(senses), size)]
    return {" to ".join(dict.fromkeys([senses[run[0]], senses[run[-1]]])): run for run in runs}
