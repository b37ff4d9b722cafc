"""The agent against itself: how seats and roles fare, and how episodes end."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from evoarena.brains.agent import Agent
from evoarena.errors import InputError
from evoarena.games.batch import Batch, Flags, Indices
from evoarena.games.game import Game
from evoarena.games.rounds import Numbers, Played, Round
from evoarena.games.spec import RANDOM
from evoarena.intervals import Estimate, share_interval
from evoarena.matches.playing import play_plainly
from evoarena.reports.results import Finding, SeatFigures
from evoarena.reports.trial import NOISE, Trial, estimate

_LEAST_ADVANTAGE = 0.05  # in points
_MOST_TIMEOUTS = 0.2
_SEAT_ADVICE = (
    "If the seats should be equal, even out their starts or let them take turns at going first. If the rules are even, "
    "check that the senses show the game from each seat's own side."
)
_TIMEOUT_ADVICE = "Reward progress, make stalling cost something, or raise max_steps if the goal needs more time."


def _with_cuts(game: Game, who: Agent | str, episodes: Round) -> tuple[Played, Flags]:
    is_cut = np.zeros(len(episodes), bool)

    def on_end(batch: Batch, jobs: Indices) -> None:
        is_cut[jobs[jobs >= 0]] = batch.is_cut[jobs >= 0]

    return play_plainly(game, who, None, episodes, on_end=on_end), is_cut


class SelfPlay(NamedTuple):
    """The agent's episodes against itself. A game without chance has only one, since all would be the same."""

    episodes: Round
    played: Played
    is_cut: Flags

    @classmethod
    def of(cls, trial: Trial) -> "SelfPlay":
        episodes = trial.round("self-play", trial.count(trial.agent), trial.teams[:1], trial.agent)
        if not trial.has_chance:
            episodes = episodes[:1]
            trial.notes.append("Nothing is left to chance, so the agent always plays the same episode against itself.")
        shares = trial.runner.evaluator.shares(len(episodes))
        parts, cuts = zip(
            *trial.runner.each(_with_cuts, [(trial.agent, episodes[share]) for share in shares]), strict=True
        )
        played = Played.joined(parts)
        is_sound = np.isfinite(played.own[0])
        if not is_sound.any():
            raise InputError(f"the game failed in every episode: {played.notice}")
        if not is_sound.all():
            trial.notes.append(f"{np.sum(~is_sound):,} episodes failed, and are left out: {played.notice}.")
        trial.keep(
            "self-play", "A usual episode", trial.agent, episodes, int(np.argsort(played.steps[0])[len(episodes) // 2])
        )
        return cls(episodes[np.flatnonzero(is_sound)], played.columns(is_sound), np.concatenate(cuts)[is_sound])

    def share(self, flags: Flags) -> Estimate:
        low, high = share_interval(float(flags.sum()), len(flags)) if len(flags) > 1 else [float(flags[0])] * 2
        return Estimate(float(flags.mean()), low, high)

    def outcomes(self, team: int) -> Numbers:
        return np.asarray(self.played.seen_by(team).outcomes[0])

    @property
    def is_drawn(self) -> Flags:
        return np.asarray(np.max([self.outcomes(team) for team in range(max(self.played.seat_teams) + 1)], axis=0) <= 0)

    def figures(self, trial: Trial, seats: list[int]) -> SeatFigures:
        spec = trial.spec
        returns = estimate(self.played.returns[0][:, seats].mean(axis=1))
        teams = {spec.teams[seat] for seat in seats}
        wins = self.share(np.any([self.outcomes(team) > 0 for team in teams], axis=0)) if spec.is_contest else None
        return SeatFigures(
            role=spec.roles[seats[0]] if spec.roles else None,
            team=min(teams) if len(teams) == 1 else None,
            mean_return=returns.value,
            return_interval=(returns.low, returns.high),
            win_share=wins.value if wins else None,
            win_interval=(wins.low, wins.high) if wins else None,
        )


def seat_advantages(trial: Trial, games: SelfPlay) -> Iterator[Finding]:
    """Yield a finding if the best team clearly gets more than half of the points.

    A game without chance has only one episode. Its winner must then also lead when one side makes some moves at random.
    """
    if not trial.can_meet:
        return
    teams = range(trial.spec.team_count)
    scores = [trial.scores(games.played.seen_by(team))[0] for team in teams]
    best = int(np.argmax([own.mean() for own in scores]))
    points = estimate(scores[best])
    if not trial.has_chance and points.value > 0.5:
        slipping = trial.round("seats", trial.count(trial.agent, 1 / 4), list(teams), trial.agent, NOISE)
        points = estimate(
            trial.by_start(trial.scores(trial.runner.play(trial.agent, slipping).seen_by(best))[0], slipping)
        )
    if points.low > 0.5 + _LEAST_ADVANTAGE:
        seats = trial.spec.seats_of(best)
        roles = trial.spec.roles_of(best)
        subject = f"seat{'s' * (len(seats) > 1)} {', '.join(map(str, seats))}" + f" ({' and '.join(roles)})" * bool(
            roles
        )
        trial.keep(subject, f"A win for {subject}", trial.agent, games.episodes, int(scores[best].argmax()))
        text = f"When the agent plays itself, {points:.0%} of the points go to {subject}, where 50% is even."
        yield Finding("seat_advantage", subject, points, text, _SEAT_ADVICE)


def timeouts(trial: Trial, games: SelfPlay) -> Iterator[Finding]:
    """Yield a finding if many episodes reach the step limit.

    That is no fault if only the limit ever ends the game, if the game has a winner at the limit, or if the aim is to
    last.
    """
    is_stalled = games.is_cut & games.is_drawn if trial.spec.is_contest else games.is_cut
    if (share := games.share(is_stalled)).low <= _MOST_TIMEOUTS:
        return
    others = [
        trial.runner.each(
            _with_cuts, [(who, trial.round("timeouts", trial.count(who, 1 / 8), trial.teams[:1], who)[:2000])]
        )[0]
        for who in (RANDOM, *trial.spec.scripted)
    ]
    results = [(games.played, games.is_cut), *others]
    ended = [played.own[0][~is_cut] for played, is_cut in results if not is_cut.all()]
    if not ended:
        return
    if not trial.spec.is_contest:
        stalled = np.nanmean(games.played.own[0][games.is_cut])
        if trial.spec.team_count > 1 or max(np.nanmean(returns) for returns in ended) <= stalled:
            return
    trial.keep("timeouts", "An episode that runs out of time", trial.agent, games.episodes, int(is_stalled.argmax()))
    how = "in a draw" if trial.spec.is_contest else "before the agent has finished"
    text = f"{share:.0%} of episodes run out of time {how}, after {trial.spec.max_steps:,} steps."
    yield Finding("timeouts", "timeouts", share, text, _TIMEOUT_ADVICE)
