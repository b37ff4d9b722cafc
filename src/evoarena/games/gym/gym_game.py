"""A Gymnasium environment as a game."""

import dataclasses
import functools
from collections.abc import Mapping
from typing import Any, Self

from evoarena.brains.agent import Agent
from evoarena.errors import InputError, Notify, needing_extra
from evoarena.evaluators.evaluator import Evaluator
from evoarena.games.game import LONG_WAIT, Game, StepCost
from evoarena.games.gym.gym_settings import PRESET, GymSettings

with needing_extra("gym"):
    from evoarena.games.gym.environments import Environment
    from evoarena.games.gym.gym_batch import GymBatch
    from evoarena.games.gym.observations import numbered
    from evoarena.games.gym.survey import pace, survey

_STEP_LIMIT = "step_limit"  # the key in an agent's `about` for the limit that was chosen when max_steps is 0
_SLOW_STEP = 0.001  # seconds


class GymGame(Game):
    world = "gym"
    settings_model = GymSettings
    preset = PRESET
    step_cost = StepCost.HIGH
    needs_processes = True

    def __init__(self, name: str) -> None:
        self._name = name
        self.configure(PRESET, None)

    @classmethod
    def of_agent(cls, agent: Agent, notify: Notify) -> Self:
        settings = agent.about.get("settings")
        if agent.world != cls.world or not isinstance(settings, dict) or not isinstance(settings.get("preset"), str):
            raise InputError(f"the agent is of the world '{agent.world}', and names no Gymnasium environment")
        game = cls(settings["preset"])
        game.configure(settings, agent)
        return game

    @property
    def name(self) -> str:
        return self._name

    def configure(self, settings: Mapping[str, Any], earlier: Agent | None) -> None:
        """Take the settings.

        `load` reuses the step limit and fixed scaling of `earlier`, as a new survey may differ.
        """
        self._settings = GymSettings.parse({key: settings[key] for key in GymSettings.model_fields if key in settings})
        self._earlier = earlier

    def load(self, evaluator: Evaluator, notify: Notify) -> None:
        settings = self._settings
        earlier = self._earlier
        if ":" in self._name:
            notify(f"Importing {self._name.partition(':')[0]}.")
        environment = Environment.named(self._name, settings.env_kwargs, settings.episode_seconds)
        (self._pace,) = evaluator.map(functools.partial(pace, settings), [environment])
        if self._pace.step_seconds > _SLOW_STEP and self._pace.trial_seconds > LONG_WAIT:
            notify(f"Trying {self._name} with random actions, which takes up to {self._pace.trial_seconds:,.0f} s.")
        limit = earlier.about.get(_STEP_LIMIT) if earlier else None
        surveying = functools.partial(survey, settings, limit if type(limit) is int else None)
        (found,) = evaluator.map(surveying, [environment])
        self._found = found
        self.spec = found.wiring.spec
        self.fingerprint = found.fingerprint
        self.batch_size = found.copies
        if settings.normalisation == "running" and self.spec.plain_senses:
            self.inputs = found.moments.scaling
            self.moments = found.moments
        else:
            self.inputs = (earlier.inputs if earlier and earlier.senses == self.spec.senses else None) or found.fixed
        for notice in found.notices:
            notify(notice)

    def batch(self, count: int, *, is_drawn: bool = False) -> GymBatch:
        return GymBatch(self._found.wiring, count, is_drawn=is_drawn and self._found.can_draw)

    def about(self) -> dict[str, Any]:
        return super().about() | ({} if self._settings.max_steps else {_STEP_LIMIT: self.spec.max_steps})

    def seconds_for(self, episodes: int) -> float:
        seconds = self._pace.step_seconds
        return seconds * self._found.episode_steps * episodes if seconds > _SLOW_STEP else 0.0

    def check_fits(self, agent: Agent) -> None:
        """Also accept an agent whose senses are only numbered, since they are in the same order as the named ones."""
        is_numbered = agent.senses == numbered("observation", len(self.spec.senses))
        super().check_fits(dataclasses.replace(agent, senses=self.spec.senses) if is_numbered else agent)
