"""An agent as portable code, made from its policy's operations."""

import textwrap
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from evoarena.brains.agent import Agent
from evoarena.brains.controls import action_names, option_counts
from evoarena.exports.by_hand import by_hand, opponent_constants
from evoarena.exports.classes import PortableClass
from evoarena.exports.exporter import ExportOptions, calling_advice, networks_of
from evoarena.exports.forward_source import ForwardSource, array_of
from evoarena.exports.portable import Constant
from evoarena.exports.recorded import record_game, sensor_of
from evoarena.exports.search.search_source import search_classes
from evoarena.exports.sense_layout import sense_layout, sense_runs, structure_name
from evoarena.exports.strength_source import AGENT_METHODS, strength_classes
from evoarena.kernels.lanes import Floats

_TEMPLATE = '''
class Agent:
    """An agent evolved with evoarena: {shape}.

    Make one Agent for each player that it controls, and call `decide` {rate:g} times a second.
    Pass the game's raw senses, in the order of SENSES. Their scaling is part of the weights.{advice}
    """

    def __init__(self{role_parameter}) -> None:
{fields}
        self._results: Floats = floats({outputs})
        self._actions: Floats = floats({actions})
        self._held: Floats = floats({actions})
        self._noise: Floats = floats({actions})
        self._has_decided: bool = False
        self._chance: Chance = Chance()
        self._dial: Dial = Dial()
        self._dial.set_strength(self.STRENGTH)

    def reset(self) -> None:
        """Clear the agent's memory. Call this at the start of each episode."""
{forgetting}
        self._clear(self._results)
        self._clear(self._noise)
        self._has_decided = False

    def decide(self, senses: Floats, allowed: Flags = None) -> Floats:
        """Take one step, and return a number for each action.

        The number is the value of a continuous action, or the option that a choice takes.
        An action's options are numbered from its entry in FIRST_OPTIONS, which is usually 0.
        `allowed` is optional, and has a flag for each option of each choice, in order.
        The next call overwrites the result, so copy it if you keep it.
        """
        if allowed is not None and len(allowed) != {options}:
            refuse("expected {options} flags, one for each option")
{check_senses}
        outputs: Floats = self._forward(senses)
        first: int = 0
        flag: int = 0
        for action in range({actions}):
            count: int = self.OPTION_COUNTS[action]
            best: int = -1
            for option in range(count):
                is_allowed: bool = allowed is None or allowed[flag + option]
                if is_allowed and (best < 0 or outputs[first + option] > outputs[first + best]):
                    best = option
            if best >= 0:
                best = self._drawn_option(outputs, first, count, allowed, flag, best)
            if count == 0:
                self._actions[action] = outputs[first]
            else:
                self._actions[action] = self.FIRST_OPTIONS[action] + max(best, 0)
            first += 1 if count == 0 else count
            flag += count
        if self._dial.sloppiness() > 0.0:
            self._blunder(allowed)
        return self._actions

    def step(self, senses: Floats) -> Floats:
        """Use this in place of `decide` to get the network's raw outputs. The next call overwrites the result."""
{check_senses}
        return self._forward(senses)

    def _forward(self, senses: Floats) -> Floats:
{forward}
        for u in range({outputs}):
            self._results[u] = {last}[u]
        return self._results

    def self_test(self) -> float:
        """Replay some recorded steps, and return the largest difference from evoarena's outputs.

        The result should be under 0.001. The test also clears the agent's memory.
        """
        senses: Floats = floats({senses})
        worst = {first_test}
        self.reset()
        for row in range({test_rows}):
            for i in range({senses}):
                senses[i] = self._TEST_SENSES[row * {senses} + i]
            worst = max(worst, self._error(self._forward(senses), self._TEST_OUTPUTS, row))
        self.reset()
        return worst
{more}
    def _error(self, values: Floats, expected: Floats, row: int) -> float:
        worst = 0.0
        for i in range(len(values)):
            error = abs(values[i] - expected[row * len(values) + i])
            worst = max(worst, error if error < 1000000.0 else 1000000.0)
        return worst

    def _clear(self, values: Floats) -> None:
        for i in range(len(values)):
            values[i] = 0.0
'''

_FIND_ROLE = """\
self._role: int = -1
for index in range({count}):
    if role is not None and role == self.ROLES[index]:
        self._role = index
require(self._role >= 0, {message!r})"""

_ROLE_ADVICE = "The file has a network for each role in ROLES. Pass the role's name when you make an Agent."
_SAMPLING_ADVICE = "Choices are drawn at random, with the learned probabilities. Each Agent has its own random numbers."
_SEARCH_ADVICE = "This class is only the policy network, which does not look ahead. The class Search is much stronger."
_WIDTH = 108


class Sources(NamedTuple):
    """The parts of a code export.

    `classes` has the class Agent, and then the classes that it uses. `capacities` has the greatest sizes of their
    arrays, for C. `by_hand` has the lines that are written by hand in the export's language.
    """

    classes: list[PortableClass]
    capacities: Mapping[str, int]
    by_hand: list[str]


def _body(lines: list[str], depth: int = 2) -> str:
    return textwrap.indent("\n".join(lines), "    " * depth)


