"""Recording a race as it is driven."""

from evoarena.viewer.kart import scenes
from evoarena.viewer.kart.entrants import Entrant
from evoarena.viewer.recording import LONGEST_SECONDS, Recording
from evoarena.viewer.stream import Json, rounded
from evoarena.worlds.kart.exhibition import Exhibition
from evoarena.worlds.kart.sim.wave_state import DT

_APART = 0.1  # seconds
_MOST_NETWORKS = 30  # only the newest are kept, since a network takes as much room as seconds of the race


class RaceRecorder:
    """Records a race, with the mind of the `followed` kart, or else of the last kart that has a network.

    A lineup is who drives the karts from some time on. A race has several if its population is renewed.
    """

    def __init__(self, race: Exhibition, entrants: list[Entrant], followed: int, seconds: float = LONGEST_SECONDS):
        self._race = race
        self._followed = followed
        self._has_ended = False
        with_network = [kart for kart, seat in enumerate(race.seats) if seat.brain]
        self._mind_kart = followed if followed in with_network else max(with_network, default=None)
        self._lineups: list[Json] = []
        opening = {"race": scenes.race_scene(race), "lineups": self._lineups}
        self.recording = Recording("kart", f"A race on {race.track.name}", opening, apart=_APART, seconds=seconds)
        self.add_lineup(entrants)

    def add_lineup(self, entrants: list[Entrant]) -> None:
        """Note that these entrants drive from the race's next step on."""
        if self._has_ended or self.recording.is_cut:
            return
        lineup = {"time": round(self._race.tick * DT, 4), **scenes.entrants_scene(entrants), "network": None}
        if self._mind_kart is not None and (driver := entrants[self._mind_kart].driver):
            lineup["network"] = scenes.network_scene(driver, self._mind_kart)
        self._lineups.append(lineup)
        for old in self._lineups[:-_MOST_NETWORKS]:
            old["network"] = None

    def watch(self) -> Recording:
        """Add a frame if one is due, and give the recording. Call this after each step."""
        if not self._has_ended:
            self._has_ended = self._race.is_over
            self.recording.add(self._race.tick * DT, self._frame, is_last=self._has_ended)
        return self.recording

    def _frame(self) -> Json:
        race = self._race
        return {
            "watched": self._followed,
            "karts": scenes.karts_scene(race),
            "question": scenes.question_scene(race, hide_answer=False),
            "mind": None if self._mind_kart is None else rounded(scenes.activity_scene(race, self._mind_kart), 2),
        }
