"""`Env`: a batch of episodes of any game, which can be stepped and copied."""

import operator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evoarena.brains.controls import Control
from evoarena.errors import InputError, Notify, log
from evoarena.evaluators.choosing import open_evaluator
from evoarena.games.batch import Flags, Indices, Picture
from evoarena.games.game import Game
from evoarena.games.loading import GameSource, load_game
from evoarena.games.moves import NOT_FINITE, keep_within_rules
from evoarena.games.rounds import Numbers, episode_seeds
from evoarena.games.spec import DRAW
from evoarena.kernels.lanes import Floats

MAX_COUNT = 1_000_000
_OVERRULED = (
    "An action was beyond its range, or an option that is not allowed. Such an action becomes the nearest value, or "
    "the first allowed option."
)


class Env:
    """A batch of `count` episodes of a game, which is named as for `train`. The episodes have begun already.

    Arrays are indexed by [episode, player, ...], and each is a copy. All episodes follow from `seed`, until `reset` is
    given another. No workers are used to step the game. Raises InputError for bad input, and if the game itself fails.
    """

    def __init__(self, game: GameSource, count: int = 1, seed: int = 0, *, notify: Notify = log) -> None:
        if not isinstance(count, int | np.integer) or not 1 <= count <= MAX_COUNT:
            raise InputError(f"count must be a whole number from 1 to {MAX_COUNT:,}, not {count!r}")
        self._game = game if isinstance(game, Game) else load_game(game, notify)
        if not hasattr(self._game, "spec"):
            with open_evaluator(1, None, in_processes=self._game.needs_processes) as evaluator:
                self._game.load(evaluator, notify)
        self._batch = self._game.batch(int(count))
        self._notify = notify
        self._has_overruled = False
        self._seed = seed
        self._resets = 0
        self.reset()
        self._resets = 0  # so that a first `reset()` begins the same episodes

    def __repr__(self) -> str:
        return f"Env({self._game.spec.name!r}, count={self.count})"

    @property
    def count(self) -> int:
        """The number of episodes."""
        return self._batch.count

    @property
    def players(self) -> int:
        """The number of seats."""
        return self._game.spec.players

    @property
    def teams(self) -> tuple[int, ...]:
        """The team of each seat."""
        return self._game.spec.teams

    @property
    def roles(self) -> tuple[str, ...]:
        """The role of each seat; empty in a game without roles."""
        return self._game.spec.roles

    @property
    def sense_names(self) -> tuple[str, ...]:
        """The name of each sense."""
        return self._game.spec.senses

    @property
    def controls(self) -> tuple[Control, ...]:
        """The game's actions, each a name or a `Choice`."""
        return self._game.spec.actions

    def reset(self, episodes: ArrayLike | None = None, *, seed: int | None = None) -> None:
        """Begin fresh episodes: all of them, or only `episodes`, which has numbers or a flag for each episode.

        With `seed`, these and all later episodes follow from that seed.
        """
        seed, resets = (self._seed, self._resets) if seed is None else (seed, 0)
        chosen = self._picked(slice(None) if episodes is None else np.asarray(episodes))
        self._batch.reset(chosen, episode_seeds(seed, "env", len(chosen), resets))
        self._seed = seed
        self._resets = resets + 1
        self._raise_any_fault()

    def _picked(self, episodes: Any) -> Indices:
        try:
            return np.unique(np.arange(self.count)[episodes if np.size(episodes) else []])
        except IndexError as error:
            raise InputError(f"expected numbers of episodes below {self.count}, or a flag for each: {error}") from None

    def senses(self) -> Floats:
        """Give each seat's senses. A seat that does not act has 0."""
        return self._batch.senses().copy()

    def legal(self) -> Flags:
        """Give a flag for each option of each choice, in order. All are true for a seat that does not act."""
        return self._batch.legal().copy()

    def acting(self) -> Flags:
        """Give whether each seat decides now. No seat does in an episode that is over."""
        return self._batch.acting.copy()

    def step(self, actions: ArrayLike) -> tuple[Numbers, Flags]:
        """Carry out `actions[episode, player, k]`, and give each seat's reward and whether each episode is over.

        A choice is its option's index. Actions of seats that do not act are ignored. An episode that is over stays so,
        with rewards of 0. A value is cut off at its range, and a forbidden option becomes the first allowed one.
        """
        batch = self._batch
        try:
            asked = np.ascontiguousarray(actions, np.float32)
        except (TypeError, ValueError) as error:
            raise InputError(f"expected actions as an array of numbers: {error}") from None
        if asked.shape != batch.actions.shape:
            raise InputError(
                f"expected actions of shape {batch.actions.shape}, by episode and player, not {asked.shape}"
            )
        if found := keep_within_rules(batch.controls, batch.legal(), batch.acting, asked, batch.actions):
            if found & NOT_FINITE:
                raise InputError("an action of an acting seat is not finite")
            if not self._has_overruled:
                self._has_overruled = True
                self._notify(_OVERRULED)
        batch.step()
        if batch.faults:
            self._raise_any_fault()
        return batch.rewards.copy(), batch.is_over.copy()

    def _raise_any_fault(self) -> None:
        if faults := self._batch.faults:
            episode, cause = min(faults.items())
            faults.clear()
            raise InputError(f"episode {episode} failed, and is over: {cause}")

    def is_over(self) -> Flags:
        """Whether each episode has ended, by itself or at the game's `max_steps`."""
        return self._batch.is_over.copy()

    def is_cut(self) -> Flags:
        """Whether each episode was ended by a step limit."""
        return self._batch.is_cut.copy()

    def returns(self) -> Numbers:
        """The sum of each seat's rewards so far."""
        return self._batch.returns.copy()

    def winner(self) -> NDArray[np.int64]:
        """Give the team that has won each episode.

        It is −1 for a draw, for an unfinished episode, and in a game that nobody wins.
        """
        batch = self._batch
        spec = self._game.spec
        if spec.has_winner:
            return batch.winners.copy()
        if not spec.is_contest:
            return np.full(self.count, DRAW)
        has_won = (batch.outcomes(np.arange(self.count)) > 0) & batch.is_over[:, None]
        return np.where(has_won.any(axis=1), has_won.argmax(axis=1), DRAW)

    def draw(self, episode: int = 0) -> Picture:
        """Give the game's drawing of an episode as a `Canvas`, or None if the game does not draw."""
        return self._batch.draw(int(self._picked(operator.index(episode))[0]))

    def copy(self) -> "Env":
        """Make an independent Env that goes on exactly as this one would, with the same dice."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _batch=self._batch.copy())
        return twin

    __copy__ = copy

    def __deepcopy__(self, _: object) -> "Env":
        return self.copy()
