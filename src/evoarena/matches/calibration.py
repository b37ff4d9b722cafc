"""Measuring an agent's strength dial by matches, so that even steps of the dial are even steps of strength."""

import contextlib
import dataclasses
import hashlib
import json
from pathlib import Path

import numpy as np

from evoarena.brains.agent import Agent
from evoarena.brains.controls import spans
from evoarena.brains.dial import NOTCHES, Calibration
from evoarena.errors import InputError, Notify
from evoarena.files import write_atomically
from evoarena.games.batch import Batch, Indices
from evoarena.games.game import Game, StepCost
from evoarena.games.rounds import Contestant, Numbers, Played, Round, teams_of
from evoarena.games.spec import RANDOM
from evoarena.kernels.compiler import cache_folder, source_digest
from evoarena.matches.ladder import start_returns
from evoarena.matches.playing import play_plainly
from evoarena.matches.ratings import fit_ratings
from evoarena.matches.runner import Runner
from evoarena.players.contestants import check_has_dial
from evoarena.players.search.searcher import Searcher

_LEVELS = 11
_WORK = {StepCost.LOW: 120_000, StepCost.MEDIUM: 16_000, StepCost.HIGH: 1_500}  # steps of one match
POSITIONS_A_STEP = 40  # searching this many positions costs as much as one step
_LEAST_GAMES, _MOST_GAMES = 8, 600
_LOWEST_POINTS = 1 / 6  # in a contest, strength 0 scores 1/2 + this against random play: two wins in three
_LOWEST_SHARE = 0.2  # in other games, strength 0 keeps this share of the agent's lead in return over random play
_SURVEYED_EPISODES = 4
_SURVEYED_STEPS = 300
_SURVEYED_DECISIONS = 200
_MOST_THINK = 30_000
_OURS = source_digest(Path(__file__))


def at_strength(who: Contestant, strength: float | None, runner: Runner, notify: Notify) -> Contestant:
    """Return the agent with its dial at `strength`, if that is given. Below 1, the dial is calibrated if need be."""
    check_has_dial(who, strength)
    if strength is None or not isinstance(who, Agent):
        return who
    calibration = who.dial if strength == 1 else calibration_of(who, runner, notify)
    return dataclasses.replace(who, dial=calibration, strength=strength)


def calibration_of(agent: Agent, runner: Runner, notify: Notify) -> Calibration:
    """Return the agent's own calibration, or measure one and cache it for this agent, search and game version."""
    if agent.dial:
        return agent.dial
    game = runner.game
    agent = dataclasses.replace(agent.thinking(min(agent.think, _MOST_THINK)), strength=1)
    facts = _OURS, game.name, game.fingerprint, game.spec, agent.think, agent.samples, agent.stand_ins, agent.inputs
    key = hashlib.sha256(repr(facts).encode() + agent.genome.tobytes()).hexdigest()[:24]
    record = cache_folder() / "dials" / f"{key}.json"
    with contextlib.suppress(OSError, ValueError, KeyError):
        return Calibration.from_json(json.loads(record.read_bytes()))
    notify("Measuring the agent's strength dial by matches. That happens once for each agent.")
    calibration = _Calibrator(agent, runner).calibration()
    with contextlib.suppress(InputError):
        write_atomically(record, json.dumps(calibration._asdict()))
    return calibration


def _survey(job: tuple[Game, Agent, Round]) -> tuple[Calibration, float]:
    """Watch a few episodes of the agent's policy. Return the dial's gaps and lag, and the mean episode length."""
    game, agent, episodes = job
    spec = game.spec
    policy = agent.thinking(0)
    brains = {role: agent.role(role).brain() for role in agent.roles or [""]}
    score_gaps: list[float] = []
    worth_gaps: list[float] = []
    is_real_time = [spec.players == 1 and not spec.perfect_information]

    def watch(batch: Batch, _: Indices) -> None:
        is_real_time[0] |= bool((batch.acting.sum(axis=1) > 1).any())
        for episode, seat in np.argwhere(batch.acting)[: _SURVEYED_DECISIONS * (len(score_gaps) < _SURVEYED_DECISIONS)]:
            if brain := brains.get(spec.roles[seat] if agent.roles else ""):
                scores = brain.step(batch.senses()[episode, seat])
                allowed = batch.legal()[episode, seat]
                options = [scores[own][allowed[flags]] for own, flags in spans(spec.actions) if flags]
                score_gaps.extend(float(own.max() - own.mean()) for own in options if len(own) > 1)
                score_gaps.extend([] if options else [1.0])
                if agent.think and len(worth_gaps) < _SURVEYED_DECISIONS // 4:
                    searchers[:] = searchers or [Searcher(batch, agent.thinking(1))]
                    worths = searchers[0].thoughts(batch, episode, seat).values
                    worth_gaps.append(float(np.nanmax(worths) - np.nanmean(worths)))

    searchers: list[Searcher] = []
    play_plainly(game, policy, None, dataclasses.replace(episodes, max_steps=_SURVEYED_STEPS), watch)
    score_gap, worth_gap = (max(float(np.mean(gaps or [1])), 1e-6) for gaps in (score_gaps, worth_gaps))
    lag = Calibration.lag_at(spec.decisions_per_second) * is_real_time[0]
    found = Calibration(score_gap=score_gap, worth_gap=worth_gap, lag=lag)
    return found, float(play_plainly(game, policy, None, episodes).steps.mean())


