"""Matches: every pair of bots on the same maps, from both sides."""

import collections
import contextlib
import functools
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from evoarena.display import displayed
from evoarena.errors import InputError, Notify, log
from evoarena.evaluators.choosing import open_evaluator
from evoarena.evaluators.evaluator import counting
from evoarena.files import StrPath
from evoarena.intervals import Interval
from evoarena.matches.ratings import fit_ratings
from evoarena.runs.stopping import stopping_on_signals
from evoarena.runs.storage.locking import locked
from evoarena.worlds.pods.arena.pairs import Duel, Fixture, GameOutcome, draw_fixtures, duels_of
from evoarena.worlds.pods.arena.single_game import PlayedGame, Terms, play_game, prepare
from evoarena.worlds.pods.arena.verdicts import EVEN, clear_winner, doubt, sequential_verdict, win_rate_interval
from evoarena.worlds.pods.bots.built_in import built_in, is_agent, is_built_in
from evoarena.worlds.pods.bots.effort import Effort
from evoarena.worlds.pods.sim.leagues import LEGEND, league_of
from evoarena.worlds.pods.sim.maps import Checkpoints, MapSource, load_maps
from evoarena.worlds.pods.sim.protocol import checked_laps
from evoarena.worlds.pods.sim.race import Race
from evoarena.worlds.pods.sim.replays import logs_of, save_trace
from evoarena.worlds.pods.sim.rule_numbers import FIRST_TURN_MS, LAPS, TURN_MS
from evoarena.worlds.pods.team.teams import load_team

MAX_GAMES = 100_000
MAX_BOTS = 32
_SEQUENTIAL_BATCH = 8  # pairs of games between looks at the test
_GAMES = "game-*.jsonl.gz"


@displayed
@dataclass(frozen=True)
class MatchResult:
    """The result of a match. Each list of numbers has an entry for each of `bots`, in their order.

    `timeouts` counts games lost by answering late, and `faults` says why each forfeited game was lost. `intervals` are
    95% intervals of the win rates, and `ratings` are Elo with a 95% margin. `slowest_ms` leaves out first answers.

    The intervals, ratings and verdict rest on `pairs` of games, one from each side of a map. Once two bots repeat an
    earlier pair exactly, that pair and all later games on its map are left out, and counted in `repeats`.

    In a match of two bots, `better` is the index of the bot that is clearly better, or None. `are_even` says that a
    sequential test found them even. `doubt` is empty, or says why faults leave the match without a verdict.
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
    pairs: int = 0
    repeats: int = 0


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

    Each map is played twice, with the sides swapped. Without `maps`, maps are drawn as the server draws them. A bot
    forfeits a game if it crashes, moves illegally or takes over `limit_ms`, and `notify` is told why. That limit is by
    default 75, or `effort.think_ms` if that is longer. Games are saved in the folder `replays`. `on_game` is given the
    number of games that are done, and the total.

    With `until_sure`, `games` is only the most: the match ends once a sequential test is sure, or the games only
    repeat. Ctrl-C ends a match with the games so far, and so does `stop` unless there is a cluster. Raises InputError
    for bad input.
    """
    effort = effort or Effort()
    loaded = load_maps(maps, notify=notify)
    terms = Terms(effort, max(TURN_MS, effort.think_ms) if limit_ms is None else limit_ms, first_limit_ms)
    if isinstance(bots, str) or not 2 <= len(bots) <= MAX_BOTS:
        raise InputError(f"a match is between 2 to {MAX_BOTS} bots")
    if not 1 <= games * len(bots) * (len(bots) - 1) // 2 <= MAX_GAMES:
        raise InputError(f"a match has 1 to {MAX_GAMES:,} games in all, not {games} for each pair")
    if until_sure and len(bots) != 2:
        raise InputError(f"a sequential test is between two bots, not {len(bots)}")
    for bot in filter(is_built_in, bots):
        built_in(bot, Race(1, league=league), effort, 0)  # raises InputError if the bot cannot play in that league
        if is_agent(bot) and (trained_in := load_team(bot).league) != league_of(league).name:
            notify(f"{bot} was trained in the {trained_in} league, so it will fly worse in {league}.")
    fixtures = draw_fixtures(len(bots), games, loaded, seed)
    laps = checked_laps(laps)
    stop = stop or threading.Event()
    played: dict[int, tuple[GameOutcome, PlayedGame]] = {}  # by the fixture's number
    count = counting(len(fixtures), on_game)
    said = set[str]()

    def record(fixture: Fixture, game: PlayedGame | None) -> None:
        if game is None:
            return
        if replays is not None:
            save_trace(Path(replays, f"game-{fixture.number:04d}.jsonl.gz"), game.trace)
        played[fixture.number] = _outcome(fixture, game), game
        game.trace["turns"] = []
        if game.fault:
            notify(f"Game {fixture.number}: {game.fault.reason}.")
        last_words = [log.stderr.rstrip() for logs in logs_of(game.trace) for log in logs if log.stderr.strip()]
        for news in [*last_words, *(f"Warning: {warning}." for warning in game.warnings)]:
            if news not in said:
                said.add(news)
                notify(news)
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

        def play_batch(batch: list[Fixture]) -> list[GameOutcome]:
            evaluator.map(play, batch, record)
            return [played[fixture.number][0] for fixture in batch if fixture.number in played]

        is_complete = False
        with contextlib.suppress(KeyboardInterrupt) if cluster else stopping_on_signals(stop):
            if until_sure:
                is_complete = _play_until_sure(play_batch, fixtures, set(loaded))
            else:
                is_complete = len(play_batch(fixtures)) == len(fixtures)
    in_order = [played[number] for number in sorted(played)]
    duels = duels_of(len(bots), (outcome for outcome, _ in in_order))
    result = _tally(list(bots), in_order, duels, interrupted=not is_complete)
    return _judged(result, [game for _, game in in_order], duels[0, 1], league, until_sure=until_sure)


