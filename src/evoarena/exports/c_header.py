"""An agent as one C99 header, which allocates nothing and also compiles as C++."""

import re
import textwrap
from collections.abc import Iterable

from evoarena.brains.operations import Activate, Affine, Operation, UpdateCells, Vector
from evoarena.brains.policy import Policy
from evoarena.exports.base import CODE_MARK, Exporter
from evoarena.exports.c_sensor import sensor_in_c
from evoarena.exports.portable import Sensor
from evoarena.exports.recorded import sensor_of

_FORMULAS = {"tanh": "tanhf({0})", "sigmoid": "{p}_sigmoid({0})", "relu": "fmaxf({0}, 0.0f)"}

_TEMPLATE = """\
/* An agent evolved with evoarena: {shape}. Link with -lm.
 *
 *     {p}_state state;
 *     {p}_reset(&state);                  at the start of each episode
 *     {p}_step(&state, senses, actions);  {P}_DECISIONS_PER_SECOND times a second
 */
#ifndef {P}_H
#define {P}_H

#include <math.h>
#include <string.h>

#define {P}_SENSES {senses}
#define {P}_ACTIONS {actions}
#define {P}_DECISIONS_PER_SECOND {rate:g}

typedef struct {{
{fields}
}} {p}_state;

{tables}

static inline const char *{p}_sense_name(int sense) {{ return {p}_sense_names[sense]; }}
static inline const char *{p}_action_name(int action) {{ return {p}_action_names[action]; }}

static inline void {p}_reset({p}_state *state) {{ memset(state, 0, sizeof *state); }}

static inline float {p}_sigmoid(float x) {{ return 0.5f + 0.5f * tanhf(0.5f * x); }}

/* Adds in times weights to sums. The weights have a row for each input. */
static inline void {p}_accumulate(float *sums, int units, const float *in, int inputs, const float *weights) {{
    for (int i = 0; i < inputs; i++)
        for (int u = 0; u < units; u++) sums[u] += in[i] * weights[i * units + u];
}}

static inline void {p}_step({p}_state *state, const float *senses, float *actions) {{
{body}
}}

{sensor}#endif
"""


def _quoted(text: str) -> str:
    """Octal escapes keep any name a mere string."""
    return (
        '"'
        + "".join(
            chr(byte) if re.match(rb"[\w-]", bytes([byte])) else f"\\{byte:03o}"
            for byte in text.encode(errors="replace")
        )
        + '"'
    )


def _table(declaration: str, items: Iterable[str]) -> str:
    lines = textwrap.wrap(", ".join(items), 112, break_long_words=False, break_on_hyphens=False)
    return f"static const {declaration}[] = {{\n" + "".join(f"    {line}\n" for line in lines) + "};"


def _name(vector: Vector) -> str:
    return f"state->{vector.name}" if vector.is_memory else vector.name


def _statements(operation: Operation, prefix: str) -> list[str]:
    match operation:
        case Affine(sources, target):
            weights, sums, units = f"{prefix}_weights_{target.name}", _name(target), target.size
            return [
                f"float {sums}[{units}];",
                f"memcpy({sums}, {weights} + {operation.inputs * units}, sizeof {sums});",
                *(
                    f"{prefix}_accumulate({sums}, {units}, {_name(source)}, {source.size}, "
                    f"{weights} + {(source.row - sources[0].row) * units});"
                    for source in sources
                ),
            ]
        case Activate(target, start, stop, function):
            value = f"{_name(target)}[u]"
            return [f"for (int u = {start}; u < {stop}; u++) {value} = {_FORMULAS[function].format(value, p=prefix)};"]
        case UpdateCells(gates, cell, hidden):
            input_gate, forget_gate, candidate, output_gate = (f"{gates.name}[{n * cell.size} + u]" for n in range(4))
            return [
                f"for (int u = 0; u < {cell.size}; u++) {{",
                f"    {_name(cell)}[u] = {forget_gate} * {_name(cell)}[u] + {input_gate} * {candidate};",
                f"    {_name(hidden)}[u] = {output_gate} * tanhf({_name(cell)}[u]);",
                "}",
            ]


def to_c(policy: Policy, name: str, sensor: Sensor | None) -> bytes:
    """`name` begins every identifier, so that one program can hold several agents."""
    prefix = re.sub(r"[^a-z0-9]+", "_", name.lower()).strip("_")
    prefix = prefix if prefix[:1].isalpha() else f"agent_{prefix}".rstrip("_")
    program = policy.program
    tables = [
        _table(f"char *const {prefix}_{kind}_names", map(_quoted, names))
        for kind, names in {"sense": policy.senses, "action": policy.outputs}.items()
    ]
    for affine in program.affines:
        weights = affine.matrix(policy.genome).ravel().tolist()
        tables.append(_table(f"float {prefix}_weights_{affine.target.name}", (f"{weight:.8e}f" for weight in weights)))
    body = [
        "(void)state;",
        *(line for operation in program.operations for line in _statements(operation, prefix)),
        f"memcpy(actions, {_name(program.outputs)}, {program.outputs.size} * sizeof(float));",
    ]
    fields = [f"float {vector.name}[{vector.size}];" for vector in program.memory]
    return _TEMPLATE.format(
        p=prefix,
        P=prefix.upper(),
        shape=policy.shape.replace("→", "->"),
        senses=program.inputs.size,
        actions=program.outputs.size,
        rate=policy.decisions_per_second,
        fields=textwrap.indent("\n".join(fields or ["char unused;"]), "    "),
        tables="\n\n".join(tables),
        body=textwrap.indent("\n".join(body), "    "),
        sensor=sensor_in_c(sensor, prefix) if sensor else "",
    ).encode()


EXPORTER = Exporter(
    [".h", ".hpp", ".c", ".cpp", ".txt"],
    lambda agent, options: to_c(agent.policy(), options.name, sensor_of(agent)),
    CODE_MARK,
)
