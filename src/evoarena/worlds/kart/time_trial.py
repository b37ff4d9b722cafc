"""Measuring one driver from a standing start: alone on a track, or behind a field of teachers."""

import math
import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from evoarena import seeds
from evoarena.brains.forward import plan_of
from evoarena.display import displayed
from evoarena.errors import InputError, Notify, log
from evoarena.files import StrPath
from evoarena.runs.agents import AgentSource
from evoarena.runs.outputs import Output
from evoarena.worlds.kart.drivers import Driver
from evoarena.worlds.kart.kart_settings import GameSettings
from evoarena.worlds.kart.sim.car import CarSource
from evoarena.worlds.kart.sim.dynamics import TOP_SPEED
from evoarena.worlds.kart.sim.scenarios import Scenario, behind
from evoarena.worlds.kart.sim.simulator import drive
from evoarena.worlds.kart.sim.wave_state import DT, KARTS_PER_RACE, TICKS_PER_SECOND, Drivers
from evoarena.worlds.kart.tracks.atlas import Atlas
from evoarena.worlds.kart.tracks.generator import BUILT_IN
from evoarena.worlds.kart.tracks.track import Track
from evoarena.worlds.kart.tracks.track_files import TrackSource, load_tracks
from evoarena.worlds.kart.training import skill_fitness

DEFAULT_TRACK = next(iter(BUILT_IN))
MAX_HOURS = 72  # beyond this, tallies in float32 would stop counting ticks
MAX_TELEMETRY_HOURS = 4
_CRAWL = 2.0  # m/s; a kart slower than this over all its laps has not finished
_STRIDE = 600 * TICKS_PER_SECOND  # ticks between chances to be interrupted


@displayed
@dataclass(frozen=True)
class Evaluation:
    """What a driver did. `best_lap_s` is None without a whole lap; the shares are from 0 to 1.

    `passed` counts the rivals that were behind the driver when its laps ended. `contacts` counts the times that it
    touched a rival at a closing speed above 2 m/s.
    """

    track: str
    finished: bool
    laps: int
    best_lap_s: float | None
    seconds: float
    barrier_hits: int
    off_road_share: float
    asked: int
    correct: int
    wrong: int
    beat_score: float
    notes: int
    on_grid_share: float
    in_scale_share: float
    pitches: int
    spacings: int
    passed: int
    contacts: int = 0


def evaluate(
    agent: AgentSource,
    *,
    track: TrackSource = DEFAULT_TRACK,
    laps: int = 2,
    questions: int | None = None,
    question_seconds: float | None = None,
    blind: str | Iterable[str] = (),
    rivals: int = 0,
    rival_speed: float = TOP_SPEED,
    seed: int = 0,
    telemetry: StrPath | None = None,
    car: CarSource | None = None,
    pace: float | None = None,
    aggression: float | None = None,
    force: bool = False,
    notify: Notify = log,
) -> Evaluation:
    """Let an agent drive `laps` unaided. It is an Agent, a run folder, a file, "champion", "racer" or "teacher".

    Questions come at the rate that the agent was trained with, or one every `question_seconds`. With `questions`,
    exactly that many are asked, and the kart drives on after its laps, respawning if it must, until the last has
    closed. `blind` names sense groups to zero. Up to seven `rivals` start ahead: teachers, with a top speed of
    `rival_speed` m/s. `telemetry` is a CSV file to write, and `force` lets it replace any file.

    Every driver has the same `car`, given as a Car, its file or its values. The default is the car that the agent was
    trained for. The rivals' top speed is `rival_speed` / 40 times that of the car. `pace` and `aggression` are a
    racer's dials, from 0 to 1. Raises InputError for bad input.
    """
    tracks = load_tracks(track)
    if len(tracks) != 1:
        raise InputError(f"{track}: holds {len(tracks)} tracks, and one evaluation takes one")
    output = None if telemetry is None else telemetry_output(telemetry, agent, [track, car], force=force)
    if laps < 1 or seed < 0 or (questions or 0) < 0:
        raise InputError(f"expected laps of 1 or more and no negative number; got {laps=}, {questions=}, {seed=}")
    if not (0 <= rivals < KARTS_PER_RACE and _CRAWL <= rival_speed <= TOP_SPEED):
        raise InputError(
            f"expected 0 to {KARTS_PER_RACE - 1} rivals of {_CRAWL:g} to {TOP_SPEED:g} m/s; "
            f"got {rivals=}, {rival_speed=}"
        )
    driver = Driver.of(agent).dialled(pace=pace, aggression=aggression)
    if driver.is_racer and (questions or question_seconds):
        raise InputError("a racer only drives, and answers no questions")
    chosen = driver.car_for(car, notify)
    rate = {} if question_seconds is None else {"question_seconds": question_seconds}
    game = GameSettings.parse(driver.game.plain() | rate | {"respawn": True})
    lap_ticks = game.ticks(laps * tracks[0].length / _CRAWL)
    quiz_ticks = (questions or 0) * game.ticks(game.question_seconds)
    hours = MAX_HOURS if telemetry is None else MAX_TELEMETRY_HOURS
    if max(quiz_ticks, lap_ticks / 10) * DT > hours * 3600:
        raise InputError(f"that many laps or questions would take over {hours} simulated hours, which is the limit")

    rng = seeds.stream(seed, "evaluation")
    top_speed = [chosen.top_speed] + [chosen.top_speed / TOP_SPEED * rival_speed] * (KARTS_PER_RACE - 1)
    start = replace(behind(rivals), car=dict(chosen) | {"top_speed": top_speed}, dials=driver.dials)
    scenario = Scenario(Atlas(tracks, racing=driver.is_racer), start, game, rng, ticks=max(lap_ticks, quiz_ticks))
    scenario.set_authority([driver.authority] + [0.0 if rivals else driver.authority] * (KARTS_PER_RACE - 1))
    rules = scenario.state["rules"]
    sight = driver.sight_without(*([blind] if isinstance(blind, str) else blind))
    rules["racer_sight" if driver.is_racer else "sight"][: len(sight)] = sight[:, None]
    rules["drivers"] = Drivers.RACERS if driver.is_racer else Drivers.KARTS
    if questions is not None:
        rules["question_limit"] = questions
    episode = _Drive(scenario, driver, tracks[0], recorded=telemetry is not None)
    episode.drive_until(min(lap_ticks, hours * 3600 * TICKS_PER_SECOND), lap_goal=laps)
    race = episode.waves["race"][0]
    laps_done = int(race["laps"][0])
    best_lap = float(race["best_lap"][0])
    reached = race["origin"] + race["progress"]
    passed = int((reached[1 : rivals + 1] < reached[0]).sum())
    episode.drive_until(quiz_ticks)
    if output:
        output.write("".join(episode.rows))
    return episode.summary(laps_done >= laps, laps_done, best_lap, passed)


