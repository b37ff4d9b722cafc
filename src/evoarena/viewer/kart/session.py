"""One page's race."""

import collections
import re
from pathlib import Path

import numpy as np

from evoarena.errors import InputError, naming
from evoarena.files import decode
from evoarena.runs.storage.folder import new_run_path
from evoarena.viewer.following import Follower
from evoarena.viewer.kart import commands, scenes
from evoarena.viewer.kart.entrants import Entrant, Entrants, as_rivals, newest_epoch, population_wave, with_person
from evoarena.viewer.kart.garage import RACING, garage_of, named_apart
from evoarena.viewer.kart.recorder import RaceRecorder
from evoarena.viewer.library import Library
from evoarena.viewer.recording import Recording
from evoarena.viewer.stream import Command, Json, Session
from evoarena.viewer.trainer import Trainer
from evoarena.worlds.kart.drivers import CHAMPION, TEACHER
from evoarena.worlds.kart.exhibition import Exhibition
from evoarena.worlds.kart.racer.racer_settings import RACER
from evoarena.worlds.kart.sim.kart_channels import CHOICES, KartAction
from evoarena.worlds.kart.sim.wave_state import DT
from evoarena.worlds.kart.time_trial import DEFAULT_TRACK
from evoarena.worlds.kart.tracks.generator import built_in_track
from evoarena.worlds.kart.tracks.stored_tracks import tracks_of_run
from evoarena.worlds.kart.tracks.track import Track
from evoarena.worlds.kart.tracks.track_files import parse_track

QUESTION_SECONDS = 10.0
_COUNTDOWN_SECONDS = 3.0
_SKILLS = "speed", "algebra", "beat", "passed", "recovered"
_CURVES = "epoch", "agent_steps", "seconds", *(f"{whose}_{s}" for whose in ("validation", "champion") for s in _SKILLS)


