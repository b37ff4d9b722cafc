"""The kart as a game. It keeps its own fused kernel, and its own way of training."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np

from evoarena import seeds
from evoarena.brains.agent import Agent
from evoarena.brains.forward import plan_of
from evoarena.errors import Notify
from evoarena.evaluators.base import Evaluator
from evoarena.games.base import Game
from evoarena.games.rounds import Played, Round
from evoarena.games.spec import Spec
from evoarena.kernels.lanes import WIDTH, Floats
from evoarena.worlds.kart.drivers import Driver
from evoarena.worlds.kart.exhibition import sensed_alone
from evoarena.worlds.kart.kart_settings import PRESETS, GameSettings, KartSettings, presets_for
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
        self._tracks, self._presets = tracks, PRESETS

    @classmethod
    def of_agent(cls, agent: Agent, notify: Notify) -> Self:
        return cls()

    def prepare(self, evaluator: Evaluator, asked: Mapping[str, Any], notify: Notify) -> None:
        self._presets = presets_for(asked)

    def play(self, agent: Agent, genomes: Floats, episodes: Round) -> Played:
        rules = Driver.of(agent).game.model_copy(update={"question_seconds": 0.5, "respawn": False})
        ticks, waves = rules.ticks(_SECONDS), []
        for first in range(0, len(episodes), WIDTH):
            starts = episodes.seeds[first : first + WIDTH].tolist()
            start, rng = alone(np.arange(WIDTH) % len(starts)), seeds.stream(starts[0], "unseen questions")
            scenario = Scenario(Atlas([*map(unseen_track, starts)]), start, rules, rng, ticks=ticks)
            results = results_of(scenario.run(plan_of(agent.network), genomes), KartSettings())
            more = {name: results[name][:, : len(starts)] for name in ("score", "speed", "algebra", "beat")}
            waves.append(
                Played(more["score"][..., None], np.full(more["score"].shape, ticks // rules.decision_ticks), more)
            )
        return Played.joined(waves)

    def sensed(self, agent: Agent, seed: int) -> Floats:
        return sensed_alone(Driver.of(agent), unseen_track(seed), seed)

    @property
    def settings_model(self) -> type[KartSettings]:
        return KartSettings

    @property
    def presets(self) -> Mapping[str, Mapping[str, Any]]:
        return self._presets

    def task(self, settings: KartSettings, resumed: Path | None) -> KartTask:
        return task_for(settings)(settings, self._tracks or (tracks_of_run(resumed) if resumed else ()))
