"""One episode, a step at a time from Python: for checking, drawing and playing against."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evoarena.brains.agent import Agent
from evoarena.brains.controls import decode, spans
from evoarena.games.canvas import Canvas
from evoarena.games.rounds import Numbers, Opponent
from evoarena.games.spec import RANDOM, Spec
from evoarena.kernels.lanes import Floats

Picture = Canvas | NDArray[np.uint8] | None
"""Shapes, or pixels as (height, width, 3), or nothing if the game does not draw."""


class Episode(ABC):
    """Any method raises InputError, naming the game's function, if that fails."""

    def __init__(self, spec: Spec) -> None:
        self.spec, self.steps, self.is_over, self.returns = spec, 0, False, np.zeros(spec.players)

    @abstractmethod
    def senses(self, player: int) -> Floats: ...

    def allowed(self, player: int) -> NDArray[np.bool_]:
        """A flag for each option of each choice."""
        return np.ones(self.spec.options, bool)

    def scripted(self, name: str, player: int) -> Floats:
        """What one of the spec's scripted players asks to do."""
        raise KeyError(name)

    def random(self, player: int, rng: np.random.Generator) -> Floats:
        return decode(self.spec.actions, rng.uniform(-1, 1, len(self.spec.outputs)), self.allowed(player))

    def within_rules(self, player: int, actions: ArrayLike) -> Floats:
        """Values beyond ±1 are cut off, and an option that is not allowed gives way to the first that is."""
        wanted, allowed = np.nan_to_num(np.array(actions, np.float32), nan=-1), self.allowed(player)
        for action, (_, options) in enumerate(spans(self.spec.actions)):
            if options is None:
                wanted[action] = np.clip(wanted[action], -1, 1)
            elif not (0 <= wanted[action] < len(allowed[options]) and allowed[options][int(wanted[action])]):
                wanted[action] = allowed[options].argmax()
            else:
                wanted[action] = int(wanted[action])
        return wanted

    def step(self, actions: ArrayLike) -> Numbers:
        """Carry out a row of actions for each player, and give their rewards."""
        rewards, is_over = self._act(np.asarray(actions, np.float32))
        self.steps, self.returns = self.steps + 1, self.returns + rewards
        self.is_over = is_over or self.steps >= self.spec.max_steps
        return rewards

    @abstractmethod
    def _act(self, actions: Floats) -> tuple[Numbers, bool]: ...

    @abstractmethod
    def draw(self) -> Picture: ...


class Player:
    """Whoever takes a seat for one episode."""

    def __init__(self, who: Opponent, seat: int, rng: np.random.Generator) -> None:
        self._who, self._seat, self._rng = who, seat, rng
        self._brain = who.brain() if isinstance(who, Agent) else None

    def decide(self, episode: Episode) -> Floats:
        if self._brain:
            outputs = self._brain.step(episode.senses(self._seat))
            return decode(episode.spec.actions, outputs, episode.allowed(self._seat))
        if self._who == RANDOM:
            return episode.random(self._seat, self._rng)
        return episode.within_rules(self._seat, episode.scripted(str(self._who), self._seat))


class Trace(NamedTuple):
    """What one player sensed and did: a row a step."""

    senses: Floats
    actions: Floats


def trace(episode: Episode, who: Opponent, seat: int, rng: np.random.Generator, most_steps: int) -> Trace:
    """Play on from here, with random players in the other seats."""
    players = [Player(who if n == seat else RANDOM, n, rng) for n in range(episode.spec.players)]
    senses, actions = list[Floats](), list[Floats]()
    while not episode.is_over and len(senses) < most_steps:
        senses.append(episode.senses(seat))
        episode.step(moves := [player.decide(episode) for player in players])
        actions.append(moves[seat])
    return Trace(np.array(senses), np.array(actions))
