"""An agent as one C99 header, which allocates nothing and also compiles as C++."""

import itertools
import re
import textwrap
from collections.abc import Iterable

from evoarena.brains.agent import Agent
from evoarena.brains.network import Dense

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

#endif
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


def to_c(agent: Agent, name: str) -> bytes:
    """`name` begins every identifier, so that one program can hold several agents."""
    prefix = re.sub(r"[^a-z0-9]+", "_", name.lower()).strip("_")
    prefix = prefix if prefix[:1].isalpha() else f"agent_{prefix}".rstrip("_")
    (network, genome), fields, body = agent.unscaled(), list[str](), ["(void)state;"]
    tables = [
        _table(f"char *const {prefix}_{kind}_names", map(_quoted, names))
        for kind, names in {"sense": agent.senses, "action": agent.actions}.items()
    ]
    source, inputs = "senses", network.inputs
    for index, (layer, matrix) in enumerate(zip(network.layers, network.matrices(genome), strict=True)):
        weights, sums, units, (rows, columns) = f"{prefix}_weights_{index}", f"sums_{index}", layer.units, matrix.shape
        tables.append(_table(f"float {weights}", (f"{weight:.8e}f" for weight in matrix.ravel().tolist())))
        body += [
            f"float {sums}[{columns}];",
            f"memcpy({sums}, {weights} + {(rows - 1) * columns}, sizeof {sums});",
            f"{prefix}_accumulate({sums}, {columns}, {source}, {inputs}, {weights});",
        ]
        if isinstance(layer, Dense):
            body += _squashing(layer, sums, prefix)
            source = sums
        else:
            source, cell = f"state->h{len(fields)}", f"state->c{len(fields)}[u]"
            fields.append(f"float h{len(fields)}[{units}], c{len(fields)}[{units}];")
            admit, keep, candidate, show = (f"{sums}[{gate * units} + u]" for gate in range(4))
            body += [
                f"{prefix}_accumulate({sums}, {columns}, {source}, {units}, {weights} + {inputs * columns});",
                f"for (int u = 0; u < {units}; u++) {{",
                f"    {cell} = {prefix}_sigmoid({keep}) * {cell} + {prefix}_sigmoid({admit}) * tanhf({candidate});",
                f"    {source}[u] = {prefix}_sigmoid({show}) * tanhf({cell});",
                "}",
            ]
        inputs = units
    return _TEMPLATE.format(
        p=prefix,
        P=prefix.upper(),
        shape=str(network).replace("→", "->"),
        senses=network.inputs,
        actions=network.outputs,
        rate=agent.decisions_per_second,
        fields=textwrap.indent("\n".join(fields or ["char unused;"]), "    "),
        tables="\n\n".join(tables),
        body=textwrap.indent("\n".join([*body, f"memcpy(actions, {source}, {inputs} * sizeof(float));"]), "    "),
    ).encode()


def _squashing(layer: Dense, sums: str, prefix: str) -> list[str]:
    lines, first = [], 0
    for kind, run in itertools.groupby(layer.unit_activations):
        last = first + len(list(run))
        if kind != "linear":
            lines.append(
                f"for (int u = {first}; u < {last}; u++) {sums}[u] = {_FORMULAS[kind].format(f'{sums}[u]', p=prefix)};"
            )
        first = last
    return lines
