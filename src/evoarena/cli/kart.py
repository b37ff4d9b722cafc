"""`evoarena kart`."""

import dataclasses
import statistics
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

import evoarena
from evoarena.cli import options
from evoarena.cli.output import clock, compiling_notice, notify, print_json, print_table, report_training, say
from evoarena.cli.training import TrainingOptions, training_command
from evoarena.errors import InputError

if TYPE_CHECKING:
    from evoarena import Progress, TrainResult
    from evoarena.kart import Evaluation

app = typer.Typer(
    help="Karts that drive, answer algebra and play beats.",
    epilog="Example: evoarena kart train --for 60s",
    no_args_is_help=True,
)


_COMPARED_TRACKS = 20
_COUNTS = ("barrier_hits", "asked", "correct", "wrong", "passed", "contacts")


@app.command(epilog="Example: evoarena kart train --track circuits/ --for 5m --fresh --set population_size=256")
@training_command
def train(
    training: TrainingOptions,
    preset: Annotated[
        str | None,
        Option(
            metavar="fast|classic|racer",
            help="The settings to start from; fast by default. A racer only drives, without algebra or beats.",
        ),
    ] = None,
    car: options.Car = None,
    tracks: options.Tracks = None,
    scale: options.Scale = 1.0,
    realtime: Annotated[
        bool, Option("--realtime", help="Slow training down, so that a simulated second takes a real second.")
    ] = False,
    json: options.Json = False,
) -> None:
    """Evolve a kart, for a minute unless --for or --epochs is given. Ctrl-C saves and stops."""
    with training.arguments(_status) as chosen:
        result = evoarena.kart.train(
            preset=preset, car=car, tracks=tracks or (), scale=scale, realtime=realtime, **chosen
        )
    _report_training(result, json)


def _status(progress: "Progress") -> str:
    row = progress.row
    if "champion_passed" in row:
        skills = f"passes {row['champion_passed']:.1f} of 7  recovers {row['champion_recovered']:.0%}"
    else:
        skills = f"algebra {row['champion_algebra']:.0%}  beat {row['champion_beat']:.2f}"
    return (
        f"epoch {row['epoch']}  drive {row['champion_speed']:.1f} m/s  {skills}  "
        f"{progress.steps_per_second / 1e6:.2f}M network passes/s  "
        f"{clock(progress.seconds_left)} left"
    )


def _report_training(result: "TrainResult", as_json: bool) -> None:
    from evoarena.worlds.kart.drivers import Driver
    from evoarena.worlds.kart.tracks.generator import BUILT_IN
    from evoarena.worlds.kart.tracks.stored_tracks import tracks_of_run

    tracks = tracks_of_run(result.run)[:_COMPARED_TRACKS] or evoarena.kart.load_tracks(BUILT_IN)
    champion = Driver.of(result.champion)
    rate = None if champion.is_racer else 0.5
    ours, teachers = (
        [evoarena.kart.evaluate(driver, track=track, question_seconds=rate, car=champion.car) for track in tracks]
        for driver in (result.champion, "teacher")
    )
    if not as_json:
        _print_comparison(ours, teachers)
    report_training(result, as_json, champion=_combined(ours), teacher=_combined(teachers))


def _print_comparison(ours: list["Evaluation"], teachers: list["Evaluation"]) -> None:
    from evoarena.worlds.kart.skills.beats import markov_score

    print_table(
        ["track", "champion", "teacher", "ratio", "barrier hits", "off road"],
        (
            [
                *(mine.track, _lap(mine), _lap(theirs)),
                f"{mine.best_lap_s / theirs.best_lap_s:.2f}" if mine.best_lap_s and theirs.best_lap_s else "",
                *(str(mine.barrier_hits), f"{mine.off_road_share:.1%}"),
            ]
            for mine, theirs in zip(ours, teachers, strict=True)
        ),
    )
    if (total := _combined(ours))["asked"]:
        say(f"Algebra: {total['correct'] / total['asked']:.0%} right, where guessing gets 20%.")
        say(f"Beats: {total['beat_score']:.2f}, where a Markov walk gets {markov_score():.2f}.")