def _sense_checks(agent: Agent) -> tuple[list[str], list[str]]:
    """The statements that check the senses, and their error messages. A grid or a set of entities has one message."""
    lines = [f"if len(senses) != {len(agent.senses)}:", f'    refuse("expected {len(agent.senses)} senses")']
    messages: list[str] = []
    for senses, encoder in sense_runs(agent):
        if encoder:
            message = str(len(messages))
            messages += [f"a sense of '{structure_name(agent, encoder)}' is not a finite number"]
        else:
            message = f"i - {senses.start - len(messages)}".removesuffix(" - 0")
            messages += [f"the sense '{agent.senses[sense]}' is not a finite number" for sense in senses]
        lines += [f"for i in range({senses.start}, {senses.stop}):", "    if not is_finite(senses[i]):"]
        lines += [f"        refuse(self._SENSE_ERRORS[{message}])"]
    return lines, messages


def _header(agent: Agent, has_roles: bool) -> list[str]:
    """The lines of the class's comment that depend on the agent."""
    lines = textwrap.wrap(" ".join([_ROLE_ADVICE] * has_roles + [calling_advice(agent)]), _WIDTH)
    lines += textwrap.wrap(_SEARCH_ADVICE * bool(agent.think), _WIDTH)
    lines += textwrap.wrap(_SAMPLING_ADVICE * agent.samples, _WIDTH)
    if layout := sense_layout(agent):
        lines += ["", "The senses are one flat array:"]
    for run in layout:
        lines += textwrap.wrap(run, _WIDTH, initial_indent="  ", subsequent_indent="    ")
    return lines


def _outputs_of(network: Agent, senses: Floats) -> Floats:
    brain = network.brain()
    return np.array([brain.step(row) for row in senses], np.float32)


def sources_of(agent: Agent, options: ExportOptions, suffix: str) -> Sources:
    """The parts of an export to the language whose files end in `suffix`.

    With several roles, the self-test's tables hold the roles' rows one after another.
    """
    networks = networks_of(agent, options)
    has_roles = len(networks) > 1
    policies = [network.policy() for network in networks]
    policy = policies[0]
    sensor = sensor_of(agent)
    program = policy.program
    counts = option_counts(policy.controls)
    has_search = bool(agent.think) and options.roles == agent.roles
    recorded = record_game(agent, options, has_search=has_search)
    senses = recorded.senses
    spec = recorded.spec
    ranges = np.clip(spec.ranges if spec else [(-1.0, 1.0)] * len(counts), -1e30, 1e30)
    if advice := calling_advice(agent):
        options.notify(advice)
    forward = ForwardSource(program, [one.genome for one in policies])
    fields = forward.fields()
    checks, sense_errors = _sense_checks(agent)
    if has_roles:
        message = f"expected one of the roles {', '.join(options.roles)}"
        fields.insert(0, _FIND_ROLE.format(count=len(networks), message=message))
    steps = senses.shape[1]
    source = _TEMPLATE.format(
        role_parameter=", role: str" * has_roles,
        shape=policy.shape.replace("→", "->").replace("×", "x"),
        rate=policy.decisions_per_second,
        advice="".join(f"\n    {line}" for line in _header(agent, has_roles)),
        check_senses=_body(checks),
        senses=program.inputs.size,
        outputs=program.outputs.size,
        actions=len(counts),
        options=sum(counts),
        fields=_body(fields),
        forgetting=_body([f"self._clear({array_of(vector)})" for vector in program.memory]),
        forward=_body(forward.statements()),
        last=array_of(program.outputs),
        test_rows=f"self._role * {steps}, (self._role + 1) * {steps}" if has_roles else steps,
        first_test="self._check_senses()" if sensor else "0.0",
        more=textwrap.indent(AGENT_METHODS + (sensor.test if sensor else "") + forward.methods(), "    "),
    )
    constants: dict[str, Constant] = {
        "DECISIONS_PER_SECOND": policy.decisions_per_second,
        **({"ROLES": options.roles} if options.roles else {}),
        "SENSES": policy.senses,
        "ACTIONS": action_names(policy.controls),
        "OPTION_COUNTS": np.array(counts, np.int64),
        "FIRST_OPTIONS": np.array((spec and spec.first_options) or [0] * len(counts), np.int64),
        "OUTPUTS": policy.outputs,
        "STRENGTH": agent.strength,
        **(opponent_constants(spec, options.roles) if spec and recorded.has_adapter else {}),
        "_TEMPERATURE": float(policy.samples),
        "_LOWS": ranges[:, 0],
        "_HIGHS": ranges[:, 1],
        "_SENSE_ERRORS": sense_errors,
        **forward.constants(),
        "_TEST_SENSES": senses,
        "_TEST_OUTPUTS": np.array([_outputs_of(*pair) for pair in zip(networks, senses, strict=True)]),
        **(sensor.tables if sensor else {}),
    }
    used = [PortableClass(sensor.source, sensor.constants)] if sensor else []
    capacities = sensor.capacities if sensor else {}
    if has_search and spec:
        used = search_classes(agent, spec, recorded.replays)
        capacities = {"think": agent.think}
    elif agent.think:
        options.notify("The search is left out, since it needs every role; export without --role to have it.")
    lines = by_hand(agent, spec if recorded.has_adapter else None, suffix, has_search=has_search, has_roles=has_roles)
    return Sources([PortableClass(source, constants), *used, *strength_classes(recorded.dial)], capacities, lines)
