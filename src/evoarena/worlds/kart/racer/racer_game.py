"""The racer as a game."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np

from evoarena.brains.agent import Agent
from evoarena.brains.forward import plan_of
from evoarena.errors import InputError, Notify
from evoarena.games.batch import Batch
from evoarena.games.game import Game
from evoarena.games.rounds import Contestant, Played, Round
from evoarena.games.spec import Spec
from evoarena.kernels.lanes import Floats
from evoarena.learners.evolution.task import Recipe
from evoarena.worlds.kart.drivers import Driver
from evoarena.worlds.kart.exhibition import sensed_alone
from evoarena.worlds.kart.racer import racer_fitness
from evoarena.worlds.kart.racer.racer_channels import ACTIONS, SENSE_GROUPS, SENSES
from evoarena.worlds.kart.racer.racer_settings import PRESET, RACER, RacerSettings
from evoarena.worlds.kart.racer.racer_task import RacerTask
from evoarena.worlds.kart.racer.starts import Staged, Who
from evoarena.worlds.kart.sim.scenarios import StartingGrid
from evoarena.worlds.kart.sim.wave_state import KARTS_PER_RACE
from evoarena.worlds.kart.tracks.atlas import Atlas
from evoarena.worlds.kart.tracks.generator import unseen_track
from evoarena.worlds.kart.tracks.stored_tracks import tracks_of_run
from evoarena.worlds.kart.tracks.track import Track

_SECONDS, _USUAL = 60, RacerSettings()
_PAIR, _IS_AHEAD = np.divmod(np.arange(KARTS_PER_RACE), 2)


class RacerGame(Game):
    """An episode is a minute on a new track, from behind a teacher. Its return is the fitness in traffic, a second."""

    world = RACER
    least_gain = 5.0
    spec = Spec(
        name=RACER,
        senses=SENSES,
        actions=ACTIONS,
        max_steps=_SECONDS * _USUAL.decisions_per_second,
        decisions_per_second=_USUAL.decisions_per_second,
        groups=SENSE_GROUPS,
    )

    def __init__(self, tracks: Sequence[Track] = ()) -> None:
        """`tracks` are those to train on."""
        self.tracks = tracks

    @classmethod
    def of_agent(cls, agent: Agent, notify: Notify) -> Self:
        return cls()

    def batch(self, count: int, *, is_drawn: bool = False) -> Batch:
        raise InputError(f"{self.world} cannot be stepped")

    def play_fused(self, who: Contestant, genomes: Floats | None, episodes: Round) -> Played | None:
        if not isinstance(agent := who, Agent):
            return None
        genomes = agent.genome[None] if genomes is None else genomes
        driver, played = Driver.of(agent), []
        for first in range(0, len(episodes), KARTS_PER_RACE // 2):
            tracks = [unseen_track(seed) for seed in episodes.seeds[first : first + KARTS_PER_RACE // 2].tolist()]
            start = StartingGrid(track=_PAIR % len(tracks), station=4 * _IS_AHEAD, heat=_PAIR, car=dict(driver.car))
            staged = Staged(start, np.where(_IS_AHEAD, Who.TEACHER, Who.LEARNER))
            scenario = staged.scenario(Atlas(tracks, racing=True), driver.game, _SECONDS)
            waves, own = scenario.run(plan_of(agent.network), genomes), np.s_[:, : 2 * len(tracks) : 2]
            more = {
                "score": racer_fitness.racing(waves, _USUAL)[own] / _SECONDS,
                "speed": waves["race"]["progress"][own].astype(float) / _SECONDS,
                "passed": racer_fitness.places_gained(waves)[own],
            }
            steps = np.full(more["score"].shape, scenario.ticks // driver.game.decision_ticks)
            played.append(Played((0,), np.zeros(len(tracks), np.int64), more["score"][..., None], steps, more=more))
        return Played.joined(played)

    def sensed(self, agent: Agent, seed: int) -> Floats:
        return sensed_alone(Driver.of(agent), unseen_track(seed), seed)


def recipe(game: RacerGame) -> Recipe:
    def task(settings: RacerSettings, resumed: Path | None) -> RacerTask:
        return RacerTask(settings, game.tracks or (tracks_of_run(resumed) if resumed else ()))

    return Recipe(RacerSettings, lambda _: {RACER: PRESET}, task)
