"""A game whose rules are functions in machine code, whichever language they came from."""

from abc import abstractmethod

from evoarena.games.game import FileGame
from evoarena.games.machine.fused import play_fused
from evoarena.games.machine.machine_batch import MachineBatch, MachineRules
from evoarena.games.rounds import Contestant, Played, Round
from evoarena.kernels.lanes import Floats


class MachineGame(FileGame):
    audit_episodes = 840  # divisible by any number of teams up to eight

    @property
    @abstractmethod
    def rules(self) -> MachineRules: ...

    def search_rules(self) -> MachineRules:
        return self.rules

    def batch(self, count: int, *, is_drawn: bool = False) -> MachineBatch:
        return MachineBatch(self.rules, count)

    def play_fused(self, who: Contestant, genomes: Floats | None, episodes: Round) -> Played | None:
        return play_fused(self.rules, who, genomes, episodes)
