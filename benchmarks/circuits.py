"""All that a kart agent has learned, measured on a folder of circuits with reference laps.

python benchmarks/circuits.py CIRCUITS teacher champion runs/kart/run-20270101-120000

CIRCUITS holds the CSV files of tracks/ in github.com/TUMFTM/racetrack-database, in a folder named circuits. A
reference-laps.csv beside that folder, or else the one here, lists those that are used. With --fresh 200, each agent
also drives that many generated tracks of the usual kind, and as many tight ones, on which none has trained.
"""

import argparse
import csv
import math
from pathlib import Path
from statistics import mean

from evoarena import kart
from evoarena.worlds.kart.skills.beats import markov_score
from evoarena.worlds.kart.tracks.generator import practice_tracks, tight_tracks

QUESTIONS = 2000
QUIZZES = {"algebra": {}, "every 45 s": {"question_seconds": 45}, "blind": {"blind": "equation"}}
SLOW_KART = 30.0  # m/s


def read_circuits(folder):
    own = folder / "reference-laps.csv"
    with (own if own.exists() else Path(__file__).with_name(own.name)).open() as file:
        references = {row["circuit"]: float(row["reference_lap_s"]) for row in csv.DictReader(file)}
    return kart.load_tracks([folder / f"circuits/{name}.csv" for name in sorted(references)]), references


def fresh_tracks(count):
    """No training or validation draws tracks for these purposes."""
    return {
        "fresh tracks": practice_tracks(0, "benchmark track", count),
        "fresh tight tracks": tight_tracks(0, "tight benchmark track", count),
    }


def total(results, name):
    return sum(getattr(result, name) for result in results)


def on_each(agent, tracks, **options):
    return [kart.evaluate(agent, track=track, seed=number, **options) for number, track in enumerate(tracks)]


def driving(results):
    return (
        f"finished {total(results, 'finished')} of {len(results)}, {total(results, 'barrier_hits')} barrier hits, "
        f"{total(results, 'off_road_share') / len(results):.2%} off the road"
    )


def algebra(results):
    right, answered = total(results, "correct"), total(results, "correct") + total(results, "wrong")
    asked = total(results, "asked")
    return f"{right / asked:.1%} of {asked} right; {right / max(answered, 1):.1%} of the {answered} that it answered"


def beats(results):
    def least(name):
        return min(getattr(result, name) for result in results)

    return (
        f"{total(results, 'beat_score') / len(results):.2f}, against Markov's {markov_score():.2f}; "
        f"on the worst circuit {least('beat_score'):.2f}, {least('on_grid_share'):.1%} on the grid, "
        f"{least('in_scale_share'):.1%} in the scale, {least('pitches')} pitches, {least('spacings')} spacings"
    )


def report(agent, tracks, references, *, each):
    alone = on_each(agent, tracks)
    ratios = {r.track: r.best_lap_s / references[r.track] for r in alone if r.finished}
    for r in alone if each else ():
        yield r.track, f"{ratios.get(r.track, math.nan):.3f}, {driving([r])}"
    yield "alone", f"{mean(ratios.values() or [math.nan]):.3f} of the reference, {driving(alone)}"
    for name, speed in {"slow karts": SLOW_KART, "teachers": 40.0}.items():
        wave = on_each(agent, tracks, rivals=7, rival_speed=speed)
        yield f"behind 7 {name}", f"passed {total(wave, 'passed') / len(wave):.1f}, {driving(wave)}"
    questions = math.ceil(QUESTIONS / len(tracks))
    for name, options in QUIZZES.items():
        yield name, algebra(on_each(agent, tracks, questions=questions, **options))
    yield "beats", beats(alone)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="holds circuits/ and reference-laps.csv")
    parser.add_argument("agents", nargs="+")
    parser.add_argument("--each", action="store_true", help="also print a line a circuit")
    parser.add_argument("--fresh", type=int, default=0, metavar="N", help="also drive N fresh tracks of each kind")
    options = parser.parse_args()
    tracks, references = read_circuits(options.folder)
    fresh = fresh_tracks(options.fresh) if options.fresh else {}
    for agent in options.agents:
        print(agent)
        for name, figures in report(agent, tracks, references, each=options.each):
            print(f"  {name + ':':21} {figures}")
        for name, generated in fresh.items():
            print(f"  {name + ':':21} {driving(on_each(agent, generated))}")


if __name__ == "__main__":
    main()
