"""`pods.export`: a team as one file to paste into the contest."""

import inspect
import textwrap
from string import Template
from typing import Any

import numpy as np

from evoarena.errors import InputError, Notify, log
from evoarena.exports import portable
from evoarena.exports.c_translation import in_c
from evoarena.exports.classes import PortableClass
from evoarena.files import StrPath
from evoarena.games.game import EXPORT_MARK
from evoarena.runs.agents import AgentSource
from evoarena.runs.outputs import Output
from evoarena.worlds.pods.sim.maps import MAX_CHECKPOINTS
from evoarena.worlds.pods.team import flying
from evoarena.worlds.pods.team.pilot import Pilot
from evoarena.worlds.pods.team.team_channels import POLICY, Roles, load_roles

MAX_CHARACTERS = 100_000  # the contest's limit
_ABOUT = f"{EXPORT_MARK.decode()}: a team for Mad Pod Racing's Legend league."

_PYTHON = Template('''"""$about"""

from __future__ import annotations

import sys
from math import cos, floor, sin, sqrt

import numpy as np


$code

def main():
    lines = ([int(word) for word in line.split()] for line in sys.stdin if line.strip())
    (laps,), (count,) = next(lines), next(lines)
    pilot = Pilot(np.ravel([next(lines) for _ in range(count)]), laps)
    weights = np.array(WEIGHTS.split(), np.float32).astype(float).reshape(2, -1)
    shapes = [(inputs + 1, outputs) for inputs, outputs in zip(WIDTHS, WIDTHS[1:])]
    ends = np.cumsum([rows * columns for rows, columns in shapes])
    networks = [[part.reshape(shape) for part, shape in zip(np.split(role, ends), shapes)] for role in weights]
    for pods in zip(lines, lines, lines, lines):
        print(*answer(pilot, networks, pods), sep="\\n", flush=True)


WIDTHS = [$widths]
# The racer's layers, and then the blocker's.
WEIGHTS = """
$weights
"""

if __name__ == "__main__":
    main()
''')

_CPP = Template("""// $about

#include <stdio.h>
$code

static const int WIDTHS[] = {$widths}, LAYERS = $layers, WIDEST = $widest, ROLE_WEIGHTS = $role_weights;

// The racer's layers, and then the blocker's. Each has a row for each input, and a last row of biases.
static const float WEIGHTS[] = {
$weights
};

static void think(const float *weights, const double *senses, double *actions) {
    double values[WIDEST], sums[WIDEST];
    memcpy(values, senses, WIDTHS[0] * sizeof(double));
    for (int layer = 0; layer < LAYERS; layer++) {
        const int inputs = WIDTHS[layer], outputs = WIDTHS[layer + 1];
        for (int unit = 0; unit < outputs; unit++) {
            sums[unit] = weights[inputs * outputs + unit];
            for (int input = 0; input < inputs; input++) sums[unit] += values[input] * weights[input * outputs + unit];
        }
        for (int unit = 0; unit < outputs; unit++) values[unit] = layer + 1 < LAYERS ? tanh(sums[unit]) : sums[unit];
        weights += (inputs + 1) * outputs;
    }
    memcpy(actions, values, WIDTHS[LAYERS] * sizeof(double));
}

int main() {
    static pod_pilot pilot;
    double checkpoints[2 * POD_MOST_COUNT], actions[8];
    int laps, count;
    if (scanf("%d %d", &laps, &count) != 2 || count < 2 || count > POD_MOST_COUNT) return 1;
    for (int i = 0; i < 2 * count; i++)
        if (scanf("%lf", &checkpoints[i]) != 1) return 1;
    pod_pilot_init(&pilot, checkpoints, 2 * count, laps);
    for (;;) {
        for (int pod = 0; pod < 4; pod++) {
            int x, y, vx, vy, angle, checkpoint;
            if (scanf("%d %d %d %d %d %d", &x, &y, &vx, &vy, &angle, &checkpoint) != 6) return 0;
            pod_pilot_see(&pilot, pod, x, y, vx, vy, angle, checkpoint);
        }
        const double *senses = pod_pilot_sense(&pilot);
        for (int role = 0; role < 2; role++)
            think(WEIGHTS + role * ROLE_WEIGHTS, senses + role * WIDTHS[0], actions + 4 * role);
        const int *moves = pod_pilot_steer(&pilot, actions, 8);
        for (const int *move = moves; move < moves + 6; move += 3) {
            if (move[2] < 0) printf("%d %d %s\\n", move[0], move[1], move[2] == -1 ? "SHIELD" : "BOOST");
            else printf("%d %d %d\\n", move[0], move[1], move[2]);
        }
        fflush(stdout);
    }
}
""")


def _widths(roles: Roles) -> list[int]:
    return [roles.network.inputs, *(layer.units for layer in roles.network.layers)]


def _filled(template: Template, roles: Roles, separator: str, **more: object) -> str:
    """Each weight has the fewest digits that bring it back exactly."""
    weights = textwrap.fill(separator.join(map(str, np.ravel(roles.weights))), 118, break_on_hyphens=False)
    return template.substitute(more, about=_ABOUT, widths=str(_widths(roles))[1:-1], weights=weights)


def _as_python(roles: Roles) -> str:
    parts: list[Any] = [portable.doubles, portable.ints, portable.clamp, Pilot]
    parts += [flying.think, flying.as_lines, flying.answer]
    return _filled(_PYTHON, roles, " ", code="\n\n".join(map(inspect.getsource, parts)))


def _as_cpp(roles: Roles) -> str:
    code = in_c([PortableClass(inspect.getsource(Pilot))], "pod", {"count": MAX_CHECKPOINTS})
    sizes = {"layers": len(roles.network.layers), "widest": max(_widths(roles)), "role_weights": roles.network.genes}
    return _filled(_CPP, roles, ", ", code=code, **sizes)


_LANGUAGES = {"python": (_as_python, [".py"]), "cpp": (_as_cpp, [".cpp", ".cc"])}


def export(agent: AgentSource, *, to: str, out: StrPath, force: bool = False, notify: Notify = log) -> None:
    """Write a trained team, or "champion", as a "python" or "cpp" bot that needs no other file.

    Only with `force` is a file replaced that is not as evoarena wrote it. Raises InputError for bad input, and for a
    team that is too large for the contest.
    """
    if to.lower() not in _LANGUAGES:
        raise InputError(f"cannot export a team of pods to '{to}'; choose {' or '.join(_LANGUAGES)}")
    write, suffixes = _LANGUAGES[to.lower()]
    output = Output(out, suffixes, [agent], mark=EXPORT_MARK, force=force)
    text = write(load_roles(agent))
    if len(text) > MAX_CHARACTERS:
        raise InputError(
            f"the file would have {len(text):,} characters, and the contest takes {MAX_CHARACTERS:,}; "
            "train with smaller dense_layers"
        )
    output.write(text, notify)
    if agent == "champion":
        notify(f"The file has the champion's networks without its search. In matches, that bot is called {POLICY}.")
