"""Recording a race as it is driven."""

from evoarena.viewer.kart import scenes
from evoarena.viewer.kart.entrants import Entrant
from evoarena.viewer.recording import LONGEST_SECONDS, Recording
from evoarena.viewer.stream import Json, rounded
from evoarena.worlds.kart.exhibition import Exhibition
from evoarena.worlds.kart.state import DT

_APART = 0.1  # seconds


class RaceRecorder:
    """The mind is that of the `followed` kart, or if it has none, of the last that has."""

    def __init__(self, race: Exhibition, entrants: list[Entrant], followed: int, seconds: float = LONGEST_SECONDS):
        self._race, self._followed, self._has_ended = race, followed, False
        minds = {kart: seat.driver for kart, seat in enumerate(race.seats) if seat.driver and seat.brain}
        self._minded = followed if followed in minds else max(minds, default=None)
        network = None if self._minded is None else scenes.network_scene(minds[self._minded], self._minded)
        opening = {"race": scenes.race_scene(race), "network": network, **scenes.entrants_scene(entrants)}
        self.recording = Recording("kart", f"A race on {race.track.name}", opening, apart=_APART, seconds=seconds)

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
