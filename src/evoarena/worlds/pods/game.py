"""One game between two bots."""

import contextlib
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from evoarena.errors import InputError, Notify, log, suggestion
from evoarena.worlds.pods.bots import PLANNERS, Bot, warm_up
from evoarena.worlds.pods.effort import Effort
from evoarena.worlds.pods.maps import MapSource
from evoarena.worlds.pods.outside import ForfeitError, LateError, OutsideBot, split_command
from evoarena.worlds.pods.planning import Path
from evoarena.worlds.pods.protocol import Move, as_lines, opening
from evoarena.worlds.pods.race import Race
from evoarena.worlds.pods.replays import FORFEIT, Trace, new_trace
from evoarena.worlds.pods.rules import FIRST_TURN_MS, TURN_MS

GRACE_MS = 20  # for pipes, and for a machine that is busier than the contest's
_POTTERING = 40  # thrust


@dataclass(frozen=True)
class Terms:
    effort: Effort
    limit_ms: float = TURN_MS
    first_limit_ms: float = FIRST_TURN_MS

    def __post_init__(self) -> None:
        for limit in (self.limit_ms, self.first_limit_ms):
            if not 0 < limit <= 3_600_000:
                raise InputError(f"a time limit must be above 0 ms and at most an hour, not {limit}")

    def seconds_allowed(self, turn: int) -> float:
        return (max(self.limit_ms, 0 if turn else self.first_limit_ms) + GRACE_MS) / 1000


@dataclass
class Game:
    """By team: how long its first answer and its slowest later one took, and whether it lost by being late."""

    trace: Trace
    first_ms: list[float] = field(default_factory=lambda: [0.0, 0.0])
    slowest_ms: list[float] = field(default_factory=lambda: [0.0, 0.0])
    late: list[bool] = field(default_factory=lambda: [False, False])


def prepare(bots: Sequence[str]) -> None:
    """Check each name or command, and compile what the game will need, also for a command that is `pods bot`."""
    for bot in bots:
        words = [bot] if bot in PLANNERS else split_command(bot)
        if words is None:
            raise InputError(
                f"'{bot}' is neither a built-in bot nor a command that can be run; {suggestion(bot, PLANNERS)}"
            )
        for name in {"heuristic", *words} & PLANNERS.keys():
            warm_up(name)


class _Seat:
    def __init__(self, bot: str, race: Race, team: int, terms: Terms, seed: int, cleanup: contextlib.ExitStack) -> None:
        self._bot, self._race, self._team, self._terms, self._cleanup = bot, race, team, terms, cleanup
        self._built_in = Bot(bot, race, terms.effort, seed=seed) if bot in PLANNERS else None
        self._outside: OutsideBot | None = None

    def answer(self) -> list[str]:
        race, allowed = self._race, self._terms.seconds_allowed(self._race.turn)
        if self._built_in:
            asked_at = time.perf_counter()
            moves = self._built_in.answer(race.observe(self._team))
            if self._terms.effort.simulations is None and time.perf_counter() - asked_at > allowed:
                raise LateError(f"did not answer within {1000 * allowed:.0f} ms")
            return moves
        text = as_lines(race.observe(self._team))
        if not self._outside:
            self._outside, text = (
                OutsideBot(split_command(self._bot) or []),
                opening(race.checkpoints, race.laps) + text,
            )
            self._cleanup.callback(self._outside.close)
        try:
            return [str(Move.parse(line)) for line in self._outside.ask(text, allowed)]
        except InputError as error:
            raise ForfeitError(f"made an illegal move: {error}") from None

    def plans(self) -> list[Path]:
        return self._built_in.plans() if self._built_in else [[], []]


def play_game(bots: Sequence[str], race: Race, terms: Terms, seed: int, stop: threading.Event) -> Game | None:
    """None if `stop` was set first."""
    if stop.is_set():
        return None
    game = Game(trace := new_trace(race, list(bots)))
    with contextlib.ExitStack() as cleanup:
        seats = [_Seat(bot, race, team, terms, seed + team, cleanup) for team, bot in enumerate(bots)]
        while not race.end:
            moves = []
            for team, seat in enumerate(seats):
                if stop.is_set():
                    return None
                asked_at, times = time.perf_counter(), game.slowest_ms if race.turn else game.first_ms
                try:
                    moves += seat.answer()
                except ForfeitError as fault:
                    trace |= {
                        "winner": 1 - team,
                        "end": FORFEIT,
                        "reason": f"On turn {race.turn + 1}, {bots[team]} {fault}",
                    }
                    game.late[team] = isinstance(fault, LateError)
                    return game
                finally:
                    times[team] = max(times[team], 1000 * (time.perf_counter() - asked_at))
            race.step(moves)
            trace["turns"].append({"moves": moves, "pods": race.pods, "plans": [*seats[0].plans(), *seats[1].plans()]})
    trace |= {"winner": race.winner, "end": race.end}
    return game


def time_attack(
    bot: str, checkpoints: MapSource, *, effort: Effort | None = None, seed: int = 0, notify: Notify = log
) -> int | None:
    """The turns in which a bot's first pod home finishes three laps without collisions, or None if it does not.

    `notify` is told if that is because it crashed, was late or moved illegally.
    """
    prepare([bot])
    effort, race = effort or Effort(), Race(checkpoints, collisions=False)
    with contextlib.ExitStack() as cleanup:
        seat = _Seat(bot, race, 0, Terms(effort, limit_ms=max(FIRST_TURN_MS, effort.think_ms)), seed, cleanup)
        try:
            while not race.end:
                # The other team potters after its checkpoints, only so that its clock does not end the race.
                others = (str(Move.to_goal(pod, race.checkpoints, _POTTERING)) for pod in race.observe(1)[:2])
                race.step([*seat.answer(), *others])
        except ForfeitError as fault:
            notify(f"On turn {race.turn + 1}, {bot} {fault}.")
    return race.turn if (race.winner, race.end) == (0, "finish") else None
