"""The race's book-keeping: progress, laps, and who has stalled."""

from evoarena.kernels.compiler import kernel
from evoarena.kernels.lanes import Mask, any_lane, maximum, minimum, where
from evoarena.kernels.maths import one_if
from evoarena.worlds.kart.sim.placing import along_lap
from evoarena.worlds.kart.sim.wave_state import DT, Body, DrivingRecord, TrackPosition, WaveRules

HEADWAY = 5.0  # m that a kart must gain within `patience_ticks`, or it has stalled


@kernel
def track_progress(race: DrivingRecord, place: TrackPosition, body: Body) -> None:
    """Account for one tick. Progress is signed, so circling or reversing over the line earns nothing."""
    lap_length = place.stations * place.spacing
    progress = place.lap * lap_length + along_lap(place) - race.origin
    gained = progress - race.progress
    race.progress = progress
    race.ticks += race.alive
    race.lap_ticks += race.alive
    race.road_progress += where(gained > 0.0, gained * place.on_road, gained)
    race.off_road_ticks += race.alive * (1.0 - place.on_road)
    race.inverted_ticks += race.alive * one_if(body.inverted_ticks > 0.0)

    lapped = place.lap > race.laps
    if any_lane(lapped):
        ticks_past_line = minimum(along_lap(place) / maximum(gained, 1e-6), 1.0)
        seconds = (race.lap_ticks - ticks_past_line) * DT
        race.last_lap = where(lapped, seconds, race.last_lap)
        race.best_lap = where(lapped & ((race.laps == 0.0) | (seconds < race.best_lap)), seconds, race.best_lap)
        race.lap_ticks = where(lapped, ticks_past_line, race.lap_ticks)
        race.laps += one_if(lapped)


@kernel
def retire_stalled(race: DrivingRecord, rules: WaveRules) -> Mask:
    """Count a death for each kart that has been stuck or going backwards for too long, and return those karts."""
    advanced = race.progress > race.milestone + HEADWAY
    race.stalled_ticks = where(advanced, 0.0, race.stalled_ticks + race.alive)
    stalled = race.stalled_ticks > rules.patience_ticks
    race.milestone = where(advanced | stalled, race.progress, race.milestone)
    race.stalled_ticks = where(stalled, 0.0, race.stalled_ticks)
    race.deaths += one_if(stalled)
    if not rules.respawn:
        race.alive = where(stalled, 0.0, race.alive)
    return stalled
