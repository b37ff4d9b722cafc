"""An agent as one C header: its translated classes, and short names for the simplest use."""

import re

from evoarena.brains.agent import Agent
from evoarena.brains.controls import option_counts
from evoarena.exports.agent_source import sources_of
from evoarena.exports.c_translation import in_c
from evoarena.exports.exporter import Exporter, ExportOptions
from evoarena.games.game import EXPORT_MARK

_TEMPLATE = """\
/* {mark}. Link with -lm.
 *
 *     {p}_agent agent;
 *     {p}_agent_init(&agent{role});
 *     const float *actions = {p}_agent_decide(&agent, senses, {P}_SENSES, allowed, {P}_OPTIONS);
 *     if (!actions) puts(agent.error);
 *
 * The comments below describe each struct: the agent, its strength dial, and any search.
 */
#ifndef {P}_H
#define {P}_H

#define {P}_SENSES {senses}
#define {P}_OPTIONS {options} /* the number of flags in `allowed` */
#define {P}_CONTROLS {controls} /* the length of decide's result */
#define {P}_ACTIONS {outputs} /* the length of step's result */
#define {P}_DECISIONS_PER_SECOND {rate:g}

{code}

/* Short names, for a program that wants only the network's outputs. */
typedef {p}_agent {p}_state;
#define {p}_sense_names {p}_agent_SENSES
#define {p}_action_names {p}_agent_OUTPUTS

static inline const char *{p}_sense_name(int sense) {{ return {p}_sense_names[sense]; }}
static inline const char *{p}_action_name(int action) {{ return {p}_action_names[action]; }}
static inline const char *{p}_control_name(int control) {{ return {p}_agent_ACTIONS[control]; }}

static inline void {p}_reset({p}_state *state{role_parameter}) {{ {p}_agent_init(state{role}); }}

/* If a sense is not finite, every action is NaN and state->error names the sense. */
static inline void {p}_step({p}_state *state, const float *senses, float *actions) {{
    const float *outputs = {p}_agent_step(state, senses, {P}_SENSES);
    for (int i = 0; i < {P}_ACTIONS; i++) actions[i] = outputs ? outputs[i] : nanf("");
}}

#endif
"""


def to_c(agent: Agent, options: ExportOptions) -> bytes:
    """Every identifier begins with the file's name, so that one program can hold several agents."""
    prefix = re.sub(r"[^a-z0-9]+", "_", options.name.lower()).strip("_")
    prefix = prefix if prefix[:1].isalpha() else f"agent_{prefix}".rstrip("_")
    sources = sources_of(agent, options, ".h")
    foreign = [
        line.replace("prefix_", f"{prefix}_").replace("PREFIX_", f"{prefix.upper()}_") for line in sources.by_hand
    ]
    counts = option_counts(agent.controls or agent.actions)
    has_roles = len(options.roles) > 1
    return _TEMPLATE.format(
        role=", role" * has_roles,
        role_parameter=", const char *role" * has_roles,
        mark=EXPORT_MARK.decode(),
        p=prefix,
        P=prefix.upper(),
        senses=len(agent.senses),
        options=sum(counts),
        controls=len(counts),
        outputs=len(agent.actions),
        rate=agent.decisions_per_second,
        code=in_c(reversed(sources.classes), prefix, sources.capacities, foreign),
    ).encode()


EXPORTER = Exporter([".h", ".hpp", ".c", ".cpp", ".txt"], to_c, EXPORT_MARK)
