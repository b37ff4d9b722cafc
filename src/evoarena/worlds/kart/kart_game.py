"""The kart as a game. It keeps its own fused kernel, and its own way of training."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np

from evoarena import seeds
from evoarena.brains.agent import Agent
from evoarena.brains.forward import plan_of
from evoarena.errors import InputError, Notify
from evoarena.games.batch import Batch
from evoarena.games.game import Game
from evoarena.games.rounds import Contestant, Played, Round
from evoarena.games.spec import Spec
from evoarena.kernels.lanes import WIDTH, Floats
from evoarena.learners.evolution.task import Recipe
from evoarena.worlds.kart.drivers import Driver
from evoarena.worlds.kart.exhibition import sensed_alone
from evoarena.worlds.kart.kart_settings import GameSettings, KartSettings, presets_for
from evoarena.worlds.kart.sim.kart_channels import ACTIONS, SENSE_GROUPS, SENSES
from evoarena.worlds.kart.sim.scenarios import Scenario, alone
from evoarena.worlds.kart.tracks.atlas import Atlas
from evoarena.worlds.kart.tracks.generator import unseen_track
from evoarena.worlds.kart.tracks.stored_tracks import tracks_of_run
from evoarena.worlds.kart.tracks.track import Track
from evoarena.worlds.kart.training.apart import task_for
from evoarena.worlds.kart.training.kart_task import KartTask, results_of

_SECONDS = 60
_RATE = GameSettings().decisions_per_second


class KartGame(Game):
    """An episode is a minute alone on a new track, and its return is the score of a validation."""

    world = "kart"
    least_gain = 0.5  # as much as 5 m/s, or half of the questions
    spec = Spec(
        name="kart",
        senses=SENSES,
        actions=ACTIONS,
        max_steps=_SECONDS * _RATE,
        decisions_per_second=_RATE,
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
        rules = Driver.of(agent).game.model_copy(update={"question_seconds": 0.5, "respawn": False})
        ticks, waves = rules.ticks(_SECONDS), []
        for first in range(0, len(episodes), WIDTH):
            starts = episodes.seeds[first : first + WIDTH].tolist()
            start, rng = alone(np.arange(WIDTH) % len(starts)), seeds.stream(starts[0], "unseen questions")
            scenario = Scenario(Atlas([*map(unseen_track, starts)]), start, rules, rng, ticks=ticks)
            results = results_of(scenario.run(plan_of(agent.network), genomes), KartSettings())
            more = {name: results[name][:, : len(starts)] for name in ("score", "speed", "algebra", "beat")}
            steps = np.full(more["score"].shape, ticks // rules.decision_ticks)
            waves.append(Played((0,), np.zeros(len(starts), np.int64), more["score"][..., None], steps, more=more))
        return Played.joined(waves)

    def sensed(self, agent: Agent, seed: int) -> Floats:
        return sensed_alone(Driver.of(agent), unseen_track(seed), seed)


def recipe(game: KartGame) -> Recipe:
    def task(settings: KartSettings, resumed: Path | None) -> KartTask:
        return task_for(settings)(settings, game.tracks or (tracks_of_run(resumed) if resumed else ()))

    return Recipe(KartSettings, presets_for, task)
