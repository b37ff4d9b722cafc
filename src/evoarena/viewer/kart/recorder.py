"""Recording a race as it is driven."""

from evoarena.viewer.kart import scenes
from evoarena.viewer.kart.entrants import Entrant
from evoarena.viewer.recording import LONGEST_SECONDS, Recording
from evoarena.viewer.stream import Json, rounded
from evoarena.worlds.kart.exhibition import Exhibition
from evoarena.worlds.kart.sim.wave_state import DT

_APART = 0.1  # seconds
_MOST_NETWORKS = 30  # the newest; a network's edges take as much room as seconds of the race


class RaceRecorder:
    """The mind is that of the `followed` kart, or if it has none, of the last that has.

    A lineup is who drives the karts from some time on. A race has several if its population is renewed.
    """

    def __init__(self, race: Exhibition, entrants: list[Entrant], followed: int, seconds: float = LONGEST_SECONDS):
        self._race, self._followed, self._has_ended = race, followed, False
        minded = [kart for kart, seat in enumerate(race.seats) if seat.brain]
        self._minded = followed if followed in minded else max(minded, default=None)
        self._lineups: list[Json] = []
        opening = {"race": scenes.race_scene(race), "lineups": self._lineups}
        self.recording = Recording("kart", f"A race on {race.track.name}", opening, apart=_APART, seconds=seconds)
        self.add_lineup(entrants)

    def add_lineup(self, entrants: list[Entrant]) -> None:
        """The entrants drive from the race's next step on."""
        if self._has_ended or self.recording.is_cut:
            return
        lineup = {"time": round(self._race.tick * DT, 4), **scenes.entrants_scene(entrants), "network": None}
        if self._minded is not None and (driver := entrants[self._minded].driver):
            lineup["network"] = scenes.network_scene(driver, self._minded)
        self._lineups.append(lineup)
        for old in self._lineups[:-_MOST_NETWORKS]:
            old["network"] = None

    def watch(self) -> Recording:
        """After each step."""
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
            "mind": None if self._minded is None else rounded(scenes.activity_scene(race, self._minded), 2),
        }
