"""All that a racer has learned, measured on a folder of circuits with reference laps, as for circuits.py.

python benchmarks/racers.py CIRCUITS racer runs/racer/run-20270101-120000
"""

import argparse
import itertools
from dataclasses import replace
from pathlib import Path
from statistics import mean

import numpy as np
from circuits import driving, on_each, read_circuits, total
from scipy.stats import spearmanr

from evoarena import kart, seeds
from evoarena.brains.forward import plan_of
from evoarena.worlds.kart.drivers import Driver
from evoarena.worlds.kart.racer import racer_fitness, starts
from evoarena.worlds.kart.racer.racer_senses import WIDE_BERTH
from evoarena.worlds.kart.sim.scenarios import KARTS, StartingGrid, behind, grid
from evoarena.worlds.kart.sim.wave_state import KARTS_PER_RACE
from evoarena.worlds.kart.tracks.atlas import Atlas
from evoarena.worlds.kart.tracks.generator import tight_tracks, winding_tracks

PACES = (0, 0.25, 0.5, 0.75, 0.9, 1)
CARS = [
    kart.Car(top_speed=top_speed, grip=grip, engine=engine)
    for top_speed, grip, engine in itertools.product((25, 40, 70), (7, 12, 20), (5, 8, 14))
]
MISHAPS, RECOVERY_SECONDS = 200, 8
DUEL_SECONDS = 15


def point_mass_lap(track, car):
    """The time of a flying lap of the centreline at the car's limits, with its grip shared in a circle."""
    bend, step = np.abs(track.curvature), track.spacing
    speed = np.minimum(np.sqrt(car.grip / np.maximum(bend, 1e-9)), car.top_speed)
    for way in (1, -1):
        for here in (way * np.arange(2 * len(speed))) % len(speed):
            spare = max(car.grip**2 - (speed[here] ** 2 * bend[here]) ** 2, 0) ** 0.5
            gain = min(spare, car.engine * (1 - speed[here] / car.top_speed)) if way > 0 else spare
            there = (here + way) % len(speed)
            speed[there] = min(speed[there], (speed[here] ** 2 + 2 * gain * step) ** 0.5)
    return float((step / speed).sum())


def ratio(results, references):
    return mean(result.best_lap_s / references[result.track] if result.finished else np.nan for result in results)


def driven(driver, atlas, start, seconds, who=starts.Who.LEARNER):
    staged = starts.Staged(replace(start, car=dict(driver.car)), np.broadcast_to(who, KARTS_PER_RACE))
    scenario = staged.scenario(atlas, driver.game, seconds, is_versatile=driver.is_versatile)
    return scenario.run(plan_of(driver.network), driver.genome[None])


def order_by_pace(driver, atlas, references):
    """The rank correlations of the order after about two laps with pace and with the grid, and the hard contacts."""
    rng, rows = seeds.stream(0, "paces"), []
    for number, track in enumerate(atlas.tracks):
        paces = rng.permutation(np.linspace(0, 1, KARTS_PER_RACE))
        start = replace(grid(number), dials={"pace": paces})
        race = driven(driver, atlas, start, 2.5 * references[track.name])["race"][0]
        reached = race["origin"] + race["progress"]
        rows.append([spearmanr(paces, reached)[0], spearmanr(race["origin"], reached)[0], race["contacts"].mean()])
    return np.mean(rows, axis=0)


def gap(driver, atlas, references, aggression):
    """Metres between its side and a teacher's while they are level, counted up to WIDE_BERTH."""
    who, races = [starts.Who.LEARNER] + [starts.Who.TEACHER] * 7, []
    for number, track in enumerate(atlas.tracks):
        start = replace(behind(7), track=number, dials={"aggression": aggression})
        races.append(driven(driver, atlas, start, 2 * references[track.name], who)["race"][0])
    crowding, alongside = (sum(race[name][0] for race in races) for name in ("crowding", "alongside"))
    return WIDE_BERTH * (1 - crowding / alongside)


