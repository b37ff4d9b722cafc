"""Training with skills together and `subnetworks`: one connected network, whose search starts from three tied ones.

A weight is the sum of its subnetwork's weight, if it has one, and a free variable of its own. The free variables vary
`cross_talk` times as much as the others, and they alone connect the skills.
"""

import numpy as np

from evoarena.kernels.lanes import Floats
from evoarena.learners.evolution.task import Search
from evoarena.worlds.kart.kart_settings import KartSettings
from evoarena.worlds.kart.sim.simulator import Waves
from evoarena.worlds.kart.skills.beats import Numbers
from evoarena.worlds.kart.training import skill_fitness
from evoarena.worlds.kart.training.kart_task import KartTask
from evoarena.worlds.kart.training.subnetworks import search_apart, subnetworks_of
from evoarena.worlds.kart.training.wiring import BEAT, DRIVE


class ConnectedTask(KartTask):
    @staticmethod
    def search_of(settings: KartSettings) -> Search:
        apart, genes = search_apart(settings), settings.network.genes
        subnetworks = subnetworks_of(settings)
        tied = subnetworks[-1].variables.stop

        def start(rng: np.random.Generator) -> Floats:
            return np.concatenate([apart.start(rng), settings.cross_talk * settings.network.random_genome(rng)])

        def decode(variables: Floats) -> Floats:
            return apart.decode(variables[..., :tied]) + variables[..., tied:]

        credit = np.zeros((len(subnetworks), tied + genes))
        for skill, one in enumerate(subnetworks):
            credit[skill, one.variables] = 1
        credit[:, tied:] = 1
        credit *= [[settings.drive_weight], [settings.algebra_weight], [settings.beat_weight]]
        return Search(start, np.append(apart.scale, np.full(genes, settings.cross_talk)), credit, decode)

    def channels(self, genomes: Floats, epoch: int) -> Numbers:
        return super().channels(self.search.decode(genomes), epoch)

    def _fitness(self, waves: Waves, epoch: int) -> Numbers:
        channels = super()._fitness(waves, epoch)
        channels[DRIVE] += skill_fitness.exit_bonus(waves, self.settings, self.atlas)
        channels[BEAT] = skill_fitness.practising(waves, self.settings.strictness(epoch))
        return channels
