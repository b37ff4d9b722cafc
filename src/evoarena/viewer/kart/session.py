"""One page's race."""

import collections

import numpy as np

from evoarena.files import decode
from evoarena.runs.folder import new_run_path
from evoarena.viewer.following import Follower
from evoarena.viewer.kart import commands, scenes
from evoarena.viewer.kart.entrants import Entrant, entrant_of, newest_epoch, population_wave
from evoarena.viewer.library import Library
from evoarena.viewer.stream import Command, Json, Session, Upload
from evoarena.viewer.trainer import Trainer
from evoarena.worlds.kart.channels import CHOICES, Action, sight_without
from evoarena.worlds.kart.drivers import CHAMPION, Driver
from evoarena.worlds.kart.evaluation import DEFAULT_TRACK
from evoarena.worlds.kart.exhibition import Exhibition
from evoarena.worlds.kart.generator import built_in_track
from evoarena.worlds.kart.state import DT
from evoarena.worlds.kart.track import Track
from evoarena.worlds.kart.track_files import parse_track
from evoarena.worlds.kart.training import tracks_of_run

QUESTION_SECONDS = 10.0
_COUNTDOWN_SECONDS = 3.0
_CURVES = (
    *("epoch", "agent_steps", "seconds"),
    *(f"{whose}_{skill}" for whose in ("validation", "champion") for skill in ("speed", "algebra", "beat")),
)


def warm_up(seed: int) -> None:
    """Compile before a page is waiting."""
    Exhibition(
        built_in_track(DEFAULT_TRACK), [Driver.of(CHAMPION)], question_seconds=QUESTION_SECONDS, seed=seed
    ).step()


class KartSession(Session):
    COMMANDS = commands.COMMANDS

    def __init__(self, library: Library, trainer: Trainer) -> None:
        super().__init__()
        self._library, self._trainer = library, trainer
        self._race: Exhibition | None = None
        self._order = commands.Race(type="race")
        self._entrants: list[Entrant] = []
        self._follower: Follower | None = None
        self._races, self._countdown, self._awaits_population = 0, 0.0, False
        self._watched, self._mind_is_open = 0, False
        self._notes: collections.deque[list[float]] = collections.deque(maxlen=256)

    def handle(self, command: Command) -> None:
        match command:
            case commands.Race():
                self._start(command)
            case commands.Train():
                self._train(command)
            case commands.Stop():
                self._trainer.stop()
            case commands.Catalogue():
                self._send_catalogue()
            case _ if self._race:
                self._steer_race(self._race, command)
                self.changed = True

    def _steer_race(self, race: Exhibition, command: Command) -> None:
        people = [seat for seat in race.seats if seat.driver is None]
        match command:
            case commands.Watch():
                self._watched, self._mind_is_open = command.kart % len(race.seats), command.mind
                self._send_network()
            case commands.Blind():
                seat = race.seats[command.kart % len(race.seats)]
                seat.sight = sight_without(*command.groups)
                seat.reconsider()
            case commands.Drive():
                for seat in people:
                    seat.actions[: Action.SCORE_1] = command.steer, command.throttle, command.brake, command.handbrake
            case commands.Answer() if self._countdown <= 0:
                for seat in people:
                    seat.actions[Action.SCORE_1 : Action.NOTE] = *(np.arange(CHOICES) == command.choice), 1

    def _start(self, order: commands.Race) -> None:
        follower = self._follower
        if order.follow != (follower and follower.run):
            follower = None if order.follow is None else self._follow(order.follow)
        entrants = [entrant_of(entry, self._library) for entry in order.entries]
        if not entrants and follower and (epoch := newest_epoch(follower.path)) is not None:
            entrants = population_wave(follower.path, epoch, order.wave)
        track = self._track(order.track, follower)
        self._order, self._follower = order, follower
        self._send_catalogue()
        self._awaits_population = not entrants
        if not entrants:
            return  # a new run has no population yet; `poll` starts the race when it has
        drivers = [entrant.driver for entrant in entrants]
        self._race = Exhibition(
            track, drivers, question_seconds=QUESTION_SECONDS, seed=self._library.seed + self._races
        )
        self._entrants, self._races, self.changed = entrants, self._races + 1, True
        self._countdown = _COUNTDOWN_SECONDS if None in drivers else 0.0
        self._watched = min(self._watched, len(drivers) - 1)
        self._notes.clear()
        self.outbox.extend([scenes.race_scene(self._race), scenes.entrants_scene(entrants)])
        self._send_network()

    def _follow(self, run: str) -> Follower:
        return Follower(run, self._library.path(run), self._trainer, _CURVES)

    def _tracks(self, follower: Follower | None) -> dict[str, Track]:
        """A followed run's own tracks come first."""
        return {
            track.name: track for track in (tracks_of_run(follower.path) if follower else [])
        } | self._library.tracks

    def _track(self, choice: str | Upload | None, follower: Follower | None) -> Track:
        if isinstance(choice, Upload):
            return parse_track(decode(choice.content()), source=choice.name)
        tracks = self._tracks(follower)
        return tracks.get(choice or "") or next(iter(tracks.values()))

    def _train(self, order: commands.Train) -> None:
        root = self._library.root
        path = new_run_path(root / "kart") if order.run is None else self._library.path(order.run)
        preset = [f"--preset={order.preset}", f"--seed={self._library.seed}"] if order.run is None else []
        self._trainer.start(path, ["kart", "train", f"--for={order.minutes}m", *preset])
        run = order.run or path.relative_to(root).as_posix()
        self._follower = Follower(run, path, self._trainer, _CURVES)
        self._order = self._order.model_copy(update={"entries": [], "follow": run, "wave": 0})
        self._awaits_population = True
        self.outbox.append({"type": "following", "run": run})

    def poll(self) -> None:
        if not (follower := self._follower):
            return
        if news := follower.news():
            self.outbox.append(news)
        if self._order.entries or (epoch := newest_epoch(follower.path)) is None:
            return
        if not self._race or self._awaits_population:
            self._start(self._order)
        elif epoch != self._entrants[0].epoch:
            self._entrants = population_wave(follower.path, epoch, self._order.wave)
            for kart, entrant in enumerate(self._entrants):
                assert entrant.driver
                self._race.replace(kart, entrant.driver)
            self.outbox.append(scenes.entrants_scene(self._entrants))
            self._send_network()

    def _send_catalogue(self) -> None:
        runs = [run for run in self._library.catalogue() if run.get("world") == "kart"]
        tracks, agents = list(self._tracks(self._follower)), list(self._library.agents)
        self.outbox.append({"type": "catalogue", "tracks": tracks, "agents": agents, "runs": runs})

    def _send_network(self) -> None:
        driver = self._entrants[self._watched].driver
        if self._mind_is_open and driver and driver.authority:
            self.outbox.append(scenes.network_scene(driver, self._watched))

    def step(self) -> float:
        if not (race := self._race):
            return DT
        self.changed, seconds = True, race.game.decision_ticks * DT
        if self._countdown > 0:
            self._countdown -= seconds
            return seconds
        player, now = race.wave.state["player"], round(race.tick * DT, 4)
        before = player["notes"].copy()
        race.step()
        self._notes.extend([now, int(k), int(player["pitch"][k])] for k in np.flatnonzero(player["notes"] > before))
        return seconds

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
            "mind": scenes.activity_scene(race, self._watched) if self._mind_is_open else None,
        }
