"""Evolve the racer and the blocker that the pod champion starts its search from.

python tools/evolve_pod_instincts.py --epochs 5000 --out src/evoarena/worlds/pods
"""

import argparse
import functools
from pathlib import Path

import numpy as np

from evoarena import Agent, seeds
from evoarena.evaluators.threads import Threads, dwindling_shares
from evoarena.kernels.compiler import entry_point
from evoarena.kernels.lanes import WIDTH, lane_numbers, load, minimum, store
from evoarena.kernels.maths import length
from evoarena.kernels.records import aligned_zeros, dtype_of, lanewise
from evoarena.optimizers import MirroredES
from evoarena.worlds.pods.instinct import ACTIONS, NETWORK, ROLES, SENSES, new_buffers, react
from evoarena.worlds.pods.maps import draw_map
from evoarena.worlds.pods.rules import PODS
from evoarena.worlds.pods.sketch import Flyer, find_goals, play_turn, progress, route_of

POPULATION, HEATS, TURNS, GOALS = 192, 4, 70, 24
SOLO_LANES = 1  # of the first heat, so that the racer also learns time attack
SHAPED_EPOCHS = 400  # in which the blocker is also paid for being near the foe's way
SNAPSHOT_EPOCHS = 100


@entry_point
def spar(starts, flyers, route, teams, rivals, buffers, results):
    """Each team's sums: its racer's progress, the rival's, and its blocker's distance from the action."""
    for member in range(len(teams)):
        result = results[member]
        for heat in range(len(starts)):
            solid = lane_numbers() >= (0.0 if heat else SOLO_LANES)
            for index in range(PODS):
                flyers[index] = starts[heat, index]
                find_goals(lanewise(flyers[index]), route)
            racer, blocker, foe = lanewise(flyers[0]), lanewise(flyers[1]), lanewise(flyers[2])
            ours, theirs = progress(racer), progress(foe)
            for _ in range(TURNS):
                for index in range(PODS):
                    weights = teams[member, index] if index < 2 else rivals[heat, index - 2]
                    react(flyers, index, index % 2 == 0, weights, buffers, solid)
                play_turn(flyers, route, solid)
                to_goal = length(foe.second.x - blocker.x, foe.second.y - blocker.y)
                store(result, 2, load(result, 2) + minimum(to_goal, length(foe.x - blocker.x, foe.y - blocker.y)))
            store(result, 0, load(result, 0) + progress(racer) - ours)
            store(result, 1, load(result, 1) + progress(foe) - theirs)


def scatter(rng):
    """Pods in mid-race, on another map in each lane."""
    starts = aligned_zeros((HEATS, PODS), dtype_of(Flyer))
    route = np.concatenate([route_of(draw_map(rng), GOALS) for _ in range(WIDTH)], axis=1)
    points = route[0] + 1j * route[1]
    shape = (HEATS, PODS, WIDTH)
    column = rng.integers(1, 7, shape)
    together = rng.random((HEATS, 1, WIDTH)) < 0.3
    column = np.where(together, column[:, :1], column) + np.arange(WIDTH) * (GOALS + 3)
    leg = points[column] - points[column - 1]
    place = (
        points[column - 1]
        + leg * rng.uniform(0, 0.7, shape)
        + 900 * (rng.normal(size=shape) + 1j * rng.normal(size=shape))
    )
    heading = leg / abs(leg) * np.exp(1j * rng.normal(0, 0.9, shape))
    velocity = heading * np.exp(1j * rng.normal(0, 0.7, shape)) * rng.uniform(0, 600, shape)
    starts["column"], starts["x"], starts["y"] = column, place.real, place.imag
    starts["vx"], starts["vy"] = velocity.real, velocity.imag
    starts["heading"]["x"], starts["heading"]["y"] = heading.real, heading.imag
    return starts, route


def play(starts, route, teams, rivals, share):
    results = aligned_zeros((len(teams[share]), 3, WIDTH))
    spar(starts, aligned_zeros((PODS,), starts.dtype), route, teams[share], rivals, new_buffers(), results)
    return results.mean(axis=2) / (HEATS * TURNS)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--epochs", type=int, required=True)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    optimizer = MirroredES(
        lambda rng: 0.5 * np.concatenate([NETWORK.random_genome(rng) for _ in ROLES]),
        seed=options.seed,
        population_size=POPULATION,
        sigma=0.06,
        learning_rate=0.02,
        half_life=1000,
        weight_decay=0.02,
        credit=np.repeat([[1, 0.5], [0.5, 1]], NETWORK.genes, axis=1),
    )
    snapshots, recent = [], []
    with Threads(options.workers) as threads:
        for epoch in range(options.epochs):
            rng, centre = seeds.stream(options.seed, "sparring", epoch), optimizer.best.reshape(len(ROLES), -1)
            if epoch % SNAPSHOT_EPOCHS == 0:
                snapshots.append(centre)
            # Half of the rivals are older selves, so that it does not only learn to beat its present self.
            older = [snapshots[rng.integers(len(snapshots) // 4, len(snapshots))] for _ in range(HEATS // 2)]
            rivals, teams = (
                np.array([centre] * (HEATS - len(older)) + older),
                optimizer.ask().reshape(POPULATION, 2, -1),
            )
            work = functools.partial(play, *scatter(rng), teams, rivals)
            ours, theirs, away = np.concatenate(threads.map(work, dwindling_shares(POPULATION, threads.workers))).T
            optimizer.tell([ours, -theirs - 0.1 * max(1 - epoch / SHAPED_EPOCHS, 0) * away])
            recent.append((ours.mean(), theirs.mean(), away.mean()))
            if (epoch + 1) % (5 * SNAPSHOT_EPOCHS) == 0 or epoch + 1 == options.epochs:
                print(
                    f"epoch {epoch + 1}: progress a turn, the rival's, blocker's distance:",
                    np.mean(recent, axis=0).round(),
                    flush=True,
                )
                recent.clear()
                for role, genome in zip(ROLES, optimizer.best.reshape(len(ROLES), -1), strict=True):
                    channels = {"senses": SENSES, "actions": ACTIONS, "decisions_per_second": 1}
                    about = {"epoch": epoch + 1, "seed": options.seed}
                    Agent(world="pods", network=NETWORK, genome=genome, about=about, **channels).save(
                        options.out / f"{role}.json"
                    )


if __name__ == "__main__":
    main()
