"""`export`: an agent in a format that other programs load."""

from evoarena.errors import InputError, needing_extra, suggestion
from evoarena.files import StrPath, write_atomically
from evoarena.interop.c_header import to_c
from evoarena.interop.midi import to_midi
from evoarena.interop.wav import to_wav
from evoarena.runs.outputs import checked_output
from evoarena.worlds.kart.drivers import AgentSource, load_any_agent
from evoarena.worlds.kart.music import record

_MUSIC = {"midi": to_midi, "wav": to_wav}
_SUFFIXES = {"onnx": [".onnx"], "c": [".h", ".hpp", ".c", ".cpp", ".txt"], "midi": [".mid", ".midi"], "wav": [".wav"]}


def export(agent: AgentSource, *, to: str, out: StrPath, seconds: float = 32.0, seed: int = 0) -> None:
    """Write any agent's network as "onnx" or a "c" header, or `seconds` of a kart's beats as "midi" or "wav".

    Raises InputError for bad input.
    """
    if (kind := to.lower()) not in _SUFFIXES:
        raise InputError(f"cannot export to '{to}'; {suggestion(to, _SUFFIXES)}")
    path = checked_output(out, _SUFFIXES[kind], [agent])
    if kind == "onnx":
        with needing_extra("onnx"):
            from evoarena.interop.onnx_model import to_onnx
        content = to_onnx(load_any_agent(agent))
    elif kind == "c":
        content = to_c(load_any_agent(agent), path.stem)
    else:
        content = _MUSIC[kind](record(agent, seconds=seconds, seed=seed))
    write_atomically(path, content)
