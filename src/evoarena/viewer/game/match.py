"""Episode after episode of one game, with a player in each seat."""

import collections
import contextlib
import copy
from collections.abc import Iterator, Mapping, Sequence

from evoarena.brains.agent import Agent
from evoarena.brains.variants import blinded
from evoarena.errors import InputError, Notify, naming
from evoarena.games.game import Game
from evoarena.games.rounds import Numbers, episode_seeds
from evoarena.kernels.lanes import Floats
from evoarena.viewer.game import probes
from evoarena.viewer.game.episode import Episode, Moment
from evoarena.viewer.game.hosting import Host
from evoarena.viewer.game.move_log import MoveLog
from evoarena.viewer.game.people import People
from evoarena.viewer.game.seat_mind import SeatMind
from evoarena.viewer.game.seating import CHAMPION, SCRIPT, YOU, seating_error
from evoarena.viewer.game.strength import Strength
from evoarena.viewer.game.thoughts import thoughts
from evoarena.viewer.stream import Json

IDLE_SECONDS = 1 / 60

_RESULT_SECONDS = 1.5
_KEPT_MOMENTS = 150
_KEPT_ACTIONS = 60_000
_SEEDS = 4096
_SLOW_DECISIONS = 2  # decisions a second; a game this slow waits for a person by default


