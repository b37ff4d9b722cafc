"""The kart as a game. It keeps its own fused kernel, and its own way of training."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np

from evoarena import seeds
from evoarena.brains.agent import Agent
from evoarena.brains.forward import plan_of
from evoarena.errors import Notify
from evoarena.games.batch import Indices
from evoarena.games.game import Game
from evoarena.games.rounds import Contestant, Numbers, Played, Round
from evoarena.games.spec import Spec
from evoarena.kernels.lanes import WIDTH, Floats
from evoarena.learners.evolution.task import Recipe
from evoarena.worlds.kart.drivers import Driver
from evoarena.worlds.kart.kart_settings import GameSettings, KartSettings, presets_for
from evoarena.worlds.kart.sim.kart_channels import ACTION_ACTIVATIONS, ACTIONS, SENSE_GROUPS, SENSES
from evoarena.worlds.kart.sim.scenarios import KARTS, Scenario, alone
from evoarena.worlds.kart.sim.simulator import Waves
from evoarena.worlds.kart.sim.wave_batch import WaveBatch
from evoarena.worlds.kart.skills.beats import scales_of
from evoarena.worlds.kart.tracks.atlas import Atlas
from evoarena.worlds.kart.tracks.generator import unseen_track
from evoarena.worlds.kart.tracks.stored_tracks import tracks_of_run
from evoarena.worlds.kart.tracks.track import Track
from evoarena.worlds.kart.training import skill_fitness
from evoarena.worlds.kart.training.apart import task_for
from evoarena.worlds.kart.training.kart_task import GOOD_SPEED, KartTask, results_of

_SECONDS = 60
_SCORING = KartSettings()


def kart_spec(rules: GameSettings, seconds: float, karts: int = 1) -> Spec:
    """The kart's Spec. The actions that score the answers are logits, so they have no bounds."""
    return Spec(
        name="kart",
        senses=SENSES,
        actions=ACTIONS,
        max_steps=rules.ticks(seconds) // rules.decision_ticks,
        players=karts,
        decisions_per_second=rules.decisions_per_second,
        groups=SENSE_GROUPS,
        ranges=tuple((-math.inf, math.inf) if kind == "linear" else (-1.0, 1.0) for kind in ACTION_ACTIVATIONS),
    )


def _rules_of(agent: Agent) -> GameSettings:
    return Driver.of(agent).game.model_copy(update={"question_seconds": 0.5, "respawn": False})


def _scenario(starts: list[int], rules: GameSettings) -> Scenario:
    """A wave with a kart for each seed, whose track and questions follow from that seed alone."""
    atlas = Atlas([*map(unseen_track, starts)])
    scenario = Scenario(atlas, alone(KARTS % len(starts)), rules, np.random.default_rng(0), ticks=rules.ticks(_SECONDS))
    for lane, start in enumerate(starts):
        scenario.deal_questions(lane, rules, seeds.stream(start, "unseen questions"))
    return scenario


class KartBatch(WaveBatch):
    """Driving and right answers are rewarded as they happen, and the beat at the end."""

    def __init__(self, spec: Spec, count: int, rules: GameSettings) -> None:
        super().__init__(spec, count, KARTS[:, None], rules.decision_ticks)
        self._rules = rules
        self._questions = rules.ticks(_SECONDS) / rules.ticks(rules.question_seconds)

    def _scenario(self, seeds: list[int]) -> Scenario:
        return _scenario(seeds, self._rules)

    def _earned(self, waves: Waves, seeds: Indices, *, is_final: bool) -> Numbers:
        if is_final:
            return results_of(waves, _SCORING, scales_of(seeds))["score"]
        driving = skill_fitness.driving(waves, _SCORING) / (_SECONDS * GOOD_SPEED)
        return np.asarray(driving + waves["quiz"]["correct"] / self._questions)


class KartGame(Game):
    """An episode is a minute alone on a new track, and its return is the score that validation uses.

    The episode's seed decides the track, the questions and the voice.
    """

    world = "kart"
    least_gain = 0.5  # as much as 5 m/s, or half of the questions
    spec = kart_spec(GameSettings(), _SECONDS)

    def __init__(self, tracks: Sequence[Track] = (), rules: GameSettings | None = None) -> None:
        """`tracks` are for training, and `rules` apply to the game's batches."""
        self.tracks = tracks
        self._rules = rules or GameSettings()
        self.spec = kart_spec(self._rules, _SECONDS)

    @classmethod
    def of_agent(cls, agent: Agent, notify: Notify) -> Self:
        return cls(rules=_rules_of(agent))

    def batch(self, count: int, *, is_drawn: bool = False) -> KartBatch:
        return KartBatch(self.spec, count, self._rules)

    def play_fused(self, who: Contestant, genomes: Floats | None, episodes: Round) -> Played | None:
        """An agent plays under the rules that it was trained with."""
        if not isinstance(agent := who, Agent) or episodes.max_steps:
            return None
        genomes = agent.genome[None] if genomes is None else genomes
        rules = _rules_of(agent)
        played = []
        for first in range(0, len(episodes), WIDTH):
            starts = episodes.seeds[first : first + WIDTH]
            scenario = _scenario(starts.tolist(), rules)
            waves = scenario.run(plan_of(agent.network), genomes)
            results = results_of(waves, _SCORING, scales_of(np.resize(starts, WIDTH)))
            more = {name: results[name][:, : len(starts)] for name in ("score", "speed", "algebra", "beat")}
            steps = np.full(more["score"].shape, scenario.ticks // rules.decision_ticks)
            played.append(Played((0,), np.zeros(len(starts), np.int64), more["score"][..., None], steps, more=more))
        return Played.joined(played)


def recipe(game: KartGame) -> Recipe:
    def task(settings: KartSettings, resumed: Path | None) -> KartTask:
        return task_for(settings)(settings, game.tracks or (tracks_of_run(resumed) if resumed else ()))

    return Recipe(KartSettings, presets_for, task)
