"""Matches: every pair of bots on the same maps, from both sides."""

import collections
import contextlib
import functools
import itertools
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from evoarena import seeds
from evoarena.display import displayed
from evoarena.errors import InputError, Notify, log
from evoarena.evaluators.base import counting
from evoarena.evaluators.choosing import open_evaluator
from evoarena.files import StrPath
from evoarena.games.ratings import fit_ratings
from evoarena.intervals import Interval, share_interval
from evoarena.runs.locking import locked
from evoarena.runs.stopping import stopping_on_signals
from evoarena.worlds.pods.effort import Effort
from evoarena.worlds.pods.game import Game, Terms, play_game, prepare
from evoarena.worlds.pods.maps import Checkpoints, MapSource, draw_map, load_maps
from evoarena.worlds.pods.protocol import checked_laps
from evoarena.worlds.pods.race import Race
from evoarena.worlds.pods.replays import save_trace
from evoarena.worlds.pods.rules import FIRST_TURN_MS, LAPS, TURN_MS

MAX_GAMES, MAX_BOTS = 100_000, 32
_GAMES = "game-*.jsonl.gz"


@displayed
@dataclass(frozen=True)
class MatchResult:
    """Each list has an entry for each of `bots`, in their order.

    `timeouts` counts games lost by answering late, `faults` says why each forfeited game was lost, `intervals` are 95%
    intervals of the win rates, and `ratings` are Elo with a 95% margin. `slowest_ms` leaves out first answers.
    """

    bots: list[str]
    games: int
    wins: list[int]
    win_rates: list[float]
    intervals: list[Interval]
    ratings: list[tuple[float, float]]
    timeouts: list[int]
    first_ms: list[float]
    slowest_ms: list[float]
    endings: dict[str, int]
    faults: list[str]
    interrupted: bool


class _Fixture(NamedTuple):
    number: int
    sides: tuple[int, int]
    checkpoints: Checkpoints
    seed: int


def _fixtures(bots: int, games: int, maps: list[Checkpoints], seed: int) -> list[_Fixture]:
    fixtures: list[_Fixture] = []
    for game in range(games):
        rng = seeds.stream(seed, "match", game // 2)
        checkpoints, bot_seed = maps[game // 2 % len(maps)] if maps else draw_map(rng), int(rng.integers(2**62))
        for a, b in itertools.combinations(range(bots), 2):
            fixtures.append(_Fixture(len(fixtures) + 1, (b, a) if game % 2 else (a, b), checkpoints, bot_seed))
    return fixtures


def match(
    bots: Sequence[str],
    *,
    games: int = 20,
    effort: Effort | None = None,
    maps: int | StrPath | Iterable[MapSource] = (),
    laps: int = LAPS,
    server_clock: bool = False,
    limit_ms: float | None = None,
    first_limit_ms: float = FIRST_TURN_MS,
    replays: StrPath | None = None,
    seed: int = 0,
    workers: int | None = None,
    cluster: str | None = None,
    on_game: Callable[[int, int], None] | None = None,
    notify: Notify = log,
    stop: threading.Event | None = None,
) -> MatchResult:
    """Play `games` between each pair of `bots`: built-in names, or command lines that speak the contest's protocol.

    Each map is played twice, with the sides swapped; without `maps`, they are drawn as the server draws them. A bot
    loses a game if it is later than `limit_ms` (by default 75, or the time to think if that is longer), crashes or
    moves illegally, and `notify` is told why. Games are saved in the folder `replays`. `on_game` is given how many are
    done, and of how many. Ctrl-C, or without a cluster `stop`, ends the match with the games so far.
    Raises InputError for bad input.
    """
    effort, loaded = effort or Effort(), load_maps(maps, notify=notify)
    terms = Terms(effort, max(TURN_MS, effort.think_ms) if limit_ms is None else limit_ms, first_limit_ms)
    if isinstance(bots, str) or not 2 <= len(bots) <= MAX_BOTS:
        raise InputError(f"a match is between 2 to {MAX_BOTS} bots")
    if not 1 <= games * len(bots) * (len(bots) - 1) // 2 <= MAX_GAMES:
        raise InputError(f"a match has 1 to {MAX_GAMES:,} games in all, not {games} for each pair")
    fixtures, laps = _fixtures(len(bots), games, loaded, seed), checked_laps(laps)
    stop = stop or threading.Event()
    played, count = list[tuple[_Fixture, Game]](), counting(len(fixtures), on_game)

    def record(fixture: _Fixture, game: Game | None) -> None:
        if game is None:
            return
        if replays is not None:
            save_trace(Path(replays, f"game-{fixture.number:04d}.jsonl.gz"), game.trace)
        game.trace["turns"] = []
        if "reason" in game.trace:
            notify(f"Game {fixture.number}: {game.trace['reason']}.")
        played.append((fixture, game))
        count(fixture, game)

    prepare(bots if cluster is None else [])
    with (
        open_evaluator(workers, cluster) as evaluator,
        contextlib.nullcontext() if replays is None else _room_for_replays(Path(replays)),
    ):
        # Threads must be told to stop, so that they end their bots; a cluster's games are simply abandoned.
        play = functools.partial(
            _play, list(bots), {"laps": laps, "server_clock": server_clock}, terms, None if cluster else stop
        )
        with contextlib.suppress(KeyboardInterrupt) if cluster else stopping_on_signals(stop):
            evaluator.map(play, fixtures, record)
    return _tally(list(bots), sorted(played, key=lambda pair: pair[0].number), len(played) < len(fixtures))


def _play(
    bots: list[str], rules: dict[str, Any], terms: Terms, stop: threading.Event | None, fixture: _Fixture
) -> Game | None:
    if stop is None:
        prepare(bots)  # on a cluster's worker, which has commands and a cache of its own
    race = Race(fixture.checkpoints, **rules)
    return play_game([bots[side] for side in fixture.sides], race, terms, fixture.seed, stop or threading.Event())


@contextlib.contextmanager
def _room_for_replays(folder: Path) -> Iterator[None]:
    with locked(folder, [_GAMES]):
        if any(folder.glob(_GAMES)):
            raise InputError(f"{folder}: already holds the games of a match; name another folder")
        yield


def _tally(bots: list[str], played: list[tuple[_Fixture, Game]], interrupted: bool) -> MatchResult:
    table, timeouts = np.zeros((len(bots), len(bots)), np.int64), np.zeros(len(bots), int)
    first, slowest = np.zeros((2, len(bots)))
    for fixture, game in played:
        sides, winner = list(fixture.sides), game.trace["winner"]
        table[sides[winner], sides[1 - winner]] += 1
        timeouts[sides] += game.late
        first[sides], slowest[sides] = (
            np.maximum(first[sides], game.first_ms),
            np.maximum(slowest[sides], game.slowest_ms),
        )
    wins, counts = table.sum(axis=1).tolist(), (table + table.T).sum(axis=1).tolist()
    return MatchResult(
        bots=bots,
        games=len(played),
        wins=wins,
        win_rates=[won / max(count, 1) for won, count in zip(wins, counts, strict=True)],
        intervals=list(map(share_interval, wins, counts)),
        ratings=fit_ratings(table),
        timeouts=timeouts.tolist(),
        first_ms=first.round(1).tolist(),
        slowest_ms=slowest.round(1).tolist(),
        endings=dict(collections.Counter(game.trace["end"] for _, game in played)),
        faults=[f"Game {fixture.number}: {game.trace['reason']}" for fixture, game in played if "reason" in game.trace],
        interrupted=interrupted,
    )
