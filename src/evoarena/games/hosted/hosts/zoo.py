"""A parallel or AEC environment of PettingZoo, with the functions that every runtime's adapter has."""

import dataclasses
import importlib
import re
import weakref
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from pettingzoo import ParallelEnv

from evoarena.errors import InputError
from evoarena.games.compiled.importing import import_file
from evoarena.games.gym.actions import MASK, Actions
from evoarena.games.gym.observations import Observations
from evoarena.games.hosted.python_games import ZOO_NAMES
from evoarena.kernels.dice import Dice, keys_of

_TRIALS = 8
_MOST_STEPS = 5000


def _maker(source: str) -> Callable[[], Any]:
    """Import the function or class that makes the environment. `source` is a module or a file, with any `:NAME`."""
    place, name = source.rsplit(":", 1) if ":" in source else (source, "")
    names = vars(import_file(place, lambda _: None) if place.endswith(".py") else importlib.import_module(place))
    if not (name := name or next((name for name in ZOO_NAMES if name in names), "")):
        raise InputError(f"{place} has neither {' nor '.join(ZOO_NAMES)}, so it is no PettingZoo environment")
    maker: Callable[[], Any] = names[name]
    return maker


class _Seats:
    """Seats that share an observation space and an action space. They have their own part of the senses and actions."""

    def __init__(self, seen: Any, done: Any, role: str, firsts: list[int]) -> None:
        self.spaces = seen, done
        self.role = role
        self.is_masked = isinstance(seen, Mapping) and {*seen} == {"observation", MASK}
        self.observations = Observations(
            seen["observation"] if self.is_masked else seen, is_named=True, most_entities=16
        )
        self.actions = Actions(done)
        sizes = len(self.observations.names), len(self.actions.controls), int(self.actions.counts.sum())
        self.senses, self.controls, self.options = (slice(at, at + n) for at, n in zip(firsts, sizes, strict=True))
        self.sensed = np.zeros(sizes[0], np.float32)
        self.write = self.observations.writer(self.sensed)
        self.chosen = np.zeros((1, sizes[1]))
        self.build = self.actions.builder(self.chosen)

    def sense_entries(self, prefix: str) -> list[Any]:
        entries: list[Any] = [prefix + name for name in self.observations.names]
        for start, shape in reversed(self.observations.structures):
            entries[start : start + shape.size] = [dataclasses.replace(shape, name=prefix + shape.name)]
        return entries

    def action_entries(self, prefix: str) -> list[Any]:
        """Describe the actions for the host's first reply. JSON has no infinity, so a missing bound becomes ±1."""
        ranges = np.where(np.isfinite(self.actions.ranges), self.actions.ranges, [-1, 1]).tolist()
        return [
            {"name": prefix + control, "low": low, "high": high}
            if isinstance(control, str)
            else {"name": prefix + control.name, "options": control.options}
            for control, (low, high) in zip(self.actions.controls, ranges, strict=True)
        ]


class _Episode:
    """An environment in use. `seen` has the latest observation and info of each agent that is to act."""

    def __init__(self, env: Any) -> None:
        self.env = env
        self.seen: dict[str, tuple[Any, Any]] = {}


