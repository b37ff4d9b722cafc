"""One game between two bots."""

import contextlib
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from evoarena.errors import InputError, Notify, log, suggestion
from evoarena.worlds.pods.arena.launching import BotCommand, split_command
from evoarena.worlds.pods.arena.outside import ForfeitError, LateError, OutsideBot
from evoarena.worlds.pods.arena.verdicts import Fault
from evoarena.worlds.pods.bots.built_in import PLANNERS, built_in, is_agent, is_built_in, warm_up
from evoarena.worlds.pods.bots.effort import Effort
from evoarena.worlds.pods.bots.planning import Path
from evoarena.worlds.pods.sim.maps import MapSource
from evoarena.worlds.pods.sim.protocol import Move
from evoarena.worlds.pods.sim.race import Race
from evoarena.worlds.pods.sim.replays import FORFEIT, Log, Trace, new_trace
from evoarena.worlds.pods.sim.rule_numbers import FIRST_TURN_MS, TURN_MS
from evoarena.worlds.pods.team.teams import POLICY, load_team

GRACE_MS = 20  # for pipes, and for a machine that is busier than the contest's
_SLOW_THRUST = 40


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
class PlayedGame:
    """`first_ms` and `slowest_ms` time each team's first and slowest later answer. `warnings` name doubtful moves."""

    trace: Trace
    first_ms: list[float] = field(default_factory=lambda: [0.0, 0.0])
    slowest_ms: list[float] = field(default_factory=lambda: [0.0, 0.0])
    fault: Fault | None = None
    warnings: list[str] = field(default_factory=list)


def prepare(bots: Sequence[str]) -> None:
    """Check each bot's name or command, and compile the built-in bots that it needs, even through `pods bot`."""
    for bot in bots:
        command = BotCommand([bot], {}) if is_built_in(bot) else split_command(bot)
        if command is None:
            raise InputError(
                f"'{bot}' is neither a built-in bot, a trained team nor a command that can be run"
                f"{suggestion(bot, PLANNERS)}"
            )
        for name in {"heuristic", *command.words} & PLANNERS.keys():
            warm_up(name)
        if is_agent(bot):
            load_team(bot)
            warm_up(POLICY)


class _Seat:
    def __init__(self, bot: str, race: Race, team: int, terms: Terms, seed: int, cleanup: contextlib.ExitStack) -> None:
        self._bot = bot
        self._race = race
        self._team = team
        self._terms = terms
        self._cleanup = cleanup
        self._built_in = built_in(bot, race, terms.effort, seed) if is_built_in(bot) else None
        self._asked = ""
        self._said = list[str]()
        self.objections: dict[str, None] = {}
        self._outside: OutsideBot | None = None

    def answer(self) -> list[str]:
        race = self._race
        allowed = self._terms.seconds_allowed(self._race.turn)
        if self._built_in:
            asked_at = time.perf_counter()
            moves = self._built_in.answer(race.observe(self._team))
            if self._terms.effort.simulations is None and time.perf_counter() - asked_at > allowed:
                raise LateError(f"did not answer within {1000 * allowed:.0f} ms")
            return moves
        self._asked = race.question(self._team)
        self._said = []
        if not self._outside:
            self._outside = OutsideBot(split_command(self._bot) or BotCommand([self._bot], {}), race.league.pods)
            self._cleanup.callback(self._outside.close)
        self._said = self._outside.ask(self._asked, allowed)
        try:
            parsed = [race.league.move(line) for line in self._said]
        except InputError as error:
            raise ForfeitError(f"made an illegal move: {error}") from None
        self.objections |= dict.fromkeys(move.objection for move in parsed if move.objection)
        return [*map(str, parsed)]

    def plans(self) -> list[Path]:
        return self._built_in.plans() if self._built_in else [[]] * self._race.league.pods

    def logs(self) -> list[dict[str, Any]]:
        """The log of an outside bot's latest turn, as a list of one. A built-in bot has none."""
        if not self._outside:
            return []
        return [Log(team=self._team, input=self._asked, output=self._said, stderr=self._outside.stderr()).model_dump()]


def play_game(bots: Sequence[str], race: Race, terms: Terms, seed: int, stop: threading.Event) -> PlayedGame | None:
    """Play one game. Gives None if `stop` is set before the game ends."""
    if stop.is_set():
        return None
    game = PlayedGame(trace := new_trace(race, list(bots), has_logs=not all(map(is_built_in, bots))))
    with contextlib.ExitStack() as cleanup:
        seats = [_Seat(bot, race, team, terms, seed + team, cleanup) for team, bot in enumerate(bots)]
        while not race.end and not game.fault:
            moves = list[str]()
            logs = list[dict[str, Any]]()
            for team, seat in enumerate(seats):
                if stop.is_set():
                    return None
                asked_at = time.perf_counter()
                times = game.slowest_ms if race.turn else game.first_ms
                try:
                    moves += seat.answer()
                except ForfeitError as fault:
                    bot = bots[team]
                    turn = race.turn + 1 - fault.turns_ago
                    reason = f"On turn {turn}, {bot} {fault}"
                    trace |= {"winner": 1 - team, "end": FORFEIT, "reason": reason, **_logged(seat.logs())}
                    game.fault = Fault(bot, turn, isinstance(fault, LateError), is_built_in(bot), reason)
                    break
                finally:
                    times[team] = max(times[team], 1000 * (time.perf_counter() - asked_at))
                logs += seat.logs()
            else:
                race.step(moves)
                plans = [*seats[0].plans(), *seats[1].plans()]
                trace["turns"].append({"moves": moves, "pods": race.pods, "plans": plans, **_logged(logs)})
    if not game.fault:
        trace |= {"winner": race.winner, "end": race.end}
    game.warnings = [
        f"{bot} gave {objection}, which the contest's server would refuse"
        for bot, seat in zip(bots, seats, strict=True)
        for objection in seat.objections
    ]
    return game


def _logged(logs: list[dict[str, Any]]) -> Trace:
    return {"logs": logs} if logs else {}


def time_attack(
    bot: str, checkpoints: MapSource, *, effort: Effort | None = None, seed: int = 0, notify: Notify = log
) -> int | None:
    """The turns that a bot's faster pod takes for three laps without collisions, or None if it does not finish.

    `notify` is told if the bot crashes, answers late or moves illegally.
    """
    prepare([bot])
    effort = effort or Effort()
    race = Race(checkpoints, collisions=False)
    with contextlib.ExitStack() as cleanup:
        seat = _Seat(bot, race, 0, Terms(effort, limit_ms=max(FIRST_TURN_MS, effort.think_ms)), seed, cleanup)
        try:
            while not race.end:
                # The other team flies slowly to its checkpoints, only so that its clock does not end the race.
                others = (str(Move.to_goal(pod, race.checkpoints, _SLOW_THRUST)) for pod in race.observe(1)[:2])
                race.step([*seat.answer(), *others])
        except ForfeitError as fault:
            notify(f"On turn {race.turn + 1 - fault.turns_ago}, {bot} {fault}.")
    return race.turn if (race.winner, race.end) == (0, "finish") else None
