"""Tune the heuristic pod bot's parameters in self-play, and print them for worlds/pods/bots/heuristic.py.

python tools/tune_pod_heuristic.py
"""

import functools

import numpy as np

from evoarena import seeds
from evoarena.evaluators.threads import Threads
from evoarena.kernels.compiler import entry_point
from evoarena.optimizers import SeparableCMA
from evoarena.worlds.pods.bots.heuristic import HeuristicParameters, follow_heuristic
from evoarena.worlds.pods.bots.planning import facing_goals
from evoarena.worlds.pods.sim.maps import draw_map
from evoarena.worlds.pods.sim.physics import play_turn
from evoarena.worlds.pods.sim.records import new_commands, new_course, starting_grid
from evoarena.worlds.pods.sim.rule_numbers import LAPS, MAX_TURNS

EPOCHS, POPULATION, MAPS = 150, 48, 30
FIRST_GUESS = np.array([550, 300, 3, 2000, 1.5, 300, 200, 1500, 900, 800, 3500, 1])


@entry_point
def lead(pods, commands, course, first, second):
    """The checkpoints by which the first team is ahead when the race ends."""
    for turn in range(MAX_TURNS):
        follow_heuristic(pods, 0, course, first, commands)
        follow_heuristic(pods, 1, course, second, commands)
        play_turn(pods, commands, course, turn == 0)
        ours, theirs = max(pods[0].progress, pods[1].progress), max(pods[2].progress, pods[3].progress)
        if max(ours, theirs) == course.finish:
            break
    return ours - theirs


def parameters_of(genome):
    """Within a factor of four of the first guess, so that no rule is tuned out of existence."""
    return HeuristicParameters(*(FIRST_GUESS * 4 ** np.tanh(genome.astype(float))).tolist())


def margin(races, rivals, genome):
    """In checkpoints, less a little for straying, which keeps parameters that hardly matter from drifting."""
    own, commands, total = parameters_of(genome), new_commands(), 0
    for (course, grid), rival in zip(races, rivals, strict=True):
        total += lead(grid.copy(), commands, course, own, rival) - lead(grid.copy(), commands, course, rival, own)
    return total / (2 * len(races)) - 0.03 * float((genome**2).sum())


def main():
    optimizer = SeparableCMA(lambda _: np.zeros(len(FIRST_GUESS)), population_size=POPULATION, sigma=0.3)
    history = []
    with Threads() as threads:
        for epoch in range(EPOCHS):
            rng = seeds.stream(0, "tuning", epoch)
            courses = [new_course(draw_map(rng), LAPS) for _ in range(MAPS)]
            races = [(course, facing_goals(starting_grid(course), 0)) for course in courses]
            history.append(parameters_of(optimizer.best))
            rivals = [history[int(len(history) * rng.random() ** 2)] for _ in races]
            optimizer.tell(threads.map(functools.partial(margin, races, rivals), list(optimizer.ask())))
    print(f"{margin(races, history[:1] * MAPS, optimizer.best):.1f} checkpoints ahead of the first guess, with:")
    for name, value in parameters_of(optimizer.best)._asdict().items():
        print(f"{name} = {value:.3g}")


if __name__ == "__main__":
    main()
