"""Matches: every pair of bots on the same maps, from both sides."""

import collections
import contextlib
import functools
import itertools
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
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
from evoarena.worlds.pods.bots import built_in, is_built_in
from evoarena.worlds.pods.effort import Effort
from evoarena.worlds.pods.game import Game, Terms, play_game, prepare
from evoarena.worlds.pods.leagues import LEGEND, league_of
from evoarena.worlds.pods.maps import Checkpoints, MapSource, draw_map, load_maps
from evoarena.worlds.pods.protocol import checked_laps
from evoarena.worlds.pods.race import Race
from evoarena.worlds.pods.replays import logs_of, save_trace
from evoarena.worlds.pods.rules import FIRST_TURN_MS, LAPS, TURN_MS
from evoarena.worlds.pods.verdicts import EVEN, SequentialTest, clear_winner, doubt

MAX_GAMES, MAX_BOTS = 100_000, 32
_SEQUENTIAL_BATCH = 8  # pairs of games between looks at the test
_GAMES = "game-*.jsonl.gz"


@displayed
@dataclass(frozen=True)
class MatchResult:
    """Each list has an entry for each of `bots`, in their order.

    `timeouts` counts games lost by answering late, `faults` says why each forfeited game was lost, `intervals` are 95%
    intervals of the win rates, and `ratings` are Elo with a 95% margin. `slowest_ms` leaves out first answers.

    Of two bots, `better` is the index of the one that is clearly so, if any. `are_even` is the other end of a
    sequential test. `doubt` is empty, or says why faults leave the match without a verdict.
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
    better: int | None = None
    are_even: bool = False
    doubt: str = ""
    warnings: list[str] = field(default_factory=list)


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
    until_sure: bool = False,
    league: str = LEGEND,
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
    With `until_sure`, it ends as soon as a sequential test is sure, and `games` is the most.
    Raises InputError for bad input.
    """
    effort, loaded = effort or Effort(), load_maps(maps, notify=notify)
    terms = Terms(effort, max(TURN_MS, effort.think_ms) if limit_ms is None else limit_ms, first_limit_ms)
    if isinstance(bots, str) or not 2 <= len(bots) <= MAX_BOTS:
        raise InputError(f"a match is between 2 to {MAX_BOTS} bots")
    if not 1 <= games * len(bots) * (len(bots) - 1) // 2 <= MAX_GAMES:
        raise InputError(f"a match has 1 to {MAX_GAMES:,} games in all, not {games} for each pair")
    if until_sure and len(bots) != 2:
        raise InputError(f"a sequential test is between two bots, not {len(bots)}")
    for bot in filter(is_built_in, bots):
        built_in(bot, Race(1, league=league), effort, 0)  # raises if it is not of that league
    fixtures, laps = _fixtures(len(bots), games, loaded, seed), checked_laps(laps)
    stop = stop or threading.Event()
    played, count = list[tuple[_Fixture, Game]](), counting(len(fixtures), on_game)

    said, test = set[str](), SequentialTest() if until_sure else None

    def record(fixture: _Fixture, game: Game | None) -> None:
        if game is None:
            return
        if replays is not None:
            save_trace(Path(replays, f"game-{fixture.number:04d}.jsonl.gz"), game.trace)
        game.trace["turns"] = []
        if game.fault:
            notify(f"Game {fixture.number}: {game.fault.reason}.")
        last_words = [log.stderr.rstrip() for logs in logs_of(game.trace) for log in logs if log.stderr.strip()]
        for news in [*last_words, *(f"Warning: {warning}." for warning in game.warnings)]:
            if news not in said:
                said.add(news)
                notify(news)
        played.append((fixture, game))
        count(fixture, game)

    prepare(bots if cluster is None else [])
    with (
        open_evaluator(workers, cluster) as evaluator,
        contextlib.nullcontext() if replays is None else _room_for_replays(Path(replays)),
    ):
        # Threads must be told to stop, so that they end their bots; a cluster's games are simply abandoned.
        play = functools.partial(
            _play,
            list(bots),
            {"laps": laps, "server_clock": server_clock, "league": league},
            terms,
            None if cluster else stop,
        )
        with contextlib.suppress(KeyboardInterrupt) if cluster else stopping_on_signals(stop):
            if test:
                _play_until_sure(lambda batch: evaluator.map(play, batch, record), fixtures, test)
            else:
                evaluator.map(play, fixtures, record)
    played.sort(key=lambda pair: pair[0].number)
    is_cut_short = len(played) < len(fixtures) and (test is None or test.verdict is None)
    return _judged(_tally(list(bots), played, is_cut_short), played, test, league)


def _winner(fixture: _Fixture, game: Game) -> int:
    return int(fixture.sides[game.trace["winner"]])


def _play_until_sure(
    play: Callable[[list[_Fixture]], list[Game | None]], fixtures: list[_Fixture], test: SequentialTest
) -> None:
    """In batches that do not depend on the workers, so neither does the verdict."""
    for first in range(0, len(fixtures), 2 * _SEQUENTIAL_BATCH):
        batch = fixtures[first : first + 2 * _SEQUENTIAL_BATCH]
        winners = [_winner(fixture, game) for fixture, game in zip(batch, play(batch), strict=True) if game]
        if len(winners) < len(batch):
            return
        for pair in zip(winners[::2], winners[1::2], strict=False):
            if test.add(*pair) is not None:
                return


def _judged(
    result: MatchResult, played: list[tuple[_Fixture, Game]], test: SequentialTest | None, league: str
) -> MatchResult:
    faults = [game.fault for _, game in played if game.fault]
    everything, clean = (
        clear_winner(_winner(fixture, game) for fixture, game in played if keeps_faults or not game.fault)
        for keeps_faults in (True, False)
    )
    is_duel, verdict = len(result.bots) == 2, test.verdict if test else everything
    has_swayed = is_duel and verdict not in (None, EVEN) and clean != verdict
    why = doubt(faults, len(played), has_swayed=has_swayed, is_legend=league_of(league).pods == 2)
    verdict = verdict if is_duel and not why else None
    return replace(result, better=None if verdict == EVEN else verdict, are_even=verdict == EVEN, doubt=why)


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
        timeouts[sides[1 - winner]] += bool(game.fault and game.fault.is_late)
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
        warnings=list(dict.fromkeys(warning for _, game in played for warning in game.warnings)),
    )
