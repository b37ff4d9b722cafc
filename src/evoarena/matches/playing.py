"""Playing a round: the one loop that steps any game's batch with any players. A fused kernel must give the same."""

import dataclasses
from collections.abc import Callable

import numpy as np

from evoarena.brains.agent import Agent
from evoarena.evaluators.threads import give_way
from evoarena.games.batch import Batch, Indices
from evoarena.games.game import Game
from evoarena.games.rounds import Contestant, Played, Round, dice_numbers, lineup
from evoarena.games.spec import IDLE
from evoarena.kernels.lanes import Floats
from evoarena.players.seats import NOBODY, Seats, seats_for

Watcher = Callable[[Batch, Indices], None]
"""Is called with the batch once all seats have decided, and with the job of each episode in the batch.

A job is `genome's index * len(round) + episode's index in the round`.
"""


def play(game: Game, who: Contestant, genomes: Floats | None, episodes: Round) -> Played:
    """Play the episodes with a contestant. For an agent, each of `genomes` is played in place of its own, if given."""
    is_special = any(one == IDLE if isinstance(one, str) else one.strength < 1 for one in (who, *episodes.opponents))
    fused = None if is_special else game.play_fused(who, genomes, episodes)
    return fused or play_plainly(game, who, genomes, episodes)


class _Seating:
    """Seats a round's players in a batch. Each has a table [tested team, seat] of the network that it uses there."""

    def __init__(self, batch: Batch, who: Contestant, genomes: Floats | None, episodes: Round) -> None:
        spec = batch.spec
        self._batch = batch
        self._episodes = episodes
        self._noise = np.zeros(batch.count)
        self._dice_numbers = np.array([dice_numbers(spec.players, spec.teams.index(t)) for t in range(spec.team_count)])
        self._players: dict[tuple[Contestant, bool], tuple[Seats, Indices]] = {}
        for team in np.unique(episodes.teams).tolist():
            for seat, (one, network, is_tested) in enumerate(lineup(spec, who, episodes.opponents, team)):
                if (one, is_tested) not in self._players:
                    own_genomes, noise = (genomes, None) if is_tested else (None, self._noise)
                    seats = seats_for(spec, batch.count, one, own_genomes, noise)
                    self._players[one, is_tested] = seats, np.full((spec.team_count, spec.players), NOBODY)
                self._players[one, is_tested][1][team, seat] = network

    def begin(self, places: Indices, jobs: Indices) -> None:
        members, columns = np.divmod(jobs, len(self._episodes))
        teams = self._episodes.teams[columns]
        seeds = self._episodes.seeds[columns]
        self._batch.reset(places, seeds)
        self._noise[places] = self._episodes.noise[columns]
        for (who, is_tested), (seats, table) in self._players.items():
            networks = table[teams]
            if is_tested and isinstance(who, Agent):
                networks += (networks >= 0) * members[:, None] * max(len(who.roles), 1)
            seats.take(places, networks, seeds, self._dice_numbers[teams])

    def decide(self) -> None:
        batch = self._batch
        for seats, _ in self._players.values():
            seats.decide(batch, batch.acting, batch.actions)


def play_plainly(
    game: Game,
    who: Contestant,
    genomes: Floats | None,
    episodes: Round,
    watch: Watcher | None = None,
    on_end: Watcher | None = None,
    *,
    is_drawn: bool = False,
) -> Played:
    """Play a round without a fused kernel. When an episode ends, the next one takes its place in the batch.

    No episode's result depends on the others in the batch. `watch` is called before each step. `on_end` is called when
    some episodes have ended; the episodes that have not ended have the job −1 in that call.
    """
    played = Played.blank(game.spec, genomes, episodes)
    notice = ""
    total = played.steps.size
    jobs = np.arange(begun := min(game.batch_size, total))
    with game.batch(begun, is_drawn=is_drawn) as batch, batch.watched():
        batch.max_steps = min(batch.max_steps, episodes.max_steps or batch.max_steps)
        seating = _Seating(batch, who, genomes, episodes)
        seating.begin(jobs, jobs)
        retired = 0  # places for which no job is left
        while retired < batch.count:
            if np.count_nonzero(batch.is_over) == retired:
                give_way()
                seating.decide()
                if watch:
                    watch(batch, jobs)
                batch.step()
                continue
            ended = np.flatnonzero(batch.is_over & (jobs >= 0))
            _note_results(played, batch, ended, jobs[ended])
            if on_end:
                on_end(batch, np.where(batch.is_over, jobs, -1))
            notice = notice or next(iter(batch.faults.values()), "")
            batch.faults.clear()
            refilled = ended[: total - begun]
            jobs[ended] = -1
            jobs[refilled] = range(begun, begun := begun + len(refilled))
            retired += len(ended) - len(refilled)
            if len(refilled):
                seating.begin(refilled, jobs[refilled])
    is_finite = np.isfinite(played.returns).all(axis=-1)
    played.returns[~is_finite] = np.nan
    notice = notice or ("" if is_finite.all() else "act gave a reward that is not finite")
    return dataclasses.replace(played, notice=notice, remarks=batch.remarks)


def _note_results(played: Played, batch: Batch, places: Indices, jobs: Indices) -> None:
    played.returns.reshape(played.steps.size, -1)[jobs] = batch.returns[places]
    played.steps.reshape(-1)[jobs] = batch.steps[places]
    if played.winners is not None:
        played.winners.reshape(-1)[jobs] = batch.winners[places]
