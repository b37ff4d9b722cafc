"""A contestant in some seats of a batch: an agent's networks or its search, a scripted player, or random play."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from evoarena.brains.agent import Agent
from evoarena.brains.forward import memory_rows, plan_of
from evoarena.errors import InputError
from evoarena.games.batch import Batch, Flags, Indices
from evoarena.games.moves import keep_within_rules, move_at_random
from evoarena.games.rounds import Contestant, Numbers
from evoarena.games.spec import IDLE, RANDOM, Spec
from evoarena.kernels.dice import keys_of
from evoarena.kernels.lanes import WIDTH, Floats
from evoarena.players.blunders import Weakness, blunder
from evoarena.players.deciding import SeatedNetworks, decide
from evoarena.players.search.searcher import Searcher

NOBODY = -1
_IDLE_OPTIONS = "none", "nothing", "idle", "wait", "stay", "stand", "noop", "no", "off", "pass", "check", "straight"
_ALWAYS = np.zeros(0)  # as the noise of `move_at_random`, an empty array makes every move random


class Seats(ABC):
    """The seats of a batch that one contestant plays.

    `networks[episode, seat]` is NOBODY where another contestant plays. For an agent, it says which network plays.
    """

    def __init__(self, spec: Spec, count: int) -> None:
        self.networks = np.full((count, spec.players), NOBODY, np.int64)
        self.dice = np.zeros((count, spec.players), np.uint64)

    def take(self, episodes: Indices, networks: ArrayLike, seeds: Indices, dice_numbers: ArrayLike) -> None:
        """Take seats in episodes that are beginning. A seat's dice come from the episode's seed and its dice number."""
        self.networks[episodes] = networks
        self.dice[episodes] = keys_of(seeds[:, None], dice_numbers)

    @abstractmethod
    def decide(self, batch: Batch, acting: Flags, actions: Floats) -> int:
        """Write the actions of this contestant's seats that are `acting`.

        Gives the result of `keep_within_rules` for a scripted player, and 0 for any other contestant.
        """


class RandomSeats(Seats):
    def decide(self, batch: Batch, acting: Flags, actions: Floats) -> int:
        move_at_random(batch.controls, batch.legal(), acting & (self.networks >= 0), _ALWAYS, self.dice, actions)
        return 0


class IdleSeats(Seats):
    def decide(self, batch: Batch, acting: Flags, actions: Floats) -> int:
        own = acting & (self.networks >= 0)
        for number, action in enumerate(batch.spec.actions):
            options = [] if isinstance(action, str) else [option.lower() for option in action.options]
            actions[own, number] = next((options.index(name) for name in _IDLE_OPTIONS if name in options), 0)
        keep_within_rules(batch.controls, batch.legal(), own, actions, actions)
        return 0


class ScriptedSeats(Seats):
    def __init__(self, spec: Spec, count: int, name: str) -> None:
        if name not in spec.scripted:
            raise InputError(f"{spec.name} has no player called '{name}'; it has {', '.join([RANDOM, *spec.scripted])}")
        super().__init__(spec, count)
        self._name = name

    def decide(self, batch: Batch, acting: Flags, actions: Floats) -> int:
        if not (own := acting & (self.networks >= 0)).any():
            return 0
        batch.script(self._name, own, self.dice, actions)
        return keep_within_rules(batch.controls, batch.legal(), own, actions, actions)


class NetworkSeats(Seats):
    """Seats that an agent's networks play. `genomes`, if given, replace the agent's own genome.

    A network's number is `genome × roles + role`. `noise` has, for each episode, the share of decisions that are
    random.
    """

    def __init__(
        self, spec: Spec, count: int, agent: Agent, genomes: Floats | None = None, noise: Numbers | None = None
    ) -> None:
        super().__init__(spec, count)
        network, weights = agent.unscaled_networks(genomes)
        plan = plan_of(network)
        rows = memory_rows(network)
        self._noise = noise
        self._memory = np.zeros((count, spec.players, len(rows)), np.float32)
        memory = self._memory.reshape(self.networks.size, len(rows))
        lanes = np.zeros(WIDTH, np.int64)
        temperature = agent.samples + agent.strength_dial.policy_temperature()
        dice = self.dice.reshape(-1)[: None if temperature else 0]
        self._seated_networks = SeatedNetworks(
            plan, weights, self.networks.reshape(-1), rows, memory, plan.new_values(), lanes, dice, temperature
        )

    def __setstate__(self, stored: dict[str, Any]) -> None:
        """Restore what a copy of `_seated_networks` loses: its views of the other tables, and its values' alignment."""
        vars(self).update(stored)
        seated = self._seated_networks
        memory = self._memory.reshape(seated.memory.shape)
        self._seated_networks = seated._replace(
            networks=self.networks.reshape(-1), memory=memory, values=seated.plan.new_values()
        )

    def take(self, episodes: Indices, networks: ArrayLike, seeds: Indices, dice_numbers: ArrayLike) -> None:
        self._memory[episodes] = 0
        if self._noise is None and not len(self._seated_networks.dice):
            self.networks[episodes] = networks
        else:
            super().take(episodes, networks, seeds, dice_numbers)

    def decide(self, batch: Batch, acting: Flags, actions: Floats) -> int:
        rows = acting.size
        legal = batch.legal()
        senses, flags = batch.senses().reshape(rows, -1), legal.reshape(rows, legal.shape[2])
        decide(
            self._seated_networks,
            batch.controls,
            acting.reshape(rows),
            senses,
            flags,
            actions.reshape(rows, -1),
            acting.shape[1],
        )
        if self._noise is not None:
            move_at_random(batch.controls, legal, acting & (self.networks >= 0), self._noise, self.dice, actions)
        return 0