def telemetry_output(out: StrPath, agent: AgentSource, tracks: Iterable[object], *, force: bool) -> Output:
    paths = [Path(track) for track in tracks if isinstance(track, str | os.PathLike)]
    inputs = [agent, *paths, *(file for path in paths for file in path.glob("*"))]
    return Output(out, [".csv", ".txt"], inputs, force=force)


class _Drive:
    """The first kart of a wave, driven in stages."""

    def __init__(self, scenario: Scenario, driver: Driver, track: Track, *, recorded: bool) -> None:
        self.waves = scenario.copies(1)
        self._track = track
        self._recorded = recorded
        plan = plan_of(driver.network)
        self._fixed = scenario.atlas.table, scenario.questions.deck, plan, driver.genome[None], plan.new_values()[None]
        self.rows = ["t,x,y,heading,speed\n", self._row()]

    def drive_until(self, tick: int, *, lap_goal: int = 0) -> None:
        self.waves["rules"]["lap_goal"] = lap_goal
        while (before := int(self.waves["tick"][0])) < tick:
            drive(self.waves, *self._fixed, 1 if self._recorded else min(tick - before, _STRIDE))
            if self.waves["tick"][0] == before:
                break
            if self._recorded:
                self.rows.append(self._row())

    def _row(self) -> str:
        body = self.waves["body"][0]
        x, y = self._track.origin + [float(body[a][0]) - float(body[f"{a}_excess"][0]) for a in "xy"]
        heading = math.atan2(body["heading_y"][0], body["heading_x"][0])
        speed = math.hypot(body["vx"][0], body["vy"][0])
        return f"{self.waves['tick'][0] * DT:.6f},{x:.6f},{y:.6f},{heading:.6f},{speed:.5f}\n"

    def summary(self, finished: bool, laps: int, best_lap: float, passed: int) -> Evaluation:
        race, quiz, player = (self.waves[part][0] for part in ("race", "quiz", "player"))
        beat = {name: float(values[0, 0]) for name, values in skill_fitness.beat_measures(self.waves).items()}
        return Evaluation(
            track=self._track.name,
            finished=finished,
            laps=laps,
            best_lap_s=round(best_lap, 3) if laps else None,
            seconds=round(float(race["ticks"][0]) * DT, 3),
            barrier_hits=int(race["barrier_hits"][0]),
            off_road_share=float(race["off_road_ticks"][0] / race["ticks"][0]),
            asked=int(quiz["asked"][0]),
            correct=int(quiz["correct"][0]),
            wrong=int(quiz["wrong"][0]),
            beat_score=float(skill_fitness.beat(self.waves)[0, 0]),
            notes=int(player["notes"][0]),
            on_grid_share=beat["on_grid"],
            in_scale_share=beat["in_scale"],
            pitches=int((player["pitches"][:, 0] > 0).sum()),
            spacings=int((player["spacings"][:, 0] > 0).sum()),
            passed=passed,
            contacts=int(race["contacts"][0]),
        )
