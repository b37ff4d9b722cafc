"""The episodes of an Env as a back end keeps them: tables by episode and seat, which are stepped in place."""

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
"""Shapes, or pixels as (height, width, 3), or nothing if the game does not draw."""

_resets = itertools.count(1)


class SearchRules(ABC):
    """A game's functions as machine code that a search can call on states of bytes."""

    spec: Spec

    first_state: State
    """What `reset` is given."""

    @abstractmethod
    def addresses(self, family: Any) -> list[int]:
        """Those of the entries of a family of machine/entries.py; 0 for a function that the game lacks."""

    @abstractmethod
    def states_of(self, batch: "Batch") -> State:
        """A row for each episode."""

    @abstractmethod
    def marker(self) -> NDArray[np.int64]:
        """Where machine code notes which function it is in; see evaluators/breadcrumbs.py."""

    @abstractmethod
    def failure(self, marker: NDArray[np.int64], steps: int, error: Exception) -> Exception:
        """The error to raise for one that came from the function that the marker names."""


class Batch(ABC):
    """Learners and matches step a batch directly. `Env` is the same thing for users, with checks and copies.

    Players write `actions[episode, seat, k]` for the seats that are `acting`, within the rules. `step` then fills
    `rewards` and the other tables. An episode that `is_over` stays so until it is reset, and none of its seats act.
    `is_cut` says that a step limit ended it. `winners` holds a team or DRAW, in a game that has `winner`.
    `serials` changes with each reset, which tells players to forget.

    A back end raises InputError, naming the game's function, for a fault that would recur. One that tolerates failed
    episodes ends them with `fail`. It may add sentences to `remarks`, which commands say once.
    """

    dice: Dice
    """The game's own, by episode, in a back end whose games draw from evoarena's dice."""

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
        """The table itself, by [episode, seat, sense]. It has 0 for a seat that does not act."""
        if not self._has_sensed:
            self._sense()
            self._has_sensed = True
        return self._senses

    def legal(self) -> Flags:
        """The table itself, with a flag for each option of each choice. All are true for a seat that does not act."""
        if not self._knows_legal:
            self._find_legal()
            self._knows_legal = True
        return self._legal

    def step(self) -> None:
        """Carry out `actions` in every episode that is not over. Those of a seat that does not act become 0."""
        self._has_sensed = self._knows_legal = False
        self._act()

    def outcomes(self, episodes: Indices) -> Numbers:
        """For some episodes of a contest that are over, by team: 1 for a win, 0 for a draw and −1 for a loss."""
        winners = self.winners[None, episodes] if self.spec.has_winner else None
        played = Played(
            self.spec.teams, 0 * episodes, self.returns[None, episodes], self.steps[None, episodes], winners
        )
        return np.stack([played.seen_by(team).outcomes[0] for team in range(self.spec.team_count)], axis=1)

    def copy(self) -> Self:
        """An independent batch that goes on exactly as this one would."""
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
        """Begin those episodes from `seeds`. All their seats are `acting`, unless this clears some."""

    def _sense(self) -> None:  # noqa: B027
        """Fill `_senses`, unless `_reset` and `_act` do."""

    def _find_legal(self) -> None:  # noqa: B027
        """Fill `_legal`, unless `_reset` and `_act` do."""

    @abstractmethod
    def _act(self) -> None:
        """Bring `rewards`, `returns`, `steps`, `is_over`, `is_cut`, `winners` and `acting` up to date."""

    @abstractmethod
    def _detach(self) -> None:
        """In a new copy: replace whatever it still shares with the original, beyond the tables."""

    def script(self, name: str, seats: Flags, dice: Dice, actions: Floats) -> None:
        """Write what one of the spec's scripted players asks to do in some acting seats. `dice` is by seat, too."""
        raise InputError(f"{self.spec.name} has no player called '{name}'")

    def redeal(self, seats: Flags, dice: Dice) -> None:
        """In a game with `redeal`: for one seat of an episode, draw anew all that the seat cannot see."""
        raise InputError(f"{self.spec.name} has no redeal")

    def search_rules(self) -> SearchRules | str:
        """As for `Game`."""
        return CANNOT_SEARCH

    def draw(self, episode: int) -> Picture:
        return None

    def click(self, episode: int, x: float, y: float) -> int:
        """The option under a point of the drawing, counted through all choices; −1 for none."""
        return -1

    def _clicked(self, option: Any) -> int:
        """From what the game's `click` has returned."""
        if not isinstance(option, numbers.Real) or not -1 <= float(option) < self.spec.options or option % 1:
            raise InputError(
                f"click must return an option from 0 to {self.spec.options - 1}, or −1, and gave {option!r:.40}"
            )
        return int(float(option))

    def expose_faults(self, *, has_stale_state: bool) -> None:  # noqa: B027
        """For a check: leave unwritten senses as NaN, and if asked, let `reset` meet leftovers of another episode."""

    def close(self) -> None:  # noqa: B027
        """Let go of what the episodes hold, without waiting for the batch to be collected. The tables stay."""

    def watched(self) -> AbstractContextManager[object]:
        """Around a worker's stepping without pause. A back end may then take a long silence for a hang."""
        return contextlib.nullcontext()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: Any) -> None:
        self.close()