class Match:
    """The constructor raises a game's error. Any later error is kept as `failure` until the next episode begins."""

    def __init__(self, game: Game, agent: Agent | None, seed: int, notify: Notify) -> None:
        self._game = game
        self._host = Host(game, notify, agent)
        self.spec = game.spec
        self._seeds = collections.deque(episode_seeds(seed, "play", _SEEDS).tolist())
        try:
            self._host.begin(self._seeds[0])
            self.moments = collections.deque([self._host.call(Episode.observe)], maxlen=_KEPT_MOMENTS)
        except InputError:
            self.close()
            raise
        has_turns = self._can_probe = False
        with contextlib.suppress(InputError):  # probes play copies, which not every game can make
            has_turns = self._host.call(probes.has_turns)
            self._can_probe = True
        self.colours: list[str | None] = [None] * self.spec.players
        with contextlib.suppress(InputError):  # a fault of the game is reported when play meets it
            self.colours = self._host.call(probes.seat_colours)
        self.agent = self._newest = agent
        self.people = People(self.spec, waits=has_turns or self.spec.decisions_per_second <= _SLOW_DECISIONS)
        self.strength = Strength(agent, lambda champion: self._host.calibrate(champion))
        self.moves = MoveLog(len(self.spec.senses) + self.spec.options)
        self.seats: list[str] = []
        self.blind: list[str] = []
        self.minds: dict[int, SeatMind] = {}
        self.failure: str | None = None
        self.drawing_failure: str | None = None
        self.click_failure: str | None = None
        self.finished: list[tuple[Numbers, int | None]] = []  # each episode's returns and winner, with these players
        self._shown_seconds = 0.0
        self._actions: list[Floats] = []  # all seats' actions, for each step of this episode
        self._persons_steps: list[int] = []  # the steps in which a person moved
        self._thoughts: Json | None = None  # the latest search result in this episode

    @property
    def moment(self) -> Moment:
        return self.moments[-1]

    def seat(self, seats: Sequence[str]) -> None:
        if error := seating_error(self.spec, self.agent, seats):
            raise InputError(error)
        self.seats = list(seats)
        self.finished = []
        self.people.sit([seat for seat, player in enumerate(seats) if player == YOU])
        self.begin()

    @contextlib.contextmanager
    def _keeping_failure(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.failure = str(error)
            self.people.due = []

    def begin(self) -> None:
        has_failed = self.failure
        self.failure = self.drawing_failure = self.click_failure = None
        self.agent = self._newest
        self.minds = {}
        self._shown_seconds = 0.0
        self._actions = []
        self._persons_steps = []
        self._thoughts = None
        self.people.forget(keeps_held=True)
        self.moves.episode += 1
        with self._keeping_failure():
            if has_failed:  # its worker may have ended
                self._host.close()
                self._host = Host(self._game, lambda _: None)
            self._seeds.rotate(-1)
            self._host.begin(self._seeds[-1])
            self.moments = collections.deque([self._host.call(Episode.observe)], maxlen=_KEPT_MOMENTS)
            scripts = {n: who.removeprefix(SCRIPT) for n, who in enumerate(self.seats) if who not in (CHAMPION, YOU)}
            self._host.call(Episode.seat, scripts)
            self._seat_champion()
            self._find_turn()

    def _begin_again(self) -> None:
        self._seeds.rotate(1)
        self.moves.episode -= 1
        self.begin()

    def _seat_champion(self) -> None:
        if agent := self.agent:
            seats = [seat for seat, who in enumerate(self.seats) if who == CHAMPION]
            self._host.call(Episode.seat, dict.fromkeys(seats, self.strength.applied(self._as_searching(agent))))
            self.minds = {seat: SeatMind(agent, self.spec, seat) for seat in seats}
            self._show_senses()

    def _as_searching(self, agent: Agent) -> Agent:
        """The agent, blinded in its weights if it searches, since a search computes the senses of its own positions."""
        dark = [sense for group in self.blind for sense in self.spec.groups[group]]
        return blinded(agent, dark) if agent.think and dark else agent

    def set_strength(self, strength: float, *, adapts: bool) -> None:
        if not self.agent:
            raise InputError("Only a champion has a strength.")
        self.strength.set(self.agent, strength, adapts=adapts)
        with self._keeping_failure():
            self._seat_champion()

    @property
    def can_think(self) -> bool:
        return bool(self.agent and self.agent.network.value)

    def _think(self, seat: int, *, is_hint: bool) -> None:
        assert self.agent is not None
        if not self._thoughts or self._thoughts["steps"] != self.moment.steps:
            self._thoughts = self._host.call(thoughts, self._as_searching(self.agent), seat) | {"isHint": is_hint}

    def thoughts(self, *, of_champion: bool) -> Json | None:
        """The search result to show: a hint for this step, or the champion's thoughts on its next or latest move.

        If a person plays a game with hidden information, the champion's thoughts are withheld: they would show its
        cards.
        """
        of_champion = of_champion and not (self.spec.has_redeal and YOU in self.seats)
        if of_champion and self.agent and self.agent.think and not self.failure:
            with self._keeping_failure():
                for seat in self._acting_minds():
                    self._think(seat, is_hint=False)
        if (latest := self._thoughts) and latest["isHint"]:
            return latest if latest["steps"] == self.moment.steps else None
        return latest if of_champion else None

    def hint(self) -> None:
        if not self.can_think:
            raise InputError("Only an agent of the value learner can give a hint.")
        seat = self.people.mouse_seat(self.moment)
        if not self.moment.acting[seat]:
            raise InputError("It is not your turn.")
        self._think(seat, is_hint=True)

    @property
    def can_take_back(self) -> bool:
        return bool(self.people.waits and self._persons_steps and len(self._actions) == self.moment.steps)

    def take_back(self) -> None:
        """Go back to before a person's latest move, by playing the episode again up to there."""
        if not self.can_take_back:
            raise InputError("There is no move of yours to take back, or the game does not wait for you.")
        *earlier, last = self._persons_steps
        taken = self._actions[:last]
        del self.finished[len(self.finished) - self.moment.is_over :]
        newest, self._newest = self._newest, self.agent
        self.moves.take_back(last)
        self._begin_again()
        self._newest = newest
        with self._keeping_failure():
            for actions in taken:
                self._advance(dict(enumerate(actions)))
        self._persons_steps = earlier

    def _acting_minds(self) -> dict[int, SeatMind]:
        return {seat: mind for seat, mind in self.minds.items() if self.moment.acting[seat]}

    def _show_senses(self) -> None:
        for seat, mind in self._acting_minds().items():
            mind.sense(self.moment.senses[seat], self.moment.allowed[seat])

    def mind_seat(self, watched: int) -> int | None:
        """The seat whose mind is shown: the watched one if the champion has it, and else the champion's first."""
        return watched if watched in self.minds else next(iter(self.minds), None)

    def _find_turn(self) -> None:
        people = self.people
        seats = [] if self.moment.is_over or self.failure else list(people.persons)
        people.due = [seat for seat in seats if not people.waits or self._is_to_move(seat)]

    def _is_to_move(self, seat: int) -> bool:
        if self.spec.has_acting or self.spec.players == 1 or not self._can_probe:
            return bool(self.moment.acting[seat])
        return self._host.call(probes.move_matters, seat)

    def update_champion(self, agent: Agent) -> None:
        """Switch to a newer champion: now, or at the next episode if it has memory or a person is playing."""
        with naming("the newest champion does not fit"):
            self._game.check_fits(agent)
            if self.agent and agent.stand_ins.keys() != self.agent.stand_ins.keys():
                raise InputError("it leaves other roles to scripts")
        self._newest = agent
        if not self.agent or not (agent.network.program.memory or YOU in self.seats or self.failure):
            self.agent = agent
            with self._keeping_failure():
                self._seat_champion()

    def knock_out(self, groups: Sequence[str]) -> None:
        """Switch off these groups of senses, in every seat that the champion has."""
        if unknown := [group for group in groups if group not in self.spec.groups]:
            raise InputError(f"{self.spec.name} has no senses called '{unknown[0][:80]}'")
        self.blind = list(groups)
        if self.agent and self.agent.think and not self.failure:
            self._thoughts = None
            with self._keeping_failure():
                self._seat_champion()

    def set_waiting(self, waits: bool) -> None:
        self.people.waits = waits
        self.people.forget()
        with self._keeping_failure():
            self._find_turn()

    @property
    def is_waiting(self) -> bool:
        """Whether the game is waiting for a person's move."""
        return self.people.are_awaited(self.moment)

    def click(self, x: float, y: float) -> None:
        """Raises InputError, which says why, unless the click chooses an option."""
        if self.failure:
            raise InputError("The game has failed. R starts another episode.")
        seat = self.people.mouse_seat(self.moment)
        if (option := self._host.call(Episode.click, x, y)) < 0:
            raise InputError("There is no move at that point.")
        self.people.persons[seat].click(option, self.moment.allowed[seat], waits=self.people.waits)

    def click_area(self, point: Sequence[float], bounds: Sequence[float]) -> Json | None:
        """The area in which a click chooses the same option as at `point`, while the game waits for a move.

        After an error in the game's `click`, this is None for the rest of the episode.
        """
        seat = self.people.current
        if seat is None or seat not in self.people.due or not self.people.waits or self.click_failure:
            return None
        try:
            option, box = self._host.call(probes.click_area, point, bounds)
        except InputError as error:
            self.click_failure = str(error)
            return None
        return None if option < 0 else {"box": box, "isAllowed": bool(self.moment.allowed[seat][option])}

    def go(self) -> None:
        if self.moment.is_over or self.failure:
            self.begin()
        else:
            self.people.go()

    def step(self) -> float | None:
        """Take a step if one is due. Gives the seconds that the step lasts at 1×, or None if nothing happened."""
        if self.failure or self.is_waiting or (self.moment.is_over and YOU in self.seats):
            return None
        if self.moment.is_over:
            self._shown_seconds += _RESULT_SECONDS / 4
            if self._shown_seconds <= _RESULT_SECONDS:
                return _RESULT_SECONDS / 4
            self.begin()
        else:
            with self._keeping_failure():
                if given := self.people.decide(before := self.moment):
                    self._persons_steps.append(before.steps)
                self._advance(given)
                self.moves.note(given, before, self.moment)
                if self.moment.is_over and YOU in self.seats and self.spec.is_contest:
                    winner = self.moment.winner
                    own = self.spec.teams[self.seats.index(YOU)]
                    self.strength.note(0.5 if winner is None else float(winner == own))
        return IDLE_SECONDS if self.is_waiting else 1 / self.spec.decisions_per_second

    def twin(self) -> "Match":
        """A copy with this episode's champion and a worker of its own, to be `replayed` while this match goes on."""
        twin = copy.copy(self)
        twin._host = Host(self._game, lambda _: None)
        twin._seeds = self._seeds.copy()
        twin._newest = self.agent
        twin.people = People(self.spec, waits=False)
        twin.finished = []
        twin.failure = None
        twin.moves = copy.copy(self.moves)
        return twin

    def replayed(self) -> Iterator[bool]:
        """Play this episode again, and then on to its end unless a person plays in it.

        Yields at each moment: False while it repeats the past, and True after that.
        """
        taken = self._actions
        if len(taken) < self.moment.steps:
            raise InputError(f"an episode can be recorded only within its first {_KEPT_ACTIONS:,} steps")
        self._begin_again()
        yield False
        with self._keeping_failure():
            for actions in taken:
                self._advance(dict(enumerate(actions)))
                yield False
            while not (self.moment.is_over or self.failure or YOU in self.seats):
                self._advance({})
                yield True

    def _advance(self, given: Mapping[int, Floats]) -> None:
        for mind in self._acting_minds().values():
            mind.remember(self.blind)
        self.moments.append(self._host.call(Episode.step, given, self.blind))
        if len(self._actions) < _KEPT_ACTIONS:
            self._actions.append(self.moment.actions)
        if self.moment.is_over:
            self.finished.append((self.moment.returns, self.moment.winner))
        self._show_senses()
        self._find_turn()

    def draw(self) -> Json | None:
        """The game's drawing, if it has one. If drawing fails, the episode goes on without pictures."""
        if not (self.failure or self.drawing_failure):
            try:
                return self._host.call(Episode.draw)
            except InputError as error:
                self.drawing_failure = str(error)
        return None

    def close(self) -> None:
        self._host.close()
