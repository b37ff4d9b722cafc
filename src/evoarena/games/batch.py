"""`Batch`: many episodes of one game, kept in tables by episode and seat, and stepped in place."""

import contextlib
import copy
import itertools
import numbers
from abc import ABC, abstractmethod
from contextlib import AbstractContextManager
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from evoarena.errors import InputError
from evoarena.files import MEGABYTE
from evoarena.games.canvas import Canvas
from evoarena.games.moves import controls_of
from evoarena.games.rounds import Numbers, Played
from evoarena.games.spec import DRAW, Spec
from evoarena.kernels.dice import Dice
from evoarena.kernels.lanes import Floats
from evoarena.kernels.records import aligned_zeros

SIZE_LIMIT = 4096 * MEGABYTE
CANNOT_SEARCH = "its states cannot be copied quickly"

Flags = NDArray[np.bool_]
Indices = NDArray[np.int64]
State = NDArray[np.uint8]
Picture = Canvas | NDArray[np.uint8] | None
"""A game's drawing: shapes, pixels as (height, width, 3), or None if the game does not draw."""

_resets = itertools.count(1)


class SearchRules(ABC):
    """A game's functions as machine code, which a search calls on states that are arrays of bytes."""

    spec: Spec

    first_state: State
    """The state that `reset` is given."""

    @abstractmethod
    def addresses(self, family: Any) -> list[int]:
        """Give the addresses of a family's entries (see machine/entries.py), with 0 for a missing function."""

    @abstractmethod
    def states_of(self, batch: "Batch") -> State:
        """Give the states of a batch, with a row for each episode."""

    @abstractmethod
    def marker(self) -> NDArray[np.int64]:
        """Give the array in which machine code notes the function that it is in; see evaluators/breadcrumbs.py."""

    @abstractmethod
    def failure(self, marker: NDArray[np.int64], steps: int, error: Exception) -> Exception:
        """Turn an error from machine code into the error to raise, which names the function in `marker`."""


