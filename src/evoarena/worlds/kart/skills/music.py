"""Recording what an agent plays while it drives."""

from dataclasses import dataclass

import numpy as np

from evoarena.errors import InputError
from evoarena.runs.agents import AgentSource
from evoarena.worlds.kart.drivers import Driver, load_agent
from evoarena.worlds.kart.exhibition import Exhibition
from evoarena.worlds.kart.sim.wave_state import DT
from evoarena.worlds.kart.skills.beats import VOICES, Voice
from evoarena.worlds.kart.time_trial import DEFAULT_TRACK
from evoarena.worlds.kart.tracks.generator import built_in_track

MAX_SECONDS = 600


@dataclass(frozen=True)
class Note:
    seconds: float
    voice: Voice
    pitch: int  # semitones above the voice's root

    @property
    def midi(self) -> int:
        return self.voice.root + self.pitch


@dataclass(frozen=True)
class Performance:
    notes: list[Note]
    seconds: float
    bpm: int


def record(agent: AgentSource, *, seconds: float, seed: int) -> Performance:
    """Race three copies of the agent, one for each voice."""
    if not 0 < seconds <= MAX_SECONDS:
        raise InputError(f"a recording lasts up to {MAX_SECONDS} seconds, not {seconds:g}")
    driver = Driver.of(load_agent(agent))
    if driver.is_racer:
        raise InputError("a racer only drives, and plays no music; try the agent 'champion'")
    race = Exhibition(
        built_in_track(DEFAULT_TRACK), [driver] * len(VOICES), question_seconds=driver.game.question_seconds, seed=seed
    )
    player, notes = race.wave.state["player"], []
    while (now := race.tick * DT) < seconds:
        before = player["notes"].copy()
        race.step()
        notes += [
            Note(now, VOICES[kart], int(player["pitch"][kart])) for kart in np.flatnonzero(player["notes"] > before)
        ]
    return Performance(notes, seconds, race.game.bpm)
