"""A batch of episodes of a game of machine code."""

from abc import abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evoarena.errors import InputError
from evoarena.evaluators import breadcrumbs
from evoarena.games.batch import Batch, Flags, Indices, Picture, SearchRules, State
from evoarena.games.canvas import Canvas
from evoarena.games.machine.batch_entries import HEADER, batch_entry
from evoarena.games.machine.calls import call_marked
from evoarena.games.machine.entries import ACT, ACTING, FIRST_SCRIPT, KINDS, LEGAL, REDEAL, RESET, SENSE, WINNER
from evoarena.games.spec import Spec
from evoarena.kernels.dice import Dice
from evoarena.kernels.lanes import Floats
from evoarena.kernels.records import aligned_zeros


class MachineRules(SearchRules):
    """A game's functions in this process, whichever language they came from."""

    stale_state: State | None = None
    """A first state with junk in the fields that have no default.

    A check uses it to find fields that `reset` forgets.
    """

    @abstractmethod
    def draw(self, state: State, canvas: Canvas) -> bool:
        """Draw a state. Gives False if the game does not draw."""

    @abstractmethod
    def click(self, state: State, x: float, y: float) -> Any:
        """Call the game's `click`, and give its result unchecked."""

    def states_of(self, batch: Batch) -> State:
        assert isinstance(batch, MachineBatch)
        return batch.states

    def marker(self) -> NDArray[np.int64]:
        return breadcrumbs.marker(function_names(self.spec))

    def failure(self, marker: NDArray[np.int64], steps: int, error: Exception) -> Exception:
        function = marker[breadcrumbs.FUNCTION]
        spec = self.spec
        marker[breadcrumbs.FUNCTION] = 0
        if not function:
            return error
        sizes = f" (the game has {len(spec.senses)} senses, {len(spec.actions)} actions and {spec.options} options)"
        return InputError(
            f"{function_names(spec)[function - 1]} fails at step {steps + 1} of an episode: "
            f"{str(error) or type(error).__name__}{sizes if isinstance(error, IndexError) else ''}"
        )


def function_names(spec: Spec) -> list[str]:
    """Give the names that messages use for a game's entries, followed by "draw" and "click"."""
    return [*KINDS, *(f"the scripted player '{name}'" for name in spec.scripted), "draw", "click"]


class MachineBatch(Batch):
    def __init__(self, rules: MachineRules, count: int) -> None:
        super().__init__(rules.spec, count, len(rules.first_state))
        self.rules = rules
        self._entries = rules.addresses(batch_entry)
        self._first_state = rules.first_state
        self.states = aligned_zeros((count, len(rules.first_state)), np.uint8)
        self.dice = np.zeros(count, np.uint64)
        self._unwritten = np.zeros(len(rules.spec.senses), np.float32)
        self._chosen = np.zeros(count, np.int64)
        self._header = np.zeros(1, HEADER)
        self._detach()

    def _detach(self) -> None:
        self._marker = self.rules.marker()
        self._address = self._header.ctypes.data
        self._header["max_steps"] = self.max_steps
        for name in (
            "steps",
            "is_over",
            "is_cut",
            "winners",
            "rewards",
            "returns",
            "acting",
            "actions",
            "states",
            "dice",
        ):
            self._point(**{name: getattr(self, name)})
        self._point(unwritten=self._unwritten)
        self._point(senses=self._senses, legal=self._legal, first_state=self._first_state, chosen=self._chosen)

    def _point(self, **tables: NDArray[Any]) -> None:
        for name, table in tables.items():
            assert table.flags.c_contiguous
            self._header[name] = table.ctypes.data

    def enter(self, entry: int, count: int) -> None:
        """Call one of the game's entries for the first `count` episodes."""
        if address := self._entries[entry]:
            try:
                call_marked(self._marker, entry, address, self._address, count)
            except Exception as error:
                raise self.rules.failure(self._marker, self.steps[self._header["current"][0]], error) from None

    def _reset(self, episodes: Indices) -> None:
        self._header["max_steps"] = self.max_steps
        self._chosen[: len(episodes)] = episodes
        self.dice[episodes] = self.seeds[episodes]
        self.enter(RESET, len(episodes))
        self.enter(ACTING, self.count)

    def _sense(self) -> None:
        self.enter(SENSE, self.count)

    def _find_legal(self) -> None:
        self.enter(LEGAL, self.count)

    def _act(self) -> None:
        self.enter(ACT, self.count)
        if self.spec.has_acting:
            self.enter(ACTING, self.count)
        if self.spec.has_winner:
            self.enter(WINNER, self.count)

    def script(self, name: str, seats: Flags, dice: Dice, actions: Floats) -> None:
        self._point(asked_seats=seats, asked_dice=dice, asked_actions=actions)
        self.enter(FIRST_SCRIPT + self.spec.scripted.index(name), self.count)

    def redeal(self, seats: Flags, dice: Dice) -> None:
        self._point(asked_seats=seats, asked_dice=dice)
        self._has_sensed = self._knows_legal = False
        self.enter(REDEAL, self.count)

    def search_rules(self) -> MachineRules:
        return self.rules

    def draw(self, episode: int) -> Picture:
        canvas = Canvas()
        return canvas if self._in_python("draw", episode, canvas) else None

    def click(self, episode: int, x: float, y: float) -> int:
        return self._clicked(self._in_python("click", episode, x, y)) if self.spec.has_click else -1

    def _in_python(self, function: str, episode: int, *arguments: Any) -> Any:
        """Call `draw` or `click` with a copy of the episode's state."""
        state = aligned_zeros(self._first_state.shape, np.uint8)
        state[:] = self.states[episode]
        self._marker[breadcrumbs.FUNCTION] = function_names(self.spec).index(function) + 1
        self._marker[breadcrumbs.CALLS] += 1
        try:
            result = getattr(self.rules, function)(state, *arguments)
        except Exception as error:
            raise self.rules.failure(self._marker, self.steps[episode], error) from None
        self._marker[breadcrumbs.FUNCTION] = 0
        return result

    def expose_faults(self, *, has_stale_state: bool) -> None:
        self._unwritten[self.spec.plain_senses] = np.nan
        if has_stale_state and self.rules.stale_state is not None:
            self._first_state = self.rules.stale_state
            self._point(first_state=self._first_state)
