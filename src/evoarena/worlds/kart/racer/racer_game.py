"""The racer as a game."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np

from evoarena.brains.agent import Agent
from evoarena.brains.forward import plan_of
from evoarena.errors import Notify
from evoarena.games.batch import Indices
from evoarena.games.game import Game
from evoarena.games.rounds import Contestant, Numbers, Played, Round
from evoarena.games.spec import Spec
from evoarena.kernels.lanes import Floats
from evoarena.learners.evolution.task import Recipe
from evoarena.worlds.kart.drivers import Driver
from evoarena.worlds.kart.racer import racer_fitness
from evoarena.worlds.kart.racer.racer_channels import ACTIONS, SENSE_COUNT, SENSES, sense_groups
from evoarena.worlds.kart.racer.racer_settings import PRESET, RACER, RacerSettings
from evoarena.worlds.kart.racer.racer_task import RacerTask
from evoarena.worlds.kart.racer.starts import Staged, Who
from evoarena.worlds.kart.sim.scenarios import Scenario, StartingGrid
from evoarena.worlds.kart.sim.simulator import Waves
from evoarena.worlds.kart.sim.wave_batch import WaveBatch
from evoarena.worlds.kart.sim.wave_state import KARTS_PER_RACE
from evoarena.worlds.kart.tracks.atlas import Atlas
from evoarena.worlds.kart.tracks.generator import unseen_track
from evoarena.worlds.kart.tracks.stored_tracks import tracks_of_run
from evoarena.worlds.kart.tracks.track import Track

_SECONDS = 60
_USUAL = RacerSettings()
_PAIR, _IS_AHEAD = np.divmod(np.arange(KARTS_PER_RACE), 2)


def _spec(rate: int, senses: int) -> Spec:
    return Spec(
        name=RACER,
        senses=SENSES[:senses],
        actions=ACTIONS,
        max_steps=_SECONDS * rate,
        decisions_per_second=rate,
        groups=sense_groups(senses),
    )


def _scenario(seeds: list[int], driver: Driver) -> Scenario:
    """A wave with a racer and a teacher for each seed."""
    start = StartingGrid(track=_PAIR % len(seeds), station=4 * _IS_AHEAD, heat=_PAIR, car=dict(driver.car))
    staged = Staged(start, np.where(_IS_AHEAD, Who.TEACHER, Who.LEARNER))
    atlas = Atlas([*map(unseen_track, seeds)], racing=True)
    return staged.scenario(atlas, driver.game, _SECONDS, is_versatile=driver.is_versatile)


def _score(waves: Waves) -> Numbers:
    return np.asarray(racer_fitness.racing(waves, _USUAL) / _SECONDS)


class RacerBatch(WaveBatch):
    """A batch of racer episodes under the rules and in the car of `driver`.

    A wave of eight karts holds four episodes, since each episode has a teacher too.
    """

    def __init__(self, spec: Spec, count: int, driver: Driver) -> None:
        super().__init__(spec, count, np.flatnonzero(_IS_AHEAD == 0)[:, None], driver.game.decision_ticks)
        self._driver = driver

    def _scenario(self, seeds: list[int]) -> Scenario:
        return _scenario(seeds, self._driver)

    def _earned(self, waves: Waves, seeds: Indices, *, is_final: bool) -> Numbers:
        return _score(waves)


class RacerGame(Game):
    """An episode is a minute on a new track, starting behind a teacher. The return is traffic fitness per second."""

    world = RACER
    least_gain = 5.0
    spec = _spec(_USUAL.decisions_per_second, SENSE_COUNT)

    def __init__(self, tracks: Sequence[Track] = (), driver: Driver | None = None) -> None:
        """`tracks` are for training. Batches use the rules and the car of `driver`, by default the shipped racer."""
        self.tracks = tracks
        self._driver = driver
        if driver:
            self.spec = _spec(driver.game.decisions_per_second, driver.network.inputs)

    @classmethod
    def of_agent(cls, agent: Agent, notify: Notify) -> Self:
        return cls(driver=Driver.of(agent))

    def batch(self, count: int, *, is_drawn: bool = False) -> RacerBatch:
        return RacerBatch(self.spec, count, self._driver or Driver.of(RACER))

    def play_fused(self, who: Contestant, genomes: Floats | None, episodes: Round) -> Played | None:
        """An agent plays under the rules and in the car that it was trained with."""
        if not isinstance(agent := who, Agent) or episodes.max_steps:
            return None
        genomes = agent.genome[None] if genomes is None else genomes
        driver = Driver.of(agent)
        played = []
        for first in range(0, len(episodes), KARTS_PER_RACE // 2):
            seeds = episodes.seeds[first : first + KARTS_PER_RACE // 2].tolist()
            scenario = _scenario(seeds, driver)
            waves = scenario.run(plan_of(agent.network), genomes)
            own = np.s_[:, : 2 * len(seeds) : 2]
            more = {
                "score": _score(waves)[own],
                "speed": waves["race"]["progress"][own].astype(float) / _SECONDS,
                "passed": racer_fitness.places_gained(waves)[own],
            }
            steps = np.full(more["score"].shape, scenario.ticks // driver.game.decision_ticks)
            played.append(Played((0,), np.zeros(len(seeds), np.int64), more["score"][..., None], steps, more=more))
        return Played.joined(played)


def recipe(game: RacerGame) -> Recipe:
    def task(settings: RacerSettings, resumed: Path | None) -> RacerTask:
        return RacerTask(settings, game.tracks or (tracks_of_run(resumed) if resumed else ()))

    return Recipe(RacerSettings, lambda _: {RACER: PRESET}, task)