class ZooAdapter:
    """Agents are seats, in the order of `possible_agents`. `metadata` may have "teams", "roles" and "max_steps"."""

    winner = redeal = None
    scripted: Mapping[str, Any] = {}

    def __init__(self, source: str) -> None:
        self._make = _maker(source)
        self._idle = [env := self._make()]
        if not hasattr(env, "possible_agents"):
            raise InputError(f"expected a PettingZoo environment with possible_agents, and got {env!r:.60}")
        self._is_parallel = isinstance(env, ParallelEnv)
        self._agents = list(env.possible_agents)
        stems = [re.sub(r"[_\- ]*\d+$", "", str(agent)) or "agent" for agent in self._agents]
        self._seats = self._seats_of(env, stems)
        kinds = list(dict.fromkeys(self._seats))
        prefixes = [f"{kind.role}." * (len(kinds) > 1) for kind in kinds]
        self.name = str(env.metadata.get("name", "pettingzoo"))
        self.players = len(self._agents)
        self.decisions_per_second = env.metadata.get("render_fps", 10)
        self.senses = [one for kind, at in zip(kinds, prefixes, strict=True) for one in kind.sense_entries(at)]
        self.actions = [one for kind, at in zip(kinds, prefixes, strict=True) for one in kind.action_entries(at)]
        self.notices = list(dict.fromkeys(notice for kind in kinds for notice in kind.observations.notices))
        self._guess_the_rest(env.metadata, stems)

    def _seats_of(self, env: Any, stems: list[str]) -> list[_Seats]:
        seats: list[_Seats] = []
        firsts = [0, 0, 0]
        for agent, stem in zip(self._agents, stems, strict=True):
            spaces = env.observation_space(agent), env.action_space(agent)
            if not (kind := next((other for other in seats if other.spaces == spaces), None)):
                kind = _Seats(*spaces, str(agent) if stem in stems[: len(seats)] else stem, firsts)
                firsts = [kind.senses.stop, kind.controls.stop, kind.options.stop]
            seats.append(kind)
        return seats

    def _guess_the_rest(self, metadata: Mapping[str, Any], stems: list[str]) -> None:
        """Guess the roles, teams and step limit that `metadata` does not give.

        Roles follow from the agents' names. All seats are one team if they earn alike in random play. Otherwise each
        role is a team, or in a game without roles, each seat.
        """
        returns, lengths = zip(*map(self._random_episode, range(_TRIALS)), strict=True)
        has_roles = len(set(stems)) > 1
        is_shared = np.ptp(returns, axis=1).max() < 1e-9 < np.abs(returns).max()
        is_alike = (
            not has_roles
            and self.players > 1
            and np.ptp(returns) > 0
            and np.corrcoef(np.transpose(returns)).min() > 0.9
        )
        by_role = [list(dict.fromkeys(stems)).index(stem) for stem in stems]
        guess = [0] * self.players if is_shared or is_alike else by_role if has_roles else list(range(self.players))
        self.roles = metadata.get("roles", stems if has_roles else None)
        self.teams = metadata.get("teams", guess)
        if "teams" not in metadata and self.players > 1:
            self.notices.append(
                f"From the agents' names and rewards, the teams of {', '.join(map(str, self._agents))} are taken to be "
                f"{guess}. Set metadata['teams'] for others."
            )
        usual = max(lengths) if len(set(lengths)) == 1 else _MOST_STEPS
        self.max_steps = metadata.get("max_steps", usual)
        if "max_steps" not in metadata:
            self.notices.append(
                f"Episodes are cut off after {usual:,} steps. Set metadata['max_steps'] for another limit."
            )

    def _random_episode(self, seed: int) -> tuple[Any, int]:
        rng = np.random.default_rng(seed)
        dice = np.array([seed], np.uint64)
        episode = self.reset(dice)
        returns = np.zeros(self.players)
        steps = 0
        is_over = False
        while not is_over and steps < _MOST_STEPS:
            actions = np.zeros((self.players, len(self.actions)))
            for seat, kind in enumerate(self._seats):
                if self.acting(episode, seat):
                    allowed = np.ones(max(kind.options.stop for kind in self._seats), bool)
                    self.legal(episode, seat, allowed)
                    actions[seat, kind.controls] = kind.actions.random(allowed[kind.options], rng)
            is_over = self.act(episode, actions, returns, dice)
            steps += 1
        return returns, steps

    def reset(self, dice: Dice) -> _Episode:
        """Begin an episode. Its environment is reused once the episode has been collected."""
        episode = _Episode(self._idle.pop() if self._idle else self._make())
        weakref.finalize(episode, self._idle.append, episode.env)
        first = episode.env.reset(seed=int(keys_of(dice, [1])[0]) % 2**31)
        self._look(episode, *(first if self._is_parallel else ()))
        return episode

    def _look(self, episode: _Episode, observations: Any = None, infos: Any = None) -> None:
        env = episode.env
        if self._is_parallel:
            episode.seen = {agent: (observations[agent], infos.get(agent)) for agent in env.agents}
            return
        while env.agents and (env.terminations[env.agent_selection] or env.truncations[env.agent_selection]):
            env.step(None)
        agent = env.agent_selection
        episode.seen = {agent: (env.observe(agent), env.infos.get(agent))} if env.agents else {}

    def acting(self, episode: _Episode, seat: int) -> bool:
        return self._agents[seat] in episode.seen

    def sense(self, episode: _Episode, seat: int, senses: Any) -> None:
        kind = self._seats[seat]
        observation, _ = episode.seen[self._agents[seat]]
        kind.write(observation["observation"] if kind.is_masked else observation)
        senses[kind.senses] = kind.sensed

    def legal(self, episode: _Episode, seat: int, allowed: Any) -> None:
        """Apply the seat's mask. Choices of other seats get only their first option, so that training ignores them."""
        kind = self._seats[seat]
        observation, info = episode.seen[self._agents[seat]]
        mask = observation.get(MASK) if isinstance(observation, Mapping) else None
        mask = (info or {}).get(MASK) if mask is None else mask
        allowed[:] = False
        for other in self._seats:
            counts = other.actions.counts[other.actions.counts > 0]
            allowed[other.options][np.cumsum(counts) - counts] = True
        allowed[kind.options] = True if mask is None else kind.actions.flags(mask, len(allowed[kind.options]))

    def act(self, episode: _Episode, actions: Any, rewards: Any, dice: Dice) -> bool:
        env = episode.env
        moves = {}
        for seat, (agent, kind) in enumerate(zip(self._agents, self._seats, strict=True)):
            if agent in episode.seen:
                kind.chosen[0] = actions[seat, kind.controls]
                moves[agent] = kind.build()[0]
        if self._is_parallel:
            observations, earned, _, _, infos = env.step(moves)
        else:
            env.step(moves[env.agent_selection])
            observations = None
            earned = env.rewards
            infos = None
        for agent, reward in earned.items():
            rewards[self._agents.index(agent)] += reward
        self._look(episode, observations, infos)
        return not episode.seen