def recovered(driver, atlas):
    rng, kinds = seeds.stream(0, "mishaps"), np.arange(MISHAPS).reshape(-1, KARTS_PER_RACE) % len(starts.MISHAPS)
    cars = {name: np.full(KARTS_PER_RACE, value) for name, value in driver.car}
    waves = [driven(driver, atlas, starts.mishaps(atlas, rng, kind, cars), RECOVERY_SECONDS) for kind in kinds]
    is_racing = racer_fitness.is_racing(np.concatenate(waves))
    each = {name: is_racing[kinds == kind].mean() for kind, name in enumerate(starts.MISHAPS)}
    return each | {"all": is_racing.mean()}


def on_small_tracks(agent, tracks):
    """The barrier hits at all paces, and the tracks on which a higher pace is ever slower."""
    results = [on_each(agent, tracks, pace=pace) for pace in (0, 0.5, 0.75, 0.9, 0.95, 1)]
    laps = np.array([[result.best_lap_s if result.finished else np.inf for result in row] for row in results])
    slower = (np.diff(laps, axis=0) > 0).any(axis=0).sum()
    return f"{driving([*itertools.chain(*results)])}; more pace is slower on {slower} of {len(tracks)}"


def held_places(driver, atlas, aggression):
    """The share of duels that a car of pace 0.75 still leads, with one of pace 1 from 18 m behind; and its contacts."""
    rng, waves = seeds.stream(0, "duels"), []
    for track in np.repeat(range(len(atlas.tracks)), 5):
        stations = rng.integers(atlas.stations[track], size=4).repeat(2) + 6 * (KARTS % 2)
        dials = {"pace": np.where(KARTS % 2, 0.75, 1), "aggression": np.where(KARTS % 2, aggression, 0.5)}
        start = StartingGrid(track=track, station=stations, pace=0.7, heat=KARTS // 2, dials=dials)
        waves.append(driven(driver, atlas, start, DUEL_SECONDS))
    duels = np.concatenate(waves)
    return (racer_fitness.places_gained(duels)[:, 1::2] == 0).mean(), duels["race"]["contacts"][:, 1::2].mean()


def report(agent, tracks, references):
    driver, atlas = Driver.of(agent), Atlas(tracks, racing=True)
    for pace in PACES[::-1]:
        alone = on_each(agent, tracks, pace=pace)
        yield f"pace {pace}", f"{ratio(alone, references):.3f} of the reference, {driving(alone)}"
    for aggression in (0.5, 0, 1):
        races = on_each(agent, tracks, rivals=7, aggression=aggression)
        passed, contacts = (total(races, name) / len(races) for name in ("passed", "contacts"))
        yield (
            f"aggression {aggression}",
            f"passed {passed:.2f} of 7 teachers with {contacts:.2f} hard contacts, at a gap of "
            f"{gap(driver, atlas, references, aggression):.2f} m; {driving(races)}",
        )
    for aggression in (0, 0.5, 1):
        held, contacts = held_places(driver, atlas, aggression)
        yield (
            f"defending at {aggression}",
            f"leads after {DUEL_SECONDS} s in {held:.0%}, with {contacts:.2f} hard contacts",
        )
    yield "tight tracks", on_small_tracks(agent, tight_tracks(0, "benchmark", 200))
    yield "winding tracks", on_small_tracks(agent, winding_tracks(0, "benchmark", 100))
    by_pace, by_grid, contacts = order_by_pace(driver, atlas, references)
    yield (
        "mixed field",
        f"order follows pace by {by_pace:.2f} and grid by {by_grid:.2f}; {contacts:.2f} hard contacts each",
    )
    yield "recovery", ", ".join(f"{name} {share:.1%}" for name, share in recovered(driver, atlas).items())
    ratios, results = [], []
    for car in CARS:
        ideal = {track.name: point_mass_lap(track, car) for track in tracks}
        results += (its := on_each(agent, tracks, car=car))
        ratios += [ratio([result], ideal) for result in its]
    yield f"{len(CARS)} cars", f"{mean(ratios):.3f} of a point mass, at worst {max(ratios):.3f}; {driving(results)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="holds circuits/ and reference-laps.csv")
    parser.add_argument("agents", nargs="+")
    options = parser.parse_args()
    tracks, references = read_circuits(options.folder)
    for agent in options.agents:
        print(agent)
        for name, figures in report(kart.load_agent(agent), tracks, references):
            print(f"  {name + ':':28} {figures}", flush=True)


if __name__ == "__main__":
    main()