class WeakSeats(NetworkSeats):
    """Seats that an agent's networks play below their full strength."""

    def __init__(self, spec: Spec, count: int, agent: Agent, genomes: Floats | None, noise: Numbers | None) -> None:
        super().__init__(spec, count, agent, genomes, noise)
        dial = agent.strength_dial
        held, errors = np.zeros((2, count, spec.players, len(spec.actions)), np.float32)
        self._weakness = Weakness(dial.hold_chance(), dial.wobble(), dial.wobble_memory(), held, errors, self.dice)

    def take(self, episodes: Indices, networks: ArrayLike, seeds: Indices, dice_numbers: ArrayLike) -> None:
        super().take(episodes, networks, seeds, dice_numbers)
        self._weakness.held[episodes] = np.nan
        self._weakness.errors[episodes] = 0

    def decide(self, batch: Batch, acting: Flags, actions: Floats) -> int:
        super().decide(batch, acting, actions)
        blunder(self._weakness, batch.controls, batch.legal(), acting & (self.networks >= 0), actions)
        return 0


class SearchSeats(Seats):
    """Seats that an agent plays by search. `genomes` and `noise` are as for `NetworkSeats`; `seed` is the search's."""

    def __init__(
        self, spec: Spec, count: int, agent: Agent, genomes: Floats | None, noise: Numbers | None, seed: int
    ) -> None:
        super().__init__(spec, count)
        self._agent = agent
        self._genomes = agent.genome[None] if genomes is None else genomes
        self._noise = noise
        self._seed = seed
        self._searchers: dict[int, Searcher] = {}  # by genome

    def __getstate__(self) -> dict[str, Any]:
        """Leave the searchers out of a copy: they hold addresses, and can be made again."""
        return vars(self) | {"_searchers": {}}

    def _searcher(self, batch: Batch, genome: int) -> Searcher:
        if genome not in self._searchers:
            self._searchers[genome] = Searcher(batch, self._agent, self._genomes[genome], self._seed)
        return self._searchers[genome]

    def decide(self, batch: Batch, acting: Flags, actions: Floats) -> int:
        own = acting & (self.networks >= 0)
        genomes = np.where(own, self.networks // max(len(self._agent.roles), 1), NOBODY)
        for seat in np.flatnonzero(own.any(axis=0)).tolist():
            for genome in np.unique(genomes[own[:, seat], seat]).tolist():
                is_asked = genomes[:, seat] == genome
                dice = self.dice[:, seat].copy()
                chosen = self._searcher(batch, genome).decide(batch, np.where(is_asked, seat, NOBODY), dice)
                self.dice[:, seat] = dice if self._agent.strength < 1 else self.dice[:, seat]
                actions[is_asked, seat, 0] = chosen[is_asked]
        if self._noise is not None:
            move_at_random(batch.controls, batch.legal(), own, self._noise, self.dice, actions)
        return 0


def seats_for(
    spec: Spec, count: int, who: Contestant, genomes: Floats | None = None, noise: Numbers | None = None, seed: int = 0
) -> Seats:
    if isinstance(who, Agent) and who.think:
        return SearchSeats(spec, count, who, genomes, noise, seed)
    if isinstance(who, Agent):
        return (NetworkSeats if who.strength == 1 else WeakSeats)(spec, count, who, genomes, noise)
    if who == IDLE:
        return IdleSeats(spec, count)
    return RandomSeats(spec, count) if who == RANDOM else ScriptedSeats(spec, count, who)
