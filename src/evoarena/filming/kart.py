"""Filming a race of eight."""

import typing
from collections.abc import Iterator

from evoarena.errors import InputError
from evoarena.filming.camera import Camera, Pictures, RecordRequest
from evoarena.filming.kart_picture import RacePainter
from evoarena.viewer.kart.commands import Entry
from evoarena.viewer.kart.entrants import Entrant, Entrants, as_rivals
from evoarena.viewer.kart.recorder import RaceRecorder
from evoarena.viewer.kart.session import QUESTION_SECONDS
from evoarena.viewer.recording import Recording
from evoarena.worlds.kart.drivers import CHAMPION, TEACHER
from evoarena.worlds.kart.exhibition import Exhibition
from evoarena.worlds.kart.racer.field import Difficulty
from evoarena.worlds.kart.sim.wave_state import DT, KARTS_PER_RACE
from evoarena.worlds.kart.time_trial import DEFAULT_TRACK
from evoarena.worlds.kart.tracks.stored_tracks import tracks_of_run
from evoarena.worlds.kart.tracks.track_files import load_tracks

_PICTURE_TICKS = 6
_FOLLOWED = 5  # far enough back to have others to pass


def _race(request: RecordRequest) -> tuple[Exhibition, list[Entrant]]:
    """The race to film: eight rivals for a racer, or six copies of any other agent behind two teachers."""
    library = request.library
    start = request.start
    entry = Entry(run=start["run"]) if "run" in start else Entry(agent=start.get("agent", CHAMPION))
    (entrant,), (teacher,) = (Entrants(library, library.notify).of([each]) for each in (entry, Entry(agent=TEACHER)))
    difficulties: dict[str, Difficulty] = {name: name for name in typing.get_args(Difficulty)}
    if entrant.driver and entrant.driver.is_racer:
        wanted = request.options["difficulty"] or "expert"
        if (difficulty := difficulties.get(wanted)) is None:
            raise InputError(f"the difficulty is one of {', '.join(difficulties)}, not '{wanted}'")
        entrants = as_rivals([entrant] * KARTS_PER_RACE, difficulty)
    else:
        entrants = [teacher] * 2 + [entrant] * (KARTS_PER_RACE - 2)
    if not 1 <= (laps := 2 if request.options["laps"] is None else request.options["laps"]) <= 100:
        raise InputError(f"a race has 1 to 100 laps, not {laps}")
    own = tracks_of_run(library.opened_run)[:1] if library.opened_run and not request.options["track"] else []
    track, *others = own or load_tracks(request.options["track"] or DEFAULT_TRACK, notify=library.notify)
    if others:
        raise InputError(f"{request.options['track']}: holds {len(others) + 1} tracks, and a race takes one")
    car = entrant.driver.car_for(request.options["car"], library.notify) if entrant.driver else None
    drivers = [each.driver for each in entrants]
    return Exhibition(
        track, drivers, question_seconds=QUESTION_SECONDS, seed=library.seed, laps=laps, car=car
    ), entrants


def _steps(race: Exhibition) -> Iterator[float]:
    """Step the race until all karts have finished, and yield the time at each decision."""
    yield 0.0
    while not race.is_over:
        race.step()
        yield race.tick * DT


def _recording(request: RecordRequest) -> Recording:
    race, entrants = _race(request)
    recorder = RaceRecorder(race, entrants, _FOLLOWED, request.seconds)
    for _ in _steps(race):
        if recorder.watch().is_cut:
            break
    return recorder.recording


def _pictures(request: RecordRequest) -> Pictures:
    race, entrants = _race(request)
    painter = RacePainter(race, [entrant.name for entrant in entrants], _FOLLOWED)
    ticks = max(_PICTURE_TICKS // race.game.decision_ticks, 1) * race.game.decision_ticks
    return ((painter.paint(), ticks * DT) for _ in _steps(race) if race.tick % ticks == 0)


CAMERA = Camera(("track", "car", "laps"), _pictures, _recording)
RACERS_CAMERA = CAMERA._replace(options=(*CAMERA.options, "difficulty"))
