"""A team's contest entry as portable code. The shared exporter writes the networks, and the pilot is copied."""

import re
import textwrap
import typing

import numpy as np

from evoarena.exports.classes import PortableClass
from evoarena.exports.forward_source import ForwardSource, array_of
from evoarena.exports.kernel_methods import kernel_methods
from evoarena.kernels.records import arrays_of
from evoarena.worlds.pods.pilot import model, observing, search, sensing, steering
from evoarena.worlds.pods.pilot.tables import OUTPUT_COUNT, SENSE_COUNT, Pilot, size_of
from evoarena.worlds.pods.sim.leagues import League
from evoarena.worlds.pods.team.teams import SearchSettings, Team

_TABLE_KINDS = {"int32": "Ints", "float32": "Floats", "float64": "Doubles"}
_PUBLIC = "see", "take_stock", "predict", "improve", "decide"

_NETWORKS = '''
class Networks:
    """The racer's network, which is role 0, and the blocker's."""

    def __init__(self, weights: Floats) -> None:
        self._role: int = 0
        self._results: Floats = floats({output_count})
        first: int = 0
{fields}

    def run(self, role: int, senses: Floats) -> Floats:
        self._role = role
{forward}
        for i in range({output_count}):
            self._results[i] = {outputs}[i]
        return self._results

    def _clear(self, values: Floats) -> None:
        for i in range(len(values)):
            values[i] = 0.0
{methods}
'''

_LOAD_TABLE = """\
self.{name}: Floats = floats({size})
for i in range({size}):
    self.{name}[i] = weights[first + i]
first += {size}"""

# submission.py finds this class in the C code by the words "In each turn:".
_PILOT = '''
class Pilot:
    """In each turn: `see` each pod and `take_stock`; to search, `predict` and then `improve` often; and `decide`."""

    def __init__(self, checkpoints: Doubles, laps: int) -> None:
        """`checkpoints` has x and y for each."""
{fields}
        self._row: Floats = floats({sense_count})
        for i in range(len(checkpoints) // 2):
            self._map_x[i] = checkpoints[2 * i]
            self._map_y[i] = checkpoints[2 * i + 1]
        self._measure_course(len(checkpoints) // 2, laps)
        self._line_up()
        self._clear_plan(0)
        self._clear_plan(1)

    def answer(self) -> Ints:
        return self._moves

    def _think(self, networks: Networks, role: int, rows: int) -> None:
        for row in range(rows):
            for i in range({sense_count}):
                self._row[i] = self._senses[row * {sense_count} + i]
            outputs: Floats = networks.run(role, self._row)
            for i in range(len(outputs)):
                self._outputs[row * {output_count} + i] = outputs[i]

{kernels}
'''


def _indented(lines: list[str], depth: int) -> str:
    return textwrap.indent("\n".join(lines), "    " * depth)


def networks_class(team: Team) -> tuple[PortableClass, bytes]:
    """The class `Networks`, and the weights for its constructor: the first three bytes of each big-endian float32."""
    program = team.network.program
    forward = ForwardSource(program, list(team.weights))
    tables = {name: np.ravel(table) for name, table in forward.constants().items()}
    weights = np.concatenate([*tables.values()]).astype(">f4")
    loading = [_LOAD_TABLE.format(name=name, size=table.size) for name, table in tables.items()]
    source = _NETWORKS.format(
        fields=_indented(loading, 2),
        forward=_indented([*forward.fields(), *forward.statements()], 2),
        outputs=array_of(program.outputs),
        output_count=program.outputs.size,
        methods=_indented([forward.methods()], 1),
    )
    for field in forward.fields():  # as local arrays, a layer's sums stay in registers, which is three times as fast
        name = field.partition(":")[0]
        source = re.sub(rf"{re.escape(name)}\b", name.removeprefix("self._"), source)
    return PortableClass(source), weights.view(np.uint8).reshape(-1, 4)[:, :3].tobytes()


def pilot_class(team: Team, league: League, settings: SearchSettings) -> PortableClass:
    known = {
        "max_thrust": repr(float(league.max_thrust)),
        "solidity": "1.0",
        "has_values": repr(team.has_values),
        "horizon": str(settings.horizon),
        "predictions": str(settings.predictions),
    }
    kernels = kernel_methods([model, sensing, steering, observing, search], "pilot", _PUBLIC, known)
    fields = []
    for name, hint in typing.get_type_hints(Pilot).items():
        if name in arrays_of(Pilot):
            kind = _TABLE_KINDS[arrays_of(Pilot)[name].name]
            fields.append(f"self._{name}: {kind} = {kind.lower()}({size_of(name)})")
        elif re.search(rf"self\._{name}\b", kernels):
            fields.append(f"self._{name}: {hint.__name__} = {hint(name == 'dice')}")  # `dice` starts at 1; 0 stays 0
    sizes = {"sense_count": SENSE_COUNT, "output_count": OUTPUT_COUNT}
    return PortableClass(_PILOT.format(fields=_indented(fields, 2), kernels=_indented([kernels], 1), **sizes))
