"""Kart episodes as a batch. Episodes that begin together share waves, since all lanes of a wave have the same tick."""

import copy
from abc import abstractmethod
from typing import Any

import numpy as np

from evoarena.games.batch import Batch, Indices
from evoarena.games.canvas import Canvas
from evoarena.games.rounds import Numbers
from evoarena.games.spec import Spec
from evoarena.kernels.lanes import WIDTH
from evoarena.kernels.records import aligned_zeros
from evoarena.worlds.kart.racer.racer_channels import SENSE_COUNT as RACER_SENSE_COUNT
from evoarena.worlds.kart.sim.kart_channels import SENSE_COUNT
from evoarena.worlds.kart.sim.scenarios import Scenario
from evoarena.worlds.kart.sim.simulator import Waves, advance, observe

_COLORS = "gold", "tomato", "deepskyblue", "limegreen", "violet", "orange", "turquoise", "pink"
_EDGE_POINTS = 1000  # at most, in a drawing
_MARGIN = 0.08  # around the track, as a share of its size
_LEAST_RADIUS = 1 / 150  # of a kart, as a share of the track's size


class _Cohort:
    """The waves that one reset began. `episodes` are those still in them, and `wave` and `lanes` locate each one."""

    def __init__(self, scenarios: list[Scenario], seeds: Indices, episodes: Indices, layout: Indices) -> None:
        self.scenarios = scenarios
        self.seeds = seeds
        self.episodes = episodes
        wave, place = np.divmod(np.arange(len(episodes)), len(layout))
        self.wave = wave[:, None]
        self.lanes = layout[place]
        self.steps = 0
        self._allocate(b"".join(scenario.state.tobytes() for scenario in scenarios))

    def _allocate(self, state: bytes) -> None:
        self.waves = aligned_zeros((len(self.scenarios),), self.scenarios[0].state.dtype)
        self.waves.view(np.uint8)[:] = np.frombuffer(state, np.uint8)
        self.senses = aligned_zeros((len(self.scenarios), max(SENSE_COUNT, RACER_SENSE_COUNT), WIDTH))
        self._list_arguments()

    def _list_arguments(self) -> None:
        self._arguments = [
            (self.waves[n : n + 1], self.scenarios[n].atlas.table, self.scenarios[n].questions.deck, self.senses[n])
            for n in np.unique(self.wave).tolist()
        ]

    def __getstate__(self) -> dict[str, Any]:
        """Store the waves as bytes. A plain copy would lose their alignment, and `_arguments` would not view them."""
        return vars(self) | {"waves": self.waves.tobytes(), "senses": None, "_arguments": None}

    def __setstate__(self, stored: dict[str, Any]) -> None:
        vars(self).update(stored)
        self._allocate(stored["waves"])

    def drop(self, episodes: Indices) -> None:
        kept = ~np.isin(self.episodes, episodes)
        self.episodes, self.wave, self.lanes = self.episodes[kept], self.wave[kept], self.lanes[kept]
        self._list_arguments()

    def advance(self, ticks: int) -> None:
        self.steps += 1
        for waves, atlas, deck, _ in self._arguments:
            advance(waves, atlas, deck, ticks)

    def observe(self) -> None:
        for arguments in self._arguments:
            observe(*arguments)


class WaveBatch(Batch):
    """A batch of kart episodes. An episode ends only at its time limit, and keeps its last senses, as in Gymnasium.

    `layout` has a row for each episode of a full wave, with the lane of each seat.
    """

    def __init__(self, spec: Spec, count: int, layout: Indices, decision_ticks: int) -> None:
        super().__init__(spec, count)
        self._layout = layout
        self._decision_ticks = decision_ticks
        self._cohorts: list[_Cohort] = []

    @abstractmethod
    def _scenario(self, seeds: list[int]) -> Scenario:
        """A wave with an episode for each seed, in the order of `layout`."""

    @abstractmethod
    def _earned(self, waves: Waves, seeds: Indices, *, is_final: bool) -> Numbers:
        """The return so far, indexed by wave and lane. `seeds` is indexed by wave and by row of `layout`."""

    def _reset(self, episodes: Indices) -> None:
        if not len(episodes):
            return
        for cohort in self._cohorts:
            cohort.drop(episodes)
        seeds = self.seeds[episodes]
        size = len(self._layout)
        scenarios = [self._scenario(seeds[first : first + size].tolist()) for first in range(0, len(seeds), size)]
        fresh = _Cohort(scenarios, np.resize(seeds, (len(scenarios), size)), np.array(episodes), self._layout)
        self._cohorts = [cohort for cohort in (*self._cohorts, fresh) if len(cohort.episodes)]
        self._observe(fresh)

    def _observe(self, cohort: _Cohort) -> None:
        cohort.observe()
        self._senses[cohort.episodes] = cohort.senses[cohort.wave, : len(self.spec.senses), cohort.lanes]

    def _act(self) -> None:
        self.rewards[:] = 0
        for cohort in self._cohorts:
            if cohort.steps < self.max_steps:
                self._step(cohort)

    def _step(self, cohort: _Cohort) -> None:
        episodes, waves = cohort.episodes, cohort.waves
        waves["actions"][cohort.wave, : len(self.spec.actions), cohort.lanes] = self.actions[episodes]
        cohort.advance(self._decision_ticks)
        earned = self._earned(waves, cohort.seeds, is_final=cohort.steps == self.spec.max_steps)
        returns = earned[cohort.wave, cohort.lanes]
        self.rewards[episodes] = returns - self.returns[episodes]
        self.returns[episodes] = returns
        self.steps[episodes] = cohort.steps
        self._observe(cohort)  # after scoring, since observing may open the next question
        if cohort.steps >= self.max_steps:
            self.is_over[episodes] = self.is_cut[episodes] = True
            self.acting[episodes] = False

    def _detach(self) -> None:
        self._cohorts = [copy.copy(cohort) for cohort in self._cohorts]

    def draw(self, episode: int) -> Canvas:
        """The episode's track from above, with every kart that is on it."""
        cohort = next(cohort for cohort in self._cohorts if episode in cohort.episodes)
        row = cohort.episodes.tolist().index(episode)
        wave, lane = cohort.wave[row, 0], cohort.lanes[row, 0]
        atlas = cohort.scenarios[wave].atlas
        state = cohort.waves[wave]
        place, body = state["place"], state["body"]
        track = atlas.tracks[np.abs(atlas.first - place["first"][lane]).argmin()]
        edges = (np.array(track.edges()) - track.origin) * [1, -1]
        low = edges.min(axis=(0, 1))
        sides = np.ptp(edges, axis=(0, 1))
        size = sides.max()
        canvas = Canvas()
        left, top = low - _MARGIN * size
        width, height = sides + 2 * _MARGIN * size
        canvas.view(left, top, width, height)
        for edge in edges[:, :: -(-edges.shape[1] // _EDGE_POINTS)]:
            for (x1, y1), (x2, y2) in zip(edge.tolist(), np.roll(edge, -1, axis=0).tolist(), strict=True):
                canvas.line(x1, y1, x2, y2, "gray", size / 500)
        is_there = (place["heat"] == place["heat"][lane]) & (cohort.scenarios[wave].state["race"]["alive"] > 0)
        for kart, color in zip(np.flatnonzero(is_there), _COLORS, strict=False):
            x, y = body["x"][kart], -body["y"][kart]
            radius = max(body["width"][kart], _LEAST_RADIUS * size)
            canvas.circle(x, y, radius, color)
            canvas.line(x, y, x + 2 * radius * body["heading_x"][kart], y - 2 * radius * body["heading_y"][kart])
        return canvas