class Batch(ABC):
    """Episodes that are stepped together. Learners and matches use a batch directly, and `Env` wraps one for users.

    Players write legal `actions[episode, seat, k]` for the seats that are `acting`. `step` then fills `rewards` and the
    other tables. An episode that `is_over` stays so until it is reset, and none of its seats act. `is_cut` says that a
    step limit ended the episode. In a game that has `winner`, `winners` holds a team or DRAW. An episode's number in
    `serials` changes with each reset, which tells players to clear their memory.

    For a fault that would recur, a back end raises InputError with the name of the game's function. A back end that
    tolerates failed episodes ends them with `fail`. It may also add notices to `remarks`, which commands show once.
    """

    dice: Dice
    """The game's random state for each episode. Only back ends whose games draw from evoarena's dice have it."""

    def __init__(self, spec: Spec, count: int, state_size: int = 0) -> None:
        size = count * (state_size + spec.players * (4 * len(spec.senses) + spec.options + 64))
        if size > SIZE_LIMIT:
            raise InputError(
                f"{count:,} episodes of {spec.name} need over {SIZE_LIMIT // MEGABYTE:,} MB; ask for fewer"
            )
        seats = count, spec.players
        self.spec = spec
        self.count = count
        self.max_steps = spec.max_steps
        self.controls = controls_of(spec)
        self.seeds = np.zeros(count, np.int64)
        self.serials = np.zeros(count, np.int64)
        self.steps = np.zeros(count, np.int64)
        self.is_over = np.ones(count, bool)
        self.is_cut = np.zeros(count, bool)
        self.winners = np.full(count, DRAW, np.int64)
        self.rewards = np.zeros(seats)
        self.returns = np.zeros(seats)
        self.acting = np.zeros(seats, bool)
        self.actions = np.zeros((*seats, len(spec.actions)), np.float32)
        self.faults: dict[int, str] = {}  # by episode
        self.remarks: dict[str, str] = {}  # by topic
        self._senses = aligned_zeros((*seats, len(spec.senses)))
        self._legal = np.ones((*seats, spec.options), bool)
        self._has_sensed = self._knows_legal = False

    def reset(self, episodes: Indices, seeds: Indices) -> None:
        """Begin some episodes anew, each from its seed."""
        self.seeds[episodes] = seeds
        self.serials[episodes] = next(_resets)
        self.steps[episodes] = self.returns[episodes] = self.rewards[episodes] = 0
        self.is_over[episodes] = self.is_cut[episodes] = False
        self.winners[episodes] = DRAW
        self.acting[episodes] = True
        self._has_sensed = self._knows_legal = False
        self._reset(episodes)

    def senses(self) -> Floats:
        """Give the senses by [episode, seat, sense], without copying. A seat that does not act has 0."""
        if not self._has_sensed:
            self._sense()
            self._has_sensed = True
        return self._senses

    def legal(self) -> Flags:
        """Give a flag for each option of each choice, without copying. All are true for a seat that does not act."""
        if not self._knows_legal:
            self._find_legal()
            self._knows_legal = True
        return self._legal

    def step(self) -> None:
        """Carry out `actions` in every episode that is not over. The actions of seats that do not act become 0."""
        self._has_sensed = self._knows_legal = False
        self._act()

    def outcomes(self, episodes: Indices) -> Numbers:
        """Give the outcomes of finished episodes, by [episode, team]: 1 for a win, 0 for a draw and −1 for a loss."""
        winners = self.winners[None, episodes] if self.spec.has_winner else None
        played = Played(
            self.spec.teams, 0 * episodes, self.returns[None, episodes], self.steps[None, episodes], winners
        )
        return np.stack([played.seen_by(team).outcomes[0] for team in range(self.spec.team_count)], axis=1)

    def copy(self) -> Self:
        """Make an independent batch that goes on exactly as this one would."""
        twin = copy.copy(self)
        for name, value in vars(self).items():
            if isinstance(value, np.ndarray):
                table = aligned_zeros(value.shape, value.dtype)
                table[...] = value
                setattr(twin, name, table)
        twin.faults = dict(self.faults)
        twin._detach()
        return twin

    def conclude(self, episode: int, *, is_cut: bool = False) -> None:
        """For a back end in Python: mark an episode as over."""
        self.is_over[episode] = True
        self.is_cut[episode] = is_cut
        self.acting[episode] = False

    def fail(self, episode: int, cause: str) -> None:
        """For a back end in Python: end an episode that went wrong. Its returns are NaN."""
        self.conclude(episode)
        self.returns[episode] = np.nan
        self.faults[episode] = cause

    @abstractmethod
    def _reset(self, episodes: Indices) -> None:
        """Begin `episodes` from their `seeds`. All their seats are `acting` beforehand; clear any that do not act."""

    def _sense(self) -> None:  # noqa: B027
        """Fill `_senses`, unless `_reset` and `_act` do."""

    def _find_legal(self) -> None:  # noqa: B027
        """Fill `_legal`, unless `_reset` and `_act` do."""

    @abstractmethod
    def _act(self) -> None:
        """Bring `rewards`, `returns`, `steps`, `is_over`, `is_cut`, `winners` and `acting` up to date."""

    @abstractmethod
    def _detach(self) -> None:
        """Called on a new copy, whose arrays are copied already. Replace whatever else it shares with the original."""

    def script(self, name: str, seats: Flags, dice: Dice, actions: Floats) -> None:
        """Write the scripted player's moves for `seats` into `actions`. `dice` is by [episode, seat].

        The moves may still break the rules.
        """
        raise InputError(f"{self.spec.name} has no player called '{name}'")

    def redeal(self, seats: Flags, dice: Dice) -> None:
        """In a game with `redeal`: for one seat of an episode, draw anew all that the seat cannot see."""
        raise InputError(f"{self.spec.name} has no redeal")

    def search_rules(self) -> SearchRules | str:
        """See `Game.search_rules`."""
        return CANNOT_SEARCH

    def draw(self, episode: int) -> Picture:
        return None

    def click(self, episode: int, x: float, y: float) -> int:
        """Give the option under a point of the drawing, or −1. Options are numbered through all choices."""
        return -1

    def _clicked(self, option: Any) -> int:
        """Check what the game's `click` has returned, and give it as an int."""
        if not isinstance(option, numbers.Real) or not -1 <= float(option) < self.spec.options or option % 1:
            raise InputError(
                f"click must return an option from 0 to {self.spec.options - 1}, or −1, and gave {option!r:.40}"
            )
        return int(float(option))

    def expose_faults(self, *, has_stale_state: bool) -> None:  # noqa: B027
        """Make a game's mistakes show, for a check.

        Senses that the game does not write become NaN. With `has_stale_state`, fields without a default hold junk
        before `reset`, as if left from another episode.
        """

    def close(self) -> None:  # noqa: B027
        """Release the episodes' resources now, rather than when the batch is collected. The tables stay readable."""

    def watched(self) -> AbstractContextManager[object]:
        """Give a context for stepping the batch without pause. In it, a back end may take a long silence for a hang."""
        return contextlib.nullcontext()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: Any) -> None:
        self.close()
