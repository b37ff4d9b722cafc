"""`Player`: an agent, a scripted player or random play, for the seats of an `Env`."""

import dataclasses

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evoarena.brains.agent import Agent
from evoarena.brains.controls import chances, option_counts
from evoarena.brains.dial import Dial
from evoarena.errors import InputError
from evoarena.evaluators.choosing import open_evaluator
from evoarena.games.env import Env
from evoarena.games.spec import Spec
from evoarena.kernels.lanes import Floats
from evoarena.matches.calibration import calibration_of
from evoarena.matches.runner import Runner
from evoarena.players.contestants import SeatPlayer, check_has_dial, contestant_of, thinking
from evoarena.runs.agents import AgentSource


class Player:
    """Chooses actions in an `Env`. `agent` is an Agent, its file or its run, a scripted player's name, or "random".

    A player has a separate memory for each episode and seat, which is cleared when the episode is reset. So call
    `decide` once a step for each seat, and give each Env its own player. `seed` seeds the player's random moves.

    An agent from the value learner searches `think` positions for each move, by default as many as its file says. With
    0 it plays by its policy alone. `think_ms` ends a search after that many milliseconds; moves are then not
    repeatable.

    `strength`, from 0 to 1, makes an agent play worse on purpose. The default is the agent's own strength, usually 1.
    The first decision at a strength below 1 takes some seconds, since matches are played to calibrate the agent's dial.
    """

    def __init__(
        self,
        agent: AgentSource,
        *,
        think: int | None = None,
        think_ms: float | None = None,
        strength: float | None = None,
        seed: int = 0,
    ) -> None:
        self._who = thinking(contestant_of(agent), think, think_ms)
        self._seed = seed
        self._seats: dict[tuple[Spec, int, int], SeatPlayer] = {}
        self._env: Env | None = None  # the Env of the latest decision
        self._dial: Dial | None = None  # follows a person's results, for `adapt`
        self._changes = 0  # of strength during play; added to the seed, so that random moves do not repeat
        if strength is not None:
            self.strength = strength

    @property
    def strength(self) -> float:
        """The strength dial, from 0 to 1. Set it between episodes, since a change clears the player's memory."""
        return self._who.strength if isinstance(self._who, Agent) else 1.0

    @strength.setter
    def strength(self, strength: float) -> None:
        check_has_dial(self._who, strength)
        if isinstance(self._who, Agent) and strength != self._who.strength:
            self._who = dataclasses.replace(self._who, strength=float(strength))
            self._changes += bool(self._seats)
            self._seats.clear()

    def adapt(self, points: float) -> float:
        """Move the strength to where a person should win half of the games, and return the new strength.

        Call this after each game with the person's points: 1 for a win, 0.5 for a draw and 0 for a loss.
        """
        check_has_dial(self._who, 0)
        if not isinstance(points, int | float | np.number | np.bool_) or not 0 <= points <= 1:
            raise InputError(f"points must be from 0 for a loss to 1 for a win, not {points!r}")
        if self._env is None:
            raise InputError("a player adapts to the result of a game, and this one has not played yet")
        self._dial = self._dial or self._calibrated(self._env).strength_dial
        self._dial.set_strength(self.strength)
        self.strength = self._dial.adapt(float(points))
        return self.strength

    def _calibrated(self, env: Env) -> Agent:
        assert isinstance(self._who, Agent)
        if not self._who.dial:
            with open_evaluator(1, None, in_processes=env._game.needs_processes) as evaluator:
                dial = calibration_of(self._who, Runner(env._game, evaluator), env._notify)
            self._who = dataclasses.replace(self._who, dial=dial)
        return self._who

    def decide(self, env: Env, seat: int = 0) -> Floats:
        """Return the seat's actions, indexed by [episode, k].

        In an episode where the seat does not act now, the actions are 0 and the player's memory does not change.
        """
        if not isinstance(env, Env):
            raise InputError(f"a player decides for an Env, and got a {type(env).__name__}")
        if not isinstance(seat, int | np.integer) or not 0 <= seat < env.players:
            raise InputError(f"seat must be 0 to {env.players - 1}, not {seat!r}")
        batch = env._batch
        self._env = env
        if (key := (batch.spec, env.count, seat)) not in self._seats:
            if isinstance(self._who, Agent):
                env._game.check_fits(self._who)
            who = self._calibrated(env) if self.strength < 1 else self._who
            self._seats[key] = SeatPlayer(batch, who, seat, self._seed + self._changes)
        actions = np.zeros_like(batch.actions)
        self._seats[key].decide(batch, actions)
        return actions[:, seat].copy()

    def probabilities(
        self, senses: ArrayLike, allowed: ArrayLike | None = None, *, role: str | None = None
    ) -> NDArray[np.float64]:
        """Return an agent's chance of taking each option of each choice, at full strength with an empty memory.

        `senses` and `allowed` are those of one seat, and may have leading batch axes. An agent with several roles needs
        `role`.
        """
        if not isinstance(self._who, Agent):
            raise InputError(f"only an agent has probabilities, and '{self._who}' is no agent's file or run")
        agent = self._who if role is None else self._who.role(role)
        controls = agent.controls or agent.actions
        rows = np.asarray(senses, np.float32)
        if rows.shape[-1:] != (len(agent.senses),):
            raise InputError(f"expected {len(agent.senses)} senses, and got an array of shape {rows.shape}")
        found = np.zeros((*rows.shape[:-1], sum(option_counts(controls))))
        flags = np.ones(found.shape, bool) if allowed is None else np.asarray(allowed, bool)
        if flags.shape != found.shape:
            raise InputError(f"expected `allowed` of shape {found.shape}, a flag for each option, not {flags.shape}")
        brain = agent.brain()
        for index in np.ndindex(rows.shape[:-1]):
            brain.reset()
            found[index] = chances(controls, brain.step(rows[index]), flags[index], samples=agent.samples)
        return found