class KartSession(Session):
    COMMANDS = commands.COMMANDS

    def __init__(self, library: Library, trainer: Trainer) -> None:
        super().__init__()
        self._library = library
        self._trainer = trainer
        self._race: Exhibition | None = None
        self._recorder: RaceRecorder | None = None
        self._order = commands.StartRace(type="race")
        self._entrants: list[Entrant] = []
        self._follower: Follower | None = None
        self._drivers = Entrants(library, self.tell)
        self._upload: tuple[commands.TrackFile, Track] | None = None
        self._epoch: int | None = None  # of the population that is racing
        self._listed_training: Path | None = None
        self._races = 0
        self._countdown = 0.0
        self._watched = 0
        self._mind_is_open = False
        self._notes: collections.deque[list[float]] = collections.deque(maxlen=256)

    @classmethod
    def prepare(cls, library: Library) -> None:
        """Compile before a page is waiting, if this is the view that it will open."""
        drivers = [garage_of(library).drivers[name] for name in (CHAMPION, RACER)]
        if not library.start or library.start["world"] in RACING:
            Exhibition(built_in_track(DEFAULT_TRACK), drivers, question_seconds=QUESTION_SECONDS, seed=0).step()

    def handle(self, command: Command) -> None:
        match command:
            case commands.StartRace():
                self._start_and_confirm(command)
            case commands.Train():
                self._train(command)
            case commands.Stop():
                self._trainer.stop()
            case commands.Catalogue():
                self._send_catalogue()
            case _ if self._race:
                self._handle_in_race(self._race, command)
                self.changed = True

    def _handle_in_race(self, race: Exhibition, command: Command) -> None:
        people = [seat for seat in race.seats if seat.driver is None]
        match command:
            case commands.FollowKart():
                self._watched = command.kart % len(race.seats)
                self._mind_is_open = command.mind
                self._send_network()
            case commands.BlindKart() if driver := (seat := race.seats[command.kart % len(race.seats)]).driver:
                seat.sight = driver.sight_without(*command.groups)
                seat.reconsider()
            case commands.Drive():
                for seat in people:
                    seat.actions[: KartAction.SCORE_1] = (
                        command.steer,
                        command.throttle,
                        command.brake,
                        command.handbrake,
                    )
            case commands.Answer():
                for seat in people:
                    seat.actions[KartAction.SCORE_1 : KartAction.NOTE] = *(np.arange(CHOICES) == command.choice), 1

    def _start(self, order: commands.StartRace) -> None:
        """Start the race that is ordered. If any part of the order fails, nothing changes."""
        follower = self._follower
        if order.follow != (follower and follower.run):
            follower = None if order.follow is None else self._follow(order.follow)
        track = self._track(order.track, follower)
        order = order.model_copy(update={"entries": [self._drivers.available(entry) for entry in order.entries]})
        epoch = newest_epoch(follower.path) if follower and not order.entries else None
        entrants = self._field(order, follower, epoch)
        drivers = [entrant.driver for entrant in entrants]
        car = garage_of(self._library).car
        seed = self._library.seed + self._races
        if car and (first := next((driver for driver in drivers if driver and driver.authority), None)):
            first.car_for(car, self.tell)
        self._race = Exhibition(track, drivers, question_seconds=QUESTION_SECONDS, seed=seed, laps=order.laps, car=car)
        if isinstance(order.track, str):
            order = order.model_copy(update={"track": track.name})
        self._order = order
        self._follower = follower
        self._epoch = epoch
        self._entrants = entrants
        self._races += 1
        self.changed = True
        self._countdown = _COUNTDOWN_SECONDS if None in drivers or order.laps else 0.0
        self._watched = min(self._watched, len(drivers) - 1)
        self._notes.clear()
        self._record_anew(self._race)
        self._send_catalogue()
        self.outbox.extend([scenes.race_scene(self._race), scenes.entrants_scene(entrants)])
        self._send_network()

    def _start_and_confirm(self, order: commands.StartRace) -> None:
        """Start a race, and send the page the order as it was carried out, for the page to show and keep."""
        self._start(order)
        self.outbox.append({"type": "order", "order": self._order.model_dump(exclude={"type"}, exclude_none=True)})

    def _field(self, order: commands.StartRace, follower: Follower | None, epoch: int | None) -> list[Entrant]:
        """The race's entrants. The teacher laps alone until a new run has a population."""
        if follower and epoch is not None:
            entrants = population_wave(follower.path, epoch, order.wave)
        else:
            entrants = self._drivers.of(order.entries or [commands.Entry(agent=TEACHER)])
        entrants = as_rivals(entrants, order.difficulty) if order.difficulty else entrants
        return with_person(entrants) if order.human else entrants

    def _follow(self, run: str) -> Follower:
        active = self._trainer.active  # which may have yet to write its folder
        path = active if active and self._library.id_of(active) == run else self._library.path(run)
        return Follower(run, path, self._trainer, _CURVES)

    def _tracks(self, follower: Follower | None) -> dict[str, Track]:
        """The tracks to choose from, by name. A followed run's own tracks come first."""
        return named_apart(tracks_of_run(follower.path) if follower else [], garage_of(self._library).tracks)

    def _track(self, choice: str | commands.TrackFile | None, follower: Follower | None) -> Track:
        if isinstance(choice, commands.TrackFile):
            if not self._upload or self._upload[0] != choice:
                self._upload = choice, self._read_track(choice)
            return self._upload[1]
        tracks = self._tracks(follower)
        track = tracks.get(choice or "") or next(iter(tracks.values()))
        if choice and choice not in tracks:
            self.tell(f"There is no track '{choice}' here, so the race is on {track.name}.")
        return track

    def _read_track(self, upload: commands.TrackFile) -> Track:
        content = upload.content()
        with naming(upload.name):
            text = decode(content)
        notices: list[str] = []
        try:
            track = parse_track(text, source=upload.name, scale=upload.scale, notify=notices.append)
        except InputError as error:
            raise InputError(_naming_the_scale_field(str(error))) from None
        if notices:  # joined into one, since the page shows only the newest few
            self.tell(_naming_the_scale_field(" ".join(f"{notice.rstrip('.')}." for notice in notices)))
        return track

    def _train(self, order: commands.Train) -> None:
        world = RACER if order.preset == RACER else "kart"
        path = new_run_path(self._library.root / world) if order.run is None else self._library.path(order.run)
        preset = [f"--preset={order.preset}", f"--seed={self._library.seed}"] if order.run is None else []
        self._trainer.start(path, ["kart", "train", f"--for={60 * order.minutes}", *preset])
        run = order.run or self._library.id_of(path)
        self._follower = Follower(run, path, self._trainer, _CURVES)
        self.outbox.append({"type": "following", "run": run})
        self._start_and_confirm(commands.StartRace(type="race", track=self._order.track, follow=run))

    def poll(self) -> None:
        if self._race and self._trainer.active != self._listed_training:
            self._send_catalogue()
        if not (follower := self._follower):
            return
        if absence := follower.absence():
            self._follower = None
            self.tell(absence)
            self.outbox.append({"type": "gone", "run": follower.run})
            return
        if news := follower.news():
            self.outbox.append(news)
        if not self._order.entries and (epoch := newest_epoch(follower.path)) not in (None, self._epoch):
            self._renew_population(follower, epoch)

    def _renew_population(self, follower: Follower, epoch: int | None) -> None:
        """Put a newer population into the moving karts. If its size or decision rate differs, start a new race."""
        entrants = self._field(self._order, follower, epoch)
        if not self._race or self._epoch is None or _rates(entrants) != _rates(self._entrants):
            self._start(self._order)
            return
        self._entrants = entrants
        self._epoch = epoch
        for kart, entrant in enumerate(entrants):
            if entrant.driver:
                self._race.replace(kart, entrant.driver)
        if self._recorder:
            self._recorder.add_lineup(entrants)
        self.outbox.append(scenes.entrants_scene(entrants))
        self.changed = True
        self._send_network()

    def _send_catalogue(self) -> None:
        self._listed_training = active = self._trainer.active
        drivers = garage_of(self._library).drivers
        self.outbox.append(
            {
                "type": "catalogue",
                "tracks": list(self._tracks(self._follower)),
                "agents": list(drivers),
                "racers": [name for name, driver in drivers.items() if driver.is_racer],
                "runs": [run for run in self._library.catalogue() if run.get("world") in RACING],
                "training": active and self._library.id_of(active),
            }
        )

    def _send_network(self) -> None:
        driver = self._entrants[self._watched].driver
        if self._mind_is_open and driver and driver.authority:
            self.outbox.append(scenes.network_scene(driver, self._watched))

    def step(self) -> float:
        if not (race := self._race):
            return DT
        self.changed = True
        seconds = race.game.decision_ticks * DT
        if self._countdown > 0:
            self._countdown -= seconds
            return seconds
        player = race.wave.state["player"]
        now = round(race.tick * DT, 4)
        before = player["notes"].copy()
        race.step()
        self.recording()
        self._notes.extend([now, int(k), int(player["pitch"][k])] for k in np.flatnonzero(player["notes"] > before))
        return seconds

    def _record_anew(self, race: Exhibition) -> None:
        """Start a new recording, which follows the person, or else the last kart."""
        people = (kart for kart, seat in enumerate(race.seats) if seat.driver is None)
        self._recorder = RaceRecorder(race, self._entrants, next(people, len(race.seats) - 1))
        self._recorder.watch()

    def recording(self) -> Recording:
        return self._recorder.watch() if self._recorder else super().recording()

    def frame(self) -> Json:
        race = self._race
        assert race
        choices = race.wave.state["quiz"]["choice"]
        is_undecided = any(seat.driver is None and choices[kart] < 0 for kart, seat in enumerate(race.seats))
        notes = list(self._notes)
        self._notes.clear()
        return {
            "tick": race.tick,
            "countdown": max(round(self._countdown, 3), 0),
            "watched": self._watched,
            "karts": scenes.karts_scene(race),
            "rays": scenes.rays_scene(race, self._watched),
            "question": scenes.question_scene(race, hide_answer=is_undecided),
            "notes": notes,
            "tooFast": scenes.is_too_fast(race, self._watched),
            "mind": scenes.activity_scene(race, self._watched) if self._mind_is_open else None,
        }


def _naming_the_scale_field(message: str) -> str:
    """Reword a track reader's advice to use --scale, so that it names the garage's Scale field."""
    return re.sub(r" --scale (\d+)", r" a Scale of \1", message).replace(" --scale", " the garage's Scale")


def _rates(entrants: list[Entrant]) -> list[int | None]:
    return [entrant.driver.game.decision_ticks if entrant.driver else None for entrant in entrants]