def _outcome(fixture: Fixture, game: PlayedGame) -> GameOutcome:
    winner = fixture.sides[game.trace["winner"]]
    trajectory = hash((winner, *(tuple(pod) for turn in game.trace["turns"] for pod in turn["pods"])))
    return GameOutcome(fixture, winner, trajectory, is_forfeit=game.fault is not None)


def _play_until_sure(
    play: Callable[[list[Fixture]], list[GameOutcome]], fixtures: list[Fixture], maps: set[Checkpoints]
) -> bool:
    """Play until the test is sure, in fixed batches so that workers cannot change the verdict. False if stopped."""
    duel = Duel()
    for first in range(0, len(fixtures), 2 * _SEQUENTIAL_BATCH):
        batch = fixtures[first : first + 2 * _SEQUENTIAL_BATCH]
        if len(outcomes := play(batch)) < len(batch):
            return False
        for outcome in outcomes:
            duel.add(outcome)
        if sequential_verdict(duel.margins)[0] is not None or (maps and maps == duel.spent_maps):
            break
    return True


def _judged(result: MatchResult, games: list[PlayedGame], duel: Duel, league: str, *, until_sure: bool) -> MatchResult:
    """Add the verdict, which only a match of two bots has."""
    verdict = None
    if len(result.bots) == 2:
        verdict = sequential_verdict(duel.margins)[0] if until_sure else clear_winner(duel.margins)
    faults = [game.fault for game in games if game.fault]
    changed_verdict = verdict not in (None, EVEN) and clear_winner(duel.margins_without_forfeits) != verdict
    if why := doubt(faults, len(games), changed_verdict=changed_verdict, has_two_pods=league_of(league).pods == 2):
        return replace(result, doubt=why)
    return replace(result, better=None if verdict == EVEN else verdict, are_even=verdict == EVEN)


def _play(
    bots: list[str], rules: dict[str, Any], terms: Terms, stop: threading.Event | None, fixture: Fixture
) -> PlayedGame | None:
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


def _intervals(bots: int, duels: dict[tuple[int, int], Duel]) -> list[Interval]:
    """Each bot's interval is the mean of its intervals against each rival. That is valid even on shared maps."""
    bounds = np.zeros((bots, 2))
    for (first, second), duel in duels.items():
        low, high = win_rate_interval(duel.margins)
        bounds[first] += low, high
        bounds[second] += 1 - high, 1 - low
    return [(low, high) for low, high in (bounds / (bots - 1)).tolist()]


def _ratings(bots: int, duels: dict[tuple[int, int], Duel]) -> list[tuple[float, float]]:
    """Fit Elo ratings. A pair of games counts as one game, and a split pair as a draw."""
    points = np.zeros((bots, bots))
    for (first, second), duel in duels.items():
        points[first, second] = (len(duel.margins) + sum(duel.margins)) / 2
        points[second, first] = (len(duel.margins) - sum(duel.margins)) / 2
    return fit_ratings(points)


def _tally(
    bots: list[str],
    played: list[tuple[GameOutcome, PlayedGame]],
    duels: dict[tuple[int, int], Duel],
    *,
    interrupted: bool,
) -> MatchResult:
    table = np.zeros((len(bots), len(bots)), np.int64)
    timeouts = np.zeros(len(bots), int)
    first, slowest = np.zeros((2, len(bots)))
    for outcome, game in played:
        sides = list(outcome.fixture.sides)
        winner = game.trace["winner"]
        table[sides[winner], sides[1 - winner]] += 1
        timeouts[sides[1 - winner]] += bool(game.fault and game.fault.is_late)
        first[sides] = np.maximum(first[sides], game.first_ms)
        slowest[sides] = np.maximum(slowest[sides], game.slowest_ms)
    wins, counts = table.sum(axis=1).tolist(), (table + table.T).sum(axis=1).tolist()
    return MatchResult(
        bots=bots,
        games=len(played),
        wins=wins,
        win_rates=[won / max(count, 1) for won, count in zip(wins, counts, strict=True)],
        intervals=_intervals(len(bots), duels),
        ratings=_ratings(len(bots), duels),
        timeouts=timeouts.tolist(),
        first_ms=first.round(1).tolist(),
        slowest_ms=slowest.round(1).tolist(),
        endings=dict(collections.Counter(game.trace["end"] for _, game in played)),
        faults=[f"Game {outcome.fixture.number}: {game.fault.reason}" for outcome, game in played if game.fault],
        interrupted=interrupted,
        warnings=list(dict.fromkeys(warning for _, game in played for warning in game.warnings)),
        pairs=sum(len(duel.margins) for duel in duels.values()),
        repeats=sum(duel.repeats for duel in duels.values()),
    )
