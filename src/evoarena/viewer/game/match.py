"""Episode after episode of one game, with a player in each seat."""

import collections
import contextlib
import copy
from collections.abc import Iterator, Sequence

import numpy as np

from evoarena.brains.agent import Agent
from evoarena.errors import InputError, Notify, naming
from evoarena.games.game import Game
from evoarena.games.rounds import episode_seeds
from evoarena.games.spec import RANDOM
from evoarena.kernels.lanes import Floats
from evoarena.viewer.game.champion import Champion
from evoarena.viewer.game.hosting import Host, Moment, Move
from evoarena.viewer.game.person import Person
from evoarena.viewer.stream import Json

CHAMPION, YOU, SCRIPT = "champion", "you", "script:"
IDLE_SECONDS = 1 / 60

_RESULT_SECONDS = 1.5
_KEPT_MOMENTS, _KEPT_ACTIONS, _SEEDS = 150, 60_000, 4096
_SLOW_DECISIONS = 2  # a second; a game as slow as this waits for a person unless told otherwise


class Match:
    """Once it is made, a game's error does not raise: it is kept as `failure` until the next episode begins."""

    def __init__(self, game: Game, agent: Agent | None, seed: int, notify: Notify) -> None:
        self._game, self._host = game, Host(game, notify, agent)
        self.spec, self._seeds = game.spec, collections.deque(episode_seeds(seed, "play", _SEEDS).tolist())
        try:
            self.moments = collections.deque([self._host.begin(self._seeds[0])], maxlen=_KEPT_MOMENTS)
            has_turns = not all(map(self._host.has_say, range(self.spec.players)))
        except InputError:
            self.close()
            raise
        self.agent = self._newest = agent
        self.waits = has_turns or self.spec.decisions_per_second <= _SLOW_DECISIONS
        self.person = Person(self.spec, self.spec.output_scaling)
        self.seats: list[str] = []
        self.blind: list[str] = []
        self.champions: dict[int, Champion] = {}
        self.failure: str | None = None
        self.drawing_failure: str | None = None
        self.finished: list[list[float]] = []  # the returns of each episode with these players
        self._has_say, self._shown_seconds = True, 0.0
        self._actions: list[Floats] = []  # of each step of this episode

    @property
    def moment(self) -> Moment:
        return self.moments[-1]

    @property
    def players(self) -> list[str]:
        """All who can take a seat, the best first."""
        return [*([CHAMPION] if self.agent else []), *(SCRIPT + name for name in self.spec.scripted), RANDOM, YOU]

    def objection(self, seats: Sequence[str]) -> str | None:
        if len(seats) != self.spec.players:
            return f"{self.spec.name} has {self.spec.players} seats, not {len(seats)}"
        if unknown := [player for player in seats if player not in self.players]:
            return f"{self.spec.name} has no player '{unknown[0].removeprefix(SCRIPT)[:80]}'"
        return "you can take only one seat" if seats.count(YOU) > 1 else None

    def seat(self, seats: Sequence[str]) -> None:
        if objection := self.objection(seats):
            raise InputError(objection)
        self.seats, self.finished = list(seats), []
        self.begin()

    @contextlib.contextmanager
    def _keeping_failure(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.failure = str(error)

    def begin(self) -> None:
        has_failed, self.failure, self.drawing_failure = self.failure, None, None
        self.agent, self.champions, self._shown_seconds, self._actions = self._newest, {}, 0.0, []
        self.person.forget(keeps_held=YOU in self.seats)
        with self._keeping_failure():
            if has_failed:  # its worker may have ended
                self._host.close()
                self._host = Host(self._game, lambda _: None)
            self._seeds.rotate(-1)
            self.moments = collections.deque([self._host.begin(self._seeds[-1])], maxlen=_KEPT_MOMENTS)
            self._seat_champions()
            self._find_turn()

    def _seat_champions(self) -> None:
        if agent := self.agent:
            self.champions = {n: Champion(agent, self.spec) for n, who in enumerate(self.seats) if who == CHAMPION}
            self._consider()

    def _consider(self) -> None:
        for seat, champion in self.champions.items():
            champion.consider(self.moment.senses[seat], self.moment.allowed[seat], self.blind)

    def _find_turn(self) -> None:
        is_open = self.waits and YOU in self.seats and not (self.moment.is_over or self.failure)
        self._has_say = not is_open or self._host.has_say(self.seats.index(YOU))

    def take_up(self, agent: Agent) -> None:
        """A newer champion. One that has a memory to fill, or a person to play, waits for the next episode."""
        with naming("the newest champion does not fit"):
            self._game.check_fits(agent)
        self._newest = agent
        if not self.agent or not (agent.network.program.memory or YOU in self.seats):
            self.agent = agent
            self._seat_champions()

    def knock_out(self, groups: Sequence[str]) -> None:
        """In every seat that the champion has."""
        if unknown := [group for group in groups if group not in self.spec.groups]:
            raise InputError(f"{self.spec.name} has no senses called '{unknown[0][:80]}'")
        self.blind = list(groups)
        self._consider()

    def set_waiting(self, waits: bool) -> None:
        self.waits = waits
        self.person.forget()
        with self._keeping_failure():
            self._find_turn()

    @property
    def takes_keys(self) -> bool:
        return YOU in self.seats and self._has_say and not (self.moment.is_over or self.failure)

    @property
    def is_waiting(self) -> bool:
        """For the person's move. Even a game that does not wait lets them make the first."""
        is_due = self.takes_keys and (self.waits or not self.moment.steps)
        return is_due and not self.person.has_moved(waits=self.waits)

    def press(self, action: int, value: float) -> None:
        if self.takes_keys:
            self.person.press(action, value, self.moment.allowed[self.seats.index(YOU)], waits=self.waits)
        elif YOU in self.seats and (self.moment.is_over or self.failure):
            self.person.hold(action, value, waits=self.waits)

    def go(self) -> None:
        if self.moment.is_over or self.failure:
            self.begin()
        elif self.takes_keys:
            self.person.go(waits=self.waits)

    def step(self) -> float | None:
        """The seconds that it stands for, or None if nothing has happened."""
        if self.failure or self.is_waiting or (self.moment.is_over and YOU in self.seats):
            return None
        if self.moment.is_over:
            self._shown_seconds += _RESULT_SECONDS / 4
            if self._shown_seconds <= _RESULT_SECONDS:
                return _RESULT_SECONDS / 4
            self.begin()
        else:
            with self._keeping_failure():
                self._advance()
        return IDLE_SECONDS if self.is_waiting else 1 / self.spec.decisions_per_second

    def twin(self) -> "Match":
        """A copy with this episode's champion and a worker of its own, to be `replayed` while this match goes on."""
        twin = copy.copy(self)
        twin._host = Host(self._game, lambda _: None)
        twin._seeds, twin._newest = self._seeds.copy(), self.agent
        twin.person = copy.deepcopy(self.person)
        twin.finished, twin.failure, twin.waits = [], None, False
        return twin

    def replayed(self) -> Iterator[bool]:
        """Play this episode again, and to its end unless a person is in it. Each moment gives whether it is new."""
        taken = self._actions
        if len(taken) < self.moment.steps:
            raise InputError(f"an episode can be recorded only within its first {_KEPT_ACTIONS:,} steps")
        self._seeds.rotate(1)
        self.begin()
        yield False
        with self._keeping_failure():
            for actions in taken:
                self._advance(actions)
                yield False
            while not (self.moment.is_over or self.failure or YOU in self.seats):
                self._advance()
                yield True

    def _advance(self, again: Floats | None = None) -> None:
        moves = [self._move(seat) for seat in range(len(self.seats))]
        if again is not None:  # scripted players decide again, so that their dice stand where they stood
            moves = [move if isinstance(move, str) else taken for move, taken in zip(moves, again, strict=True)]
        self.moments.append(self._host.step(moves))
        if len(self._actions) < _KEPT_ACTIONS:
            self._actions.append(self.moment.actions)
        if self.moment.is_over:
            self.finished.append(self.moment.returns.tolist())
        else:
            self._consider()
        self._find_turn()

    def _move(self, seat: int) -> Move:
        if seat in self.champions:
            return self.champions[seat].act()
        if self.seats[seat] == YOU:
            return self.person.decide(self.moment.allowed[seat])
        return self.seats[seat].removeprefix(SCRIPT)

    def draw(self) -> Json | None:
        """A game whose drawing fails plays on without one."""
        if not (self.failure or self.drawing_failure):
            try:
                return self._host.draw()
            except InputError as error:
                self.drawing_failure = str(error)
        return None

    def close(self) -> None:
        self._host.close()


def winner_of(returns: Sequence[float]) -> int | None:
    """The one seat with the highest return, among several."""
    best = np.flatnonzero(np.equal(returns, max(returns)))
    return int(best[0]) if len(best) == 1 < len(returns) else None
