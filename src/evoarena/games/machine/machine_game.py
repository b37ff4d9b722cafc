"""A game whose rules are functions in machine code, whichever language they came from."""

from abc import abstractmethod
from pathlib import Path
from typing import Self

from evoarena.brains.agent import Agent
from evoarena.errors import InputError, Notify
from evoarena.games.game import Game
from evoarena.games.machine.fused import play_fused
from evoarena.games.machine.machine_batch import MachineBatch, MachineRules
from evoarena.games.rounds import Contestant, Played, Round
from evoarena.kernels.lanes import Floats


class MachineGame(Game):
    is_checked = True
    audit_episodes = 840  # which any number of teams up to eight divides

    @classmethod
    @abstractmethod
    def from_file(cls, source: str, notify: Notify) -> Self: ...

    @classmethod
    def of_agent(cls, agent: Agent, notify: Notify) -> Self:
        if agent.game is None:
            raise InputError("the agent does not say which file its game is in; name that with --game")
        try:
            return cls.from_file(agent.game, notify)
        except InputError as error:
            is_there = Path(agent.game).exists() or Path(agent.game.rpartition(":")[0]).is_file()
            advice = "" if is_there else ". If it has moved, name it with --game"
            raise InputError(f"the agent's game: {error}{advice}") from None

    @property
    @abstractmethod
    def rules(self) -> MachineRules: ...

    def batch(self, count: int, *, is_drawn: bool = False) -> MachineBatch:
        return MachineBatch(self.rules, count)

    def play_fused(self, who: Contestant, genomes: Floats | None, episodes: Round) -> Played | None:
        return play_fused(self.rules, who, genomes, episodes)