class _Calibrator:
    """Measures the agent's strength at several handicaps: in Elo if it can play itself for a win, or else in return."""

    def __init__(self, agent: Agent, runner: Runner) -> None:
        spec = runner.game.spec
        self._agent = agent
        self._runner = runner
        self._per_start = len(teams_of(spec, agent))
        self._is_contest = spec.is_contest and self._per_start > 1
        episodes = runner.fresh_round(agent, 0, "dial survey", _SURVEYED_EPISODES, agent.thinking(0), 0.1)
        ((self._blank, self._steps),) = runner.evaluator.map(_survey, [(runner.game, agent, episodes)])
        # For a pair of handicaps: the first one's mean points, and the number of games.
        self._meetings: dict[tuple[float, float], tuple[float, int]] = {}
        # For a handicap: its points against random play in a contest, or else its return.
        self._results: dict[float, float] = {}

    def calibration(self) -> Calibration:
        """Begin with five handicaps, and split the widest gap in strength until there are `_LEVELS` handicaps."""
        handicaps = [0.0, 0.25, 0.5, 0.75, 1.0]
        for number, handicap in enumerate(handicaps):
            self._add(handicap, handicaps[max(number - 1, 0) : number])
        random = 0.5 if self._is_contest else self._mean_return(RANDOM)
        if (lead := self._results[0] - random) <= 0:
            return self._blank
        least = random + (min(_LOWEST_POINTS, lead / 2) if self._is_contest else _LOWEST_SHARE * lead)
        while True:
            strengths = self._strengths(handicaps)
            most = np.interp(-least, -_falling([self._results[one] for one in handicaps]), handicaps)
            if len(handicaps) == _LEVELS:
                break
            gaps = -np.diff(strengths) * np.diff(handicaps) ** 0.1 * (np.array(handicaps[:-1]) < most)
            gap = int(gaps.argmax())
            handicaps.insert(gap + 1, (handicaps[gap] + handicaps[gap + 1]) / 2)
            self._add(handicaps[gap + 1], [handicaps[gap], handicaps[gap + 2]])
        wanted = np.linspace(np.interp(most, handicaps, strengths), strengths[0], NOTCHES)
        found = np.interp(-wanted, -strengths, handicaps).round(4)
        span = float(np.ptp(wanted).round()) if self._is_contest else self._blank.span
        return self._blank._replace(handicaps=tuple(found.tolist()), span=span)

    def _add(self, handicap: float, neighbours: list[float]) -> None:
        """Measure a handicap. It need not play random play if a greater handicap has won every game against that."""
        who = self._at(handicap)
        if not self._is_contest:
            self._results[handicap] = self._mean_return(who)
            return
        is_sure = any(other > handicap and points == 1 for other, points in self._results.items())
        self._results[handicap] = 1.0 if is_sure else self._points(who, RANDOM, "dial")[0]
        for other in neighbours:
            self._meetings[handicap, other] = self._points(who, self._at(other), f"dial {handicap} {other}")

    def _at(self, handicap: float) -> Agent:
        dial = self._blank._replace(handicaps=(handicap,) * NOTCHES)
        return dataclasses.replace(self._agent, dial=dial, strength=0 if handicap else 1)

    def _play(self, who: Contestant, opponent: Contestant, purpose: str) -> Played:
        positions = sum(one.positions for one in (who, opponent) if isinstance(one, Agent)) / 2
        games = _WORK[self._runner.game.step_cost] / (self._steps * (1 + positions / POSITIONS_A_STEP) ** 0.5)
        count = int(np.clip(games, _LEAST_GAMES, _MOST_GAMES)) // self._per_start * self._per_start or self._per_start
        return self._runner.play(who, self._runner.fresh_round(self._agent, 0, purpose, count, opponent))

    def _points(self, who: Contestant, opponent: Contestant, purpose: str) -> tuple[float, int]:
        duels = self._play(who, opponent, purpose).duels
        return float((np.nan_to_num(duels) + 1).mean() / 2), duels.shape[1]

    def _mean_return(self, who: Contestant) -> float:
        """Return the mean return against the agent's other roles at full strength, or against its stand-ins."""
        return float(start_returns(self._play(who, self._agent, "dial"), self._per_start).mean())

    def _strengths(self, handicaps: list[float]) -> Numbers:
        if not self._is_contest:
            return _falling([self._results[handicap] for handicap in handicaps])
        wins = np.zeros((len(handicaps), len(handicaps)))
        for (one, other), (points, games) in self._meetings.items():
            first, second = handicaps.index(one), handicaps.index(other)
            wins[first, second] += points * games
            wins[second, first] += (1 - points) * games
        return _falling([rating for rating, _ in fit_ratings(wins, among_all=False)])


def _falling(values: list[float]) -> Numbers:
    """Fit a decreasing sequence to the values, since luck can make a greater handicap look stronger."""
    from scipy.optimize import isotonic_regression

    return np.asarray(isotonic_regression(values, increasing=False).x - 1e-9 * np.ptp(values) * np.arange(len(values)))
