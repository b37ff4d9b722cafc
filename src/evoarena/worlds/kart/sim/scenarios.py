"""The starting states of waves: who stands where, under which rules, facing which questions."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evoarena.brains.forward import Plan
from evoarena.evaluators.threads import give_way
from evoarena.kernels.lanes import WIDTH, Floats
from evoarena.kernels.records import aligned_zeros, dtype_of
from evoarena.worlds.kart.kart_settings import GameSettings
from evoarena.worlds.kart.racer.racer_channels import FIRST_SENSE_COUNT, SENSE_COUNT
from evoarena.worlds.kart.sim.car import Car
from evoarena.worlds.kart.sim.dynamics import GRIP, TOP_SPEED
from evoarena.worlds.kart.sim.simulator import Waves, drive
from evoarena.worlds.kart.sim.wave_state import KARTS_PER_RACE, TICKS_PER_SECOND, Station, WaveState
from evoarena.worlds.kart.skills.questions import Questions, draw_questions
from evoarena.worlds.kart.skills.sequencer import STEPS_PER_BAR
from evoarena.worlds.kart.tracks.atlas import Atlas, AtlasRow

CLOCK_SECONDS = 300  # the clock sense goes from 0 to 1 in this time, if a drive has no set length
_MAX_DECK = 4096  # questions; a longer drive goes through them again
_CORNER_SEARCH = 30  # places tried for a slow corner
_STRIDE = 100_000  # ticks, summed over all waves, between chances to be interrupted
KARTS = np.arange(KARTS_PER_RACE)
_KART = dict(Car())
_NO_QUESTIONS = draw_questions(np.random.default_rng(0), 1, **GameSettings().ranges, shared=True)

USUAL_DIALS = {"pace": 1.0, "aggression": 0.5, "is_versatile": 0.0}


@dataclass(frozen=True, kw_only=True)
class StartingGrid:
    """Where each of eight karts begins. Each field has a value for each kart, or one value for all."""

    track: ArrayLike = 0
    station: ArrayLike = 0  # negative behind the start line
    offset: ArrayLike = 0.0  # −1 at the right edge of the road to 1 at the left
    turned: ArrayLike = 0.0  # radians from the track's direction
    pace: ArrayLike = 0.0  # the starting speed, as a share of the safe speed there
    car: Mapping[str, ArrayLike] = field(default_factory=dict)  # the values of a Car that differ from the kart's
    dials: Mapping[str, ArrayLike] = field(default_factory=dict)  # the dials that differ from USUAL_DIALS
    heat: ArrayLike = 0  # karts meet only those of the same heat
    present: ArrayLike = True


def alone(track: ArrayLike) -> StartingGrid:
    """Each kart by itself on the start line."""
    return StartingGrid(track=track, heat=KARTS)


def grid(track: int, karts: int = KARTS_PER_RACE) -> StartingGrid:
    """A staggered starting grid."""
    return StartingGrid(track=track, station=-1 - 2 * KARTS, offset=0.5 - KARTS % 2, present=karts > KARTS)


def behind(rivals: int) -> StartingGrid:
    """The first kart on the start line, and the others on a staggered grid ahead of it."""
    return StartingGrid(
        station=2 * KARTS,
        offset=0.5 - KARTS % 2 if rivals else 0.0,
        present=rivals >= KARTS,
    )


def slowest_of(atlas: Atlas, track: NDArray[np.int64], places: NDArray[np.int64]) -> NDArray[np.int64]:
    """For each kart, the station in its column of `places` that has the lowest safe speed."""
    return np.asarray(places[atlas.table[AtlasRow.SAFE_SPEED, atlas.first[track] + places].argmin(axis=0), KARTS])


def scattered(atlas: Atlas, rng: np.random.Generator, traffic_karts: int) -> StartingGrid:
    """Karts on random tracks at random speeds. The first `traffic_karts` form a queue, with the slowest in front.

    Drives go wrong at slow corners. So half of the karts start on the way to one, and one kart starts at rest in such a
    corner, sometimes off the road.
    """
    track = rng.integers(len(atlas.tracks), size=KARTS_PER_RACE)
    places = rng.integers(atlas.stations[track], size=(_CORNER_SEARCH, KARTS_PER_RACE))
    slowest = slowest_of(atlas, track, places)
    station = np.where(KARTS % 2, slowest - rng.integers(30, 90, KARTS_PER_RACE), places[0]) % atlas.stations[track]
    in_queue = traffic_karts > KARTS
    stopped = KARTS == KARTS_PER_RACE - 2
    strayed = stopped & (rng.random() < 0.4)
    station = np.where(stopped, slowest, station)
    side = rng.choice([-1, 1])
    slowing = rng.uniform(0.3, 0.9) ** (KARTS / max(traffic_karts - 1, 1))
    return StartingGrid(
        track=np.where(in_queue, track[0], track),
        station=np.where(in_queue, station[0] + np.cumsum(rng.integers(3, 14, KARTS_PER_RACE)), station),
        offset=np.where(strayed, side * rng.uniform(1.0, 1.6), rng.uniform(-0.8, 0.8, KARTS_PER_RACE)),
        turned=np.where(strayed, side * rng.uniform(0, 1.5), rng.normal(0, 0.04, KARTS_PER_RACE)),
        pace=np.where(stopped, 0, np.clip(rng.uniform(-0.1, 1.5, KARTS_PER_RACE), 0, 0.98)),
        car={"top_speed": np.where(in_queue, TOP_SPEED * slowing, TOP_SPEED)},
        heat=np.where(in_queue, 0, KARTS),
    )


class Scenario:
    """A wave before its first tick. Edit `state` to adjust it, and then drive copies. `rng` draws its questions."""

    def __init__(
        self, atlas: Atlas, start: StartingGrid, game: GameSettings, rng: np.random.Generator | None, *, ticks: int
    ) -> None:
        self.atlas = atlas
        self.ticks = ticks
        self.state: NDArray[Any] = np.zeros((), dtype_of(WaveState))
        self._place(start)
        self._set_rules(game)
        heats = self.state["place"]["heat"][self.state["race"]["alive"] > 0]
        self.state["rules"]["traffic"] = len(set(heats)) < len(heats)
        count = min(-(-ticks // game.ticks(game.question_seconds)), _MAX_DECK)
        shared = len(set(heats)) == 1
        self.questions: Questions = draw_questions(rng, count, **game.ranges, shared=shared) if rng else _NO_QUESTIONS

    def _place(self, start: StartingGrid) -> None:
        atlas, body, place, race = self.atlas, self.state["body"], self.state["place"], self.state["race"]
        for part, values in {"body": {**_KART, **start.car}, "dials": {**USUAL_DIALS, **start.dials}}.items():
            for name, value in values.items():
                self.state[part][name] = value
        track = np.broadcast_to(start.track, WIDTH)
        place["first"], place["stations"] = atlas.first[track], atlas.stations[track]
        place["spacing"] = atlas.spacing[track]
        place["heat"] = start.heat
        station = np.asarray(start.station)
        place["lap"], place["station"] = station // atlas.stations[track], station % atlas.stations[track]
        column = (place["first"] + place["station"]).astype(int)
        for name, step in {"behind": 0, "ahead": 1}.items():
            for part in Station.__annotations__:
                place[name][part] = atlas.table[AtlasRow[part.upper()], column + step]

        here = place["behind"]
        offset = np.asarray(start.offset)
        offset = offset * np.maximum(np.where(offset > 0, here["left"], here["right"]) - body["width"] / 2, 0)
        body["x"], body["y"] = here["x"] - offset * here["tangent_y"], here["y"] + offset * here["tangent_x"]
        heading = np.arctan2(here["tangent_y"], here["tangent_x"]) + np.asarray(start.turned)
        body["heading_x"], body["heading_y"] = np.cos(heading), np.sin(heading)
        safe = atlas.table[AtlasRow.SAFE_SPEED, column] * np.sqrt(
            np.where(body["turn_rate"] > 0, np.minimum(body["grip"], GRIP), body["grip"]) / GRIP
        )
        speed = np.asarray(start.pace) * np.minimum(safe, body["top_speed"])
        body["vx"], body["vy"] = speed * body["heading_x"], speed * body["heading_y"]
        race["alive"] = start.present
        race["laps"] = np.maximum(place["lap"], 0)
        race["origin"] = (place["lap"] * place["stations"] + place["station"]) * place["spacing"]

    def _set_rules(self, game: GameSettings) -> None:
        rules = self.state["rules"]
        rules["decision_ticks"] = game.decision_ticks
        rules["question_ticks"] = rules["answer_ticks"] = game.ticks(game.question_seconds)
        rules["question_limit"] = np.iinfo(np.int64).max
        rules["clock_ticks"] = CLOCK_SECONDS * TICKS_PER_SECOND
        rules["patience_ticks"] = game.ticks(game.patience_seconds)
        rules["respawn"] = game.respawn
        rules["confidence"] = game.confidence
        rules["steps_per_minute"] = game.bpm * STEPS_PER_BAR // 4
        rules["authority"] = 1
        rules["sight"] = 1
        rules["racer_sight"] = 1
        rules["has_kinds"] = any(self.state["body"][name].any() for name in ("turn_rate", "steer_lag", "on_off"))
        rules["racer_senses"] = SENSE_COUNT if self.state["dials"]["is_versatile"].any() else FIRST_SENSE_COUNT
        self.state["quiz"]["choice"] = -1
        self.state["player"]["since_note"] = STEPS_PER_BAR

    def deal_questions(self, lane: int, game: GameSettings, rng: np.random.Generator) -> None:
        """Fill one kart's deck with the questions that `rng` would give to the first kart of a separate wave."""
        deck = self.questions.deck
        deck[..., lane] = draw_questions(rng, len(deck), **game.ranges, shared=False).deck[..., 0]

    def set_authority(self, share: ArrayLike) -> None:
        """Set the share of the controls that each driver's actions have. The teacher has the rest."""
        self.state["rules"]["authority"] = share
        self.state["rules"]["teaching"] = np.min(share) < 1

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin.state = self.copies(1).reshape(())
        return twin

    def copies(self, count: int) -> Waves:
        waves = aligned_zeros((count,), self.state.dtype)
        # Copy the bytes, since NumPy copies records field by field, which is slow.
        waves.view(np.uint8).reshape(count, -1)[:] = self.state.reshape(1).view(np.uint8)
        return waves

    def run(self, plan: Plan, weights: Floats) -> Waves:
        """Drive a copy of the wave to its end for each entry of `weights`, and return the final states."""
        waves = self.copies(len(weights))
        values = aligned_zeros((len(weights), plan.rows, WIDTH))
        stride = max(_STRIDE // len(waves), TICKS_PER_SECOND)
        for done in range(0, self.ticks, stride):
            give_way()
            drive(waves, self.atlas.table, self.questions.deck, plan, weights, values, min(stride, self.ticks - done))
        return waves