@app.command("eval", epilog="Example: evoarena kart eval champion --track harbour --questions 500 --blind equation")
def evaluate(
    agent: Annotated[
        str, Argument(help="A run folder, an agent file, or a built-in kart: teacher, champion or racer.")
    ],
    tracks: options.Tracks = None,
    scale: options.Scale = 1.0,
    laps: Annotated[int, Option(help="The number of laps to drive, from a standing start.")] = 2,
    questions: Annotated[
        int | None, Option(help="Ask exactly this many algebra questions while the kart drives.")
    ] = None,
    question_seconds: Annotated[
        float | None, Option(help="The seconds between questions; by default as in training.")
    ] = None,
    blind: Annotated[
        list[str] | None,
        Option(
            metavar="GROUP",
            help="Set a group of senses to zero; repeatable. A kart's groups are exteroception, proprioception, "
            "navigation, algebra, beat, clock and equation."
            " A racer's are motion, road, line, car, dials, rivals, steering and drift.",
        ),
    ] = None,
    rivals: Annotated[int, Option(help="Start behind this many rival karts, up to 7. The teacher drives them.")] = 0,
    rival_speed: Annotated[
        float,
        Option(help="The rivals' top speed in m/s. With --car, it is scaled in proportion to that car's top speed."),
    ] = 40.0,
    car: options.Car = None,
    pace: Annotated[float | None, Option(help="For a racer: how fast it drives, from 0 to 1; by default 1.")] = None,
    aggression: Annotated[
        float | None, Option(help="For a racer: how boldly it passes and defends, from 0 to 1; by default 0.5.")
    ] = None,
    telemetry: Annotated[
        Path | None, Option(metavar="CSV", help="Write t,x,y,heading,speed at each step to this file.")
    ] = None,
    force: options.Force = False,
    seed: options.Seed = None,
    json: options.Json = False,
) -> None:
    """Measure an agent's laps, algebra and beats, with the network alone in control."""
    from evoarena.worlds.kart.time_trial import DEFAULT_TRACK, telemetry_output

    loaded = evoarena.kart.load_tracks(tracks or DEFAULT_TRACK, scale=scale, notify=notify)
    if telemetry and len(loaded) > 1:
        raise InputError(f"--telemetry records one track, and {len(loaded)} were given")
    if telemetry:
        telemetry_output(telemetry, agent, tracks or (), force=force)
    with compiling_notice():
        results = [
            evoarena.kart.evaluate(
                agent,
                track=track,
                laps=laps,
                questions=questions,
                question_seconds=question_seconds,
                blind=blind or (),
                rivals=rivals,
                rival_speed=rival_speed,
                seed=(seed or 0) + index,
                telemetry=telemetry,
                force=force,
                car=car,
                pace=pace,
                aggression=aggression,
                notify=notify if index == 0 else lambda _: None,
            )
            for index, track in enumerate(loaded)
        ]
    if json:
        each = [dataclasses.asdict(result) for result in results]
        print_json(each[0] if len(each) == 1 else _combined(results) | {"tracks": each})
        return
    total = _combined(results)
    columns = slice(None if total["asked"] or questions == 0 else 4)  # a racer is asked nothing
    print_table(
        ["track", "best lap", "barrier hits", "off road", "asked", "right", "wrong", "beat"][columns],
        (
            [
                *(r.track, _lap(r), str(r.barrier_hits), f"{r.off_road_share:.1%}"),
                *(str(r.asked), str(r.correct), str(r.wrong), f"{r.beat_score:.2f}"),
            ][columns]
            for r in results
        ),
    )
    if answered := total["correct"] + total["wrong"]:
        say(f"It answered {answered / total['asked']:.1%} of the questions, {total['correct'] / answered:.1%} rightly.")
    if rivals:
        say(f"It passed {total['passed']} of {rivals * len(results)} rivals, with {total['contacts']} hard contacts.")


def _lap(result: "Evaluation") -> str:
    return f"{result.best_lap_s:.2f} s" if result.finished else "did not finish"


def _combined(results: list["Evaluation"]) -> dict[str, Any]:
    """Combine the results of several tracks. Counts are summed, and the other figures are averaged."""
    laps = [result.best_lap_s for result in results if result.best_lap_s]
    return {
        "finished": all(result.finished for result in results),
        "best_lap_s": statistics.mean(laps) if len(laps) == len(results) else None,
        **{key: sum(getattr(r, key) for r in results) for key in _COUNTS},
        **{key: statistics.mean(getattr(r, key) for r in results) for key in ("off_road_share", "beat_score")},
    }
