"""The people of a match, who share one keyboard and one mouse."""

from collections.abc import Sequence

from evoarena.errors import InputError
from evoarena.games.spec import Spec
from evoarena.kernels.lanes import Floats
from evoarena.viewer.game.episode import Moment
from evoarena.viewer.game.keys import default_keys, separate_keys
from evoarena.viewer.game.person import Person


class People:
    """While the game `waits`, people take turns with the same keys and the mouse. Otherwise each has their own keys.

    `due` has the seats that may move now. A command without a seat is for the person whose turn it is.
    """

    def __init__(self, spec: Spec, *, waits: bool) -> None:
        self._spec = spec
        self.waits = waits
        self.persons: dict[int, Person] = {}
        self.due: list[int] = []
        self._rests: dict[int, int | None] = {}
        self._keys: dict[int, list[list[list[str]]]] = {}

    def sit(self, seats: Sequence[int]) -> None:
        self.persons = {seat: Person(self._spec, self._spec.output_scaling) for seat in seats}
        self._keys = dict(zip(seats, separate_keys(default_keys(self._spec.actions), len(seats)), strict=True))
        self.due = []
        for action, option in self._rests.items():
            self.rest_on(action, option)

    @property
    def have_own_keys(self) -> bool:
        return len(self.persons) > 1 and not self.waits

    def keys_of(self, seat: int) -> list[list[list[str]]] | None:
        """A person's own keys, by action and option; None if the person uses the game's default keys."""
        return self._keys[seat] if self.have_own_keys else None

    def _undecided(self) -> list[int]:
        return [seat for seat in self.due if not self.persons[seat].has_moved(waits=self.waits)]

    @property
    def current(self) -> int | None:
        """The seat whose turn it is, or else the first person's."""
        return next(iter([*(self._undecided() if self.waits else ()), *self.due, *self.persons]), None)

    def are_awaited(self, moment: Moment) -> bool:
        """Whether the game must wait for a person.

        Even without `waits`, it waits for someone to make the first move.
        """
        undecided = self._undecided()
        return bool(undecided) and (self.waits or (not moment.steps and undecided == self.due))

    def forget(self, *, keeps_held: bool = False) -> None:
        for person in self.persons.values():
            person.forget(keeps_held=keeps_held)

    def press(self, seat: int | None, action: int, value: float, moment: Moment) -> None:
        seat = self.current if seat is None else seat
        if seat is None or seat not in self.persons:
            return
        person = self.persons[seat]
        if seat in self.due:
            person.press(action, value, moment.allowed[seat], waits=self.waits)
        elif moment.is_over:
            person.hold(action, value, waits=self.waits)
        if self.waits and len(self.persons) > 1:  # a key that stays down must not make the next move too
            person.release(action)

    def release(self, seat: int | None, action: int) -> None:
        for own, person in self.persons.items():
            if seat in (None, own):
                person.release(action)

    def rest_on(self, action: int, option: int | None) -> None:
        """Set the option that a choice takes with no key down, for everyone, including people who sit down later."""
        for person in [Person(self._spec, None), *self.persons.values()]:  # the spare Person validates the option
            person.rest_on(action, option)
        self._rests[action] = option

    def go(self) -> None:
        if (seat := self.current) is not None and seat in self.due:
            self.persons[seat].go(waits=self.waits)

    def mouse_seat(self, moment: Moment) -> int:
        """The seat that a click is for. Raises InputError if there is none."""
        if (seat := self.current) is None:
            raise InputError("You have no seat. Enter gives you one.")
        if moment.is_over:
            raise InputError("The episode is over. Space or Enter starts the next.")
        if seat not in self.due:
            raise InputError("It is not your turn.")
        return seat

    def decide(self, moment: Moment) -> dict[int, Floats]:
        """The actions of the people whose seats act now.

        Other people's key presses are kept for their next decision.
        """
        acting = [seat for seat in self.persons if moment.acting[seat]]
        return {seat: self.persons[seat].decide(moment.allowed[seat]) for seat in acting}
