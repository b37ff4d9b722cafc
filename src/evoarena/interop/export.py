"""`export`: an agent in a format that other programs load."""

from pathlib import Path

from evoarena.errors import InputError, suggestion
from evoarena.files import StrPath, write_atomically
from evoarena.interop.midi import to_midi
from evoarena.interop.wav import to_wav
from evoarena.worlds.kart.drivers import AgentSource
from evoarena.worlds.kart.music import record

_MUSIC = {"midi": to_midi, "wav": to_wav}


def export(agent: AgentSource, *, to: str, out: StrPath, seconds: float = 32.0, seed: int = 0) -> None:
    """Write `seconds` of a kart agent's beats as "midi" or "wav". Raises InputError for bad input."""
    if (kind := to.lower()) not in _MUSIC:
        raise InputError(f"cannot export to '{to}'; {suggestion(to, _MUSIC)}")
    write_atomically(Path(out), _MUSIC[kind](record(agent, seconds=seconds, seed=seed)))
