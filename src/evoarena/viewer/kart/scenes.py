"""The messages that describe a race to the page. web/src/kart/protocol.ts has their types."""

from typing import Any

import numpy as np

from evoarena.viewer import mind
from evoarena.viewer.kart.entrants import Entrant
from evoarena.viewer.stream import Json, numbers
from evoarena.worlds.kart.drivers import Driver
from evoarena.worlds.kart.exhibition import Exhibition, Seat
from evoarena.worlds.kart.kart_settings import KartSettings
from evoarena.worlds.kart.racer import racer_channels as racing
from evoarena.worlds.kart.sim.dynamics import VERGE
from evoarena.worlds.kart.sim.kart_channels import KartAction, Sense
from evoarena.worlds.kart.sim.rays import RAY_DEGREES, REACH
from evoarena.worlds.kart.sim.simulator import Waves
from evoarena.worlds.kart.sim.wave_state import DT, RAYS
from evoarena.worlds.kart.skills.beats import VOICES, Numbers
from evoarena.worlds.kart.tracks.track import Track
from evoarena.worlds.kart.training import skill_fitness

_SCORING = KartSettings(wrong_cost=0.5, evidence_reward=0)


def track_scene(track: Track) -> Json:
    x, y = (track.centre - track.origin).T
    columns = {"x": x, "y": y, "left": track.left, "right": track.right}
    return {"name": track.name, "length": track.length, "verge": VERGE} | {k: numbers(v) for k, v in columns.items()}


def race_scene(race: Exhibition) -> Json:
    return {
        "type": "race",
        "track": track_scene(race.track),
        "bpm": race.game.bpm,
        "stepSeconds": race.game.decision_ticks * DT,
        "voices": [vars(voice) for voice in VOICES],
        "rayDegrees": RAY_DEGREES,
        "laps": race.laps,
        "car": dict(race.car),
    }


def _kind(driver: Driver | None) -> str:
    return "human" if not driver else "racer" if driver.is_racer else "network" if driver.authority else "teacher"


def entrants_scene(entrants: list[Entrant]) -> Json:
    return {
        "type": "entrants",
        "entrants": [
            {
                "name": entrant.name,
                "kind": _kind(entrant.driver),
                "dials": dict(entrant.driver.dials) if entrant.driver else {},
                "epoch": entrant.epoch,
                "wave": entrant.wave,
            }
            for entrant in entrants
        ],
    }


def karts_scene(race: Exhibition) -> list[Json]:
    state = race.wave.state
    body = state["body"]
    place = state["place"]
    columns = {
        "x": body["x"],
        "y": body["y"],
        "vx": body["vx"],
        "vy": body["vy"],
        "heading": np.arctan2(body["heading_y"], body["heading_x"]),
        "steer": state["controls"]["steer"],
        "brake": state["controls"]["brake"],
        "acceleration": body["acceleration"],
        "slip": body["slip"],
        "impact": body["impact"],
        "inverted": body["inverted_ticks"] * DT,
        "onRoad": place["on_road"],
        "station": place["station"] + place["fraction"],
        "choice": state["quiz"]["choice"],
    }
    karts = numbers(np.array(list(columns.values())).T[: len(race.seats)])
    return [dict(zip(columns, motion, strict=True)) | _figures(race, kart) for kart, motion in enumerate(karts)]


def _figures(race: Exhibition, kart: int) -> Json:
    """A kart's laps and answers. They stop changing when the kart finishes, though it drives on."""
    state = race.scored_state(kart)
    finish = race.seats[kart].finish
    tally = state["race"]
    quiz = state["quiz"]
    figures = {
        "distance": tally["progress"][kart] + tally["origin"][kart],
        "deaths": tally["deaths"][kart],
        "laps": tally["laps"][kart],
        "lapTime": tally["last_lap"][kart] if finish else tally["lap_ticks"][kart] * DT,
        "lastLap": tally["last_lap"][kart],
        "bestLap": tally["best_lap"][kart],
        "finish": finish or 0,
        "correct": quiz["correct"][kart],
        "wrong": quiz["wrong"][kart],
    }
    return dict(zip(figures, numbers(list(figures.values())), strict=True))


def rays_scene(race: Exhibition, kart: int) -> Any:
    """The length of each of a kart's rays. All are 0 for a racer, and for a person among racers."""
    reach = REACH * (_kind(race.seats[kart].driver) == "network" or not race.wave.scenario.atlas.is_for_racing)
    return numbers(race.wave.senses[Sense.RAY_RIGHT_90 : RAYS, kart] * reach, 2)


def is_too_fast(race: Exhibition, kart: int) -> bool:
    """Whether a person among racers should brake for a bend, as a racer in their place would sense it."""
    seat = race.seats[kart]
    return bool(
        not seat.driver and seat.finish is None and race.wave.racers_senses[racing.RacerSense.TOO_FAST_SOON, kart] > 1
    )


def question_scene(race: Exhibition, *, hide_answer: bool) -> Json:
    questions = race.wave.scenario.questions
    period = int(race.wave.state["rules"]["question_ticks"])
    number, elapsed = divmod(race.tick, period)
    index = number % len(questions.deck)
    return {
        "number": number + 1,
        "text": questions.text(index, 0),
        "choices": questions.choices[index, 0].tolist(),
        "answer": None if hide_answer else int(questions.answer[index, 0]),
        "left": round(1 - elapsed / period, 3),
        "pending": _pending_answer(race),
    }


def _pending_answer(race: Exhibition) -> int | None:
    """The person's answer, from when it is given until the race takes its next step."""
    answers = (seat.actions for seat in race.seats if seat.driver is None and seat.actions[KartAction.COMMIT])
    return next((int(actions[KartAction.SCORE_1 : KartAction.COMMIT].argmax()) for actions in answers), None)


def _skills(waves: Waves) -> Numbers:
    return np.array(
        [skill_fitness.driving(waves, _SCORING), skill_fitness.algebra(waves, _SCORING), skill_fitness.beat(waves)]
    )


def activity_scene(race: Exhibition, kart: int) -> Json | None:
    """A kart's live network, and its fitness in this race."""
    seat: Seat = race.seats[kart]
    if seat.brain is None or seat.driver is None:
        return None
    skills = _skills(race.scored_state(kart)[None])[:, 0, kart] if race.tick else np.zeros(3)
    blind = [group for group, senses in seat.driver.sense_groups.items() if not seat.sight[senses].any()]
    scores = dict(zip(skill_fitness.SKILLS, numbers(skills, 2), strict=True))
    activity = mind.activity_scene(seat.senses * seat.sight, seat.brain.activations(), blind)
    return activity | {"kart": kart, "fitness": scores}


def network_scene(driver: Driver, kart: int) -> Json:
    return mind.network_scene(driver.network, driver.genome, *driver.channels, driver.sense_groups) | {"kart": kart}
