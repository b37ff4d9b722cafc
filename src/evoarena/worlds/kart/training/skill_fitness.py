"""The three fitness channels, from the final state of waves. Each has a value for every kart."""

import math

import numpy as np
from numpy.typing import NDArray

from evoarena.worlds.kart.kart_settings import KartSettings
from evoarena.worlds.kart.sim.simulator import Waves
from evoarena.worlds.kart.sim.wave_state import DT
from evoarena.worlds.kart.skills.beats import SHARED_SCALE, Numbers, beat_parts, beat_score, entropy
from evoarena.worlds.kart.tracks.atlas import Atlas, AtlasRow

SKILLS = ("drive", "algebra", "beat")
_GOOD_BEAT = 2.7
_RICH_BITS = 2.3  # five pitches, evenly used
_MOMENTUM_SECONDS = 3.0


def driving(waves: Waves, settings: KartSettings, epoch: float = math.inf) -> Numbers:
    """In metres of progress, less what was done wrong."""
    race, seconds = waves["race"], waves["tick"][:, None] * DT
    return np.asarray(
        settings.progress_reward * race["progress"]
        + settings.speed_reward * race["road_progress"] / seconds
        - settings.impulse_cost * race["impulse"]
        - settings.off_road_cost_at(epoch) * race["off_road_ticks"] * DT
        - settings.inverted_cost * race["inverted_ticks"] * DT
    )


def exit_bonus(waves: Waves, settings: KartSettings, atlas: Atlas) -> Numbers:
    """The reward for 3 s at the final speed, so that a short wave still rewards a fast corner exit."""
    return settings.progress_reward * _MOMENTUM_SECONDS * _momentum(waves, atlas)


def _momentum(waves: Waves, atlas: Atlas) -> Numbers:
    """The speed at the end, as far as the bends to come let it be kept."""
    place = waves["place"]
    safe = atlas.table[AtlasRow.SAFE_SPEED, (place["first"] + place["station"]).astype(int)]
    return np.asarray(np.minimum(np.hypot(waves["body"]["vx"], waves["body"]["vy"]), 1.2 * safe) * place["on_road"])


def algebra(waves: Waves, settings: KartSettings) -> Numbers:
    quiz = waves["quiz"]
    return np.asarray(
        quiz["correct"]
        - settings.wrong_cost * quiz["wrong"]
        + settings.confident_reward * quiz["confident"]
        + settings.evidence_reward * quiz["evidence"]
    )


def beat_measures(waves: Waves, scale: NDArray[np.bool] | None = None) -> dict[str, Numbers]:
    steps = np.maximum(waves["tick"], 1) * waves["rules"]["steps_per_minute"] * DT / 60
    return beat_parts(waves["player"], steps[:, None], scale)


def beat(waves: Waves) -> Numbers:
    return beat_score(beat_measures(waves))


def playing(waves: Waves, strictness: float, parts: dict[str, Numbers] | None = None) -> Numbers:
    """The beat score, less the shares of notes off the grid and the scale, which it would trade for variety.

    Falling short of a good beat costs too, or a strict player would keep to two safe pitches. A single note counts as
    silence: preferring it leads to a gate that is stuck open, with no way back.
    """
    parts = {name: part * (waves["player"]["notes"] > 1) for name, part in (parts or beat_measures(waves)).items()}
    score, stray = beat_score(parts), 2 - parts["on_grid"] - parts["in_scale"]
    return np.asarray(score - strictness * (stray + np.maximum(_GOOD_BEAT - score, 0) / 2))


def practising(waves: Waves, strictness: float) -> Numbers:
    """`playing` in the scale that suits all three voices, since a player cannot sense which voice it is.

    A bonus for more pitches and rhythms leads it away from one safe note.
    """
    player, parts = waves["player"], beat_measures(waves, SHARED_SCALE)
    bonus = 0.7 * parts["melody"] + 0.5 * parts["variety"] + 0.5 * entropy(player["pitches"]).clip(max=_RICH_BITS)
    return np.asarray(playing(waves, strictness, parts) + bonus * (player["notes"] > 1))


def imitation(waves: Waves) -> Numbers:
    """Agreement with the teacher, from 0 to 1."""
    return np.asarray(waves["race"]["agreement"] / waves["tick"][:, None])


def channels(waves: Waves, settings: KartSettings, epoch: int) -> Numbers:
    """Shaped (4, waves, karts): the three skills, then imitation."""
    skills = driving(waves, settings, epoch), algebra(waves, settings), playing(waves, settings.strictness(epoch))
    return np.stack([*skills, imitation(waves)], dtype=float)
