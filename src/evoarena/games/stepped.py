"""What the games that users bring have in common: episodes that can be stepped, and fitness from their returns."""

from abc import abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from evoarena import seeds
from evoarena.brains.agent import Agent
from evoarena.brains.network import Dense
from evoarena.games.base import Game
from evoarena.games.episode import Episode, Trace, trace
from evoarena.games.episodic import EpisodicTask
from evoarena.games.rounds import Opponent
from evoarena.games.self_play import SelfPlayTask
from evoarena.games.settings import EpisodeSettings, SelfPlaySettings
from evoarena.kernels.lanes import Floats
from evoarena.runs.task import Task

_TRACED_STEPS = 300


class SteppedGame(Game):
    @abstractmethod
    def begin(self, seed: int, *, is_drawn: bool = False) -> Episode:
        """On a worker, like `play`."""

    def trace(self, who: Opponent, seed: int) -> Trace:
        return trace(self.begin(seed), who, seed % self.spec.players, seeds.stream(seed, "trace"), _TRACED_STEPS)

    def sensed(self, agent: Agent, seed: int) -> Floats:
        return self.trace(agent, seed).senses

    @property
    def settings_model(self) -> type[EpisodeSettings]:
        return EpisodeSettings if self.spec.players == 1 else SelfPlaySettings

    def task(self, settings: Any, resumed: Path | None) -> Task:
        return (EpisodicTask if self.spec.players == 1 else SelfPlayTask)(self, settings)

    def blank_agent(self, settings: EpisodeSettings) -> Agent:
        """All of an agent but its weights."""
        spec = self.spec
        network = settings.new_network(len(spec.senses), self._output_layer())
        return Agent(
            world=self.world,
            network=network,
            genome=network.random_genome(seeds.stream(settings.seed, "start", 0)),
            senses=spec.senses,
            actions=spec.outputs,
            decisions_per_second=spec.decisions_per_second,
            controls=spec.actions if spec.options else None,
            game=self.source,
            **self._scalings(),
        )

    def _output_layer(self) -> Dense:
        return Dense(len(self.spec.outputs), self.spec.activations if self.spec.options else "tanh")

    def _scalings(self) -> Mapping[str, Any]:
        """An agent's `inputs` and `outputs`."""
        return {}
