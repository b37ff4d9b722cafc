"""How the kart's costs grow, on one core: with ten times the population, and on a track ten times as long."""

import tracemalloc

import numpy as np

from evoarena import kart
from evoarena.bench.timing import best_rates, one_core
from evoarena.evaluators.threads import Threads
from evoarena.learners.evolution.optimizing import new_optimizer
from evoarena.learners.evolution.scoring import Scorer
from evoarena.worlds.kart.kart_settings import PRESETS, KartSettings
from evoarena.worlds.kart.training.apart import ApartTask
from evoarena.worlds.kart.training.kart_task import KartTask


def epochs_of(population):
    settings = KartSettings.parse(PRESETS["fast"] | {"population_size": population})
    scorer = Scorer(task := ApartTask(settings), Threads(1))
    optimizer = new_optimizer(None, settings, task.search)

    def epoch():
        optimizer.tell((scores := scorer.score(optimizer)).parts)
        return scores.agent_steps

    return epoch


def peak_megabytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def driving_on(kilometres):
    """A ring with a bend every 250 m, so that only its length differs."""
    turn = np.linspace(0, 2 * np.pi, 200 * kilometres, endpoint=False)
    points = (kilometres * 1000 / (2 * np.pi) + 15 * np.sin(4 * kilometres * turn)) * np.exp(1j * turn)
    track = kart.Track.from_points("ring", np.column_stack([points.real, points.imag]))
    task, genomes = KartTask(KartSettings(), [track]), np.tile(kart.load_agent("champion").genome, (16, 1))
    return lambda: sum(task.score(task.measure(genomes, epoch), epoch).agent_steps for epoch in range(8))


def main() -> None:
    populations = {size: epochs_of(size) for size in (96, 960)}
    tracks = {kilometres: driving_on(kilometres) for kilometres in (5, 50)}
    with one_core():
        by_size, by_length = best_rates(populations, rounds=5), best_rates(tracks, rounds=15)
    for size, rate in by_size.items():
        print(f"{size} members: {1e9 / rate:.0f} ns a step, {peak_megabytes(populations[size]):.1f} MB for an epoch")
    for kilometres, rate in by_length.items():
        print(f"{kilometres} km: {1e9 / rate:.0f} ns a step")


if __name__ == "__main__":
    main()
