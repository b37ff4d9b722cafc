"""`pods.export`: a team as one file to paste into the contest."""

import ast
import base64
import re
from string import Template

from evoarena.errors import InputError, Notify, log
from evoarena.exports.c_translation import in_c
from evoarena.exports.python import PRELUDE
from evoarena.files import StrPath
from evoarena.games.game import EXPORT_MARK
from evoarena.runs.agents import AgentSource
from evoarena.runs.outputs import Output
from evoarena.worlds.pods.sim.leagues import LEGEND, League, team_league
from evoarena.worlds.pods.sim.maps import MAX_CHECKPOINTS
from evoarena.worlds.pods.sim.rule_numbers import TURN_MS
from evoarena.worlds.pods.team.entry_source import networks_class, pilot_class
from evoarena.worlds.pods.team.teams import CHAMPION, POLICY, SearchSettings, Team, load_team

MAX_CHARACTERS = 100_000  # the contest's limit
USUAL_SEARCH_MS = 40.0  # of the turn's 75; the rest is for a busy machine
_SUFFIXES = {"python": [".py"], "cpp": [".cpp", ".cc"]}

_PYTHON = Template('''$prelude

$code


def main():
    """A team for Mad Pod Racing's $league league."""
    import base64
    import struct
    import sys

    lines = ([int(word) for word in line.split()] for line in sys.stdin if line.strip())
    triples = struct.iter_unpack("3s", base64.b64decode(WEIGHTS))
    networks = Networks([struct.unpack(">f", triple + bytes(1))[0] for (triple,) in triples])
    (laps,), (count,) = next(lines), next(lines)
    pilot = Pilot([number for _ in range(count) for number in next(lines)], laps)
    for pods in zip(lines, lines, lines, lines):
        for pod, numbers in enumerate(pods):
            pilot.see(pod, *numbers)
        pilot.take_stock()
        pilot.decide(networks)
        for x, y, thrust in pilot.answer()[:3], pilot.answer()[3:]:
            print(x, y, {-1: "SHIELD", -2: "BOOST"}.get(thrust, thrust), flush=True)


# The first three bytes of each float.
WEIGHTS = (
$weights
)

if __name__ == "__main__":
    main()
''')

_CPP = Template("""// $mark: a team for Mad Pod Racing's $league league.

// The contest compiles without optimisation, so the file asks for its own.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC optimize("O3,inline,omit-frame-pointer,no-math-errno,no-trapping-math")
#ifdef __x86_64__
#pragma GCC target("avx2,fma")
#endif
#endif

#include <chrono>
#include <math.h>
#include <stdio.h>

static const double SEARCH_MS = $search_ms;  // in each turn

// The library's fmin and fmax are slow, since they handle NaN.
static inline double lesser(double a, double b) { return a < b ? a : b; }
static inline double greater(double a, double b) { return a > b ? a : b; }
#define fmin lesser
#define fmax greater

// The networks compute in single precision, as they did in training.
#define double float
$networks
#undef double

$pilot

// In base 64, with four digits for the first three bytes of each float.
static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
static const char WEIGHTS[] =
$weights;

static void read_weights(float *weights) {
    for (int i = 0; i < $count; i++) {
        unsigned bits = 0;
        for (int k = 0; k < 4; k++) bits = bits << 6 | (unsigned)(strchr(DIGITS, WEIGHTS[4 * i + k]) - DIGITS);
        bits <<= 8;
        memcpy(weights + i, &bits, sizeof bits);
    }
}

int main() {
    static pod_networks networks;
    static pod_pilot pilot;
    static float weights[$count];
    read_weights(weights);
    pod_networks_init(&networks, weights, $count);
    double checkpoints[2 * $most_checkpoints];
    int laps, count;
    if (scanf("%d %d", &laps, &count) != 2 || count < 2 || count > $most_checkpoints) return 1;
    for (int i = 0; i < 2 * count; i++)
        if (scanf("%lf", &checkpoints[i]) != 1) return 1;
    pod_pilot_init(&pilot, checkpoints, 2 * count, laps);
    for (;;) {
        for (int pod = 0; pod < 4; pod++) {
            int x, y, vx, vy, angle, checkpoint;
            if (scanf("%d %d %d %d %d %d", &x, &y, &vx, &vy, &angle, &checkpoint) != 6) return 0;
            pod_pilot_see(&pilot, pod, x, y, vx, vy, angle, checkpoint);
        }
        const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double, std::milli>(SEARCH_MS);
        pod_pilot_take_stock(&pilot);
        pod_pilot_predict(&pilot, 0);
        while (std::chrono::steady_clock::now() < deadline) pod_pilot_improve(&pilot, &networks, 0);
        pod_pilot_decide(&pilot, &networks);
        const int *moves = pod_pilot_answer(&pilot);
        for (const int *move = moves; move < moves + 6; move += 3) {
            if (move[2] < 0) printf("%d %d %s\\n", move[0], move[1], move[2] == -1 ? "SHIELD" : "BOOST");
            else printf("%d %d %d\\n", move[0], move[1], move[2]);
        }
        fflush(stdout);
    }
}
""")


def _as_literals(weights: bytes) -> str:
    """The weights in base 64, as lines of string literals, which both Python and C++ concatenate."""
    digits = base64.b64encode(weights).decode()
    return "\n".join(f'"{digits[start : start + 1000]}"' for start in range(0, len(digits), 1000))


def _as_python(team: Team, league: League) -> str:
    networks, weights = networks_class(team)
    return _PYTHON.substitute(
        prelude=PRELUDE,
        league=league.name.title(),
        code="\n\n\n".join(ast.unparse(one.node) for one in (networks, pilot_class(team, league, SearchSettings()))),
        weights=_as_literals(weights),
    )


def _as_cpp(team: Team, league: League, search_ms: float) -> str:
    networks, weights = networks_class(team)
    code = in_c([networks, pilot_class(team, league, SearchSettings())], "pod", {})
    networks_code, mark, pilot_code = code.partition("// In each turn:")
    pilot_code = re.sub(r"(?m)^ *//.*\n|(?<=\n)\n", "", pilot_code)  # comments and blank lines, to make room
    return _CPP.substitute(
        mark=EXPORT_MARK.decode(),
        league=league.name.title(),
        search_ms=search_ms,
        networks=networks_code.replace("#include <math.h>\n", ""),
        pilot=(mark + pilot_code).replace("    ", "\t"),
        weights=_as_literals(weights),
        count=len(weights) // 3,
        most_checkpoints=MAX_CHECKPOINTS,
    )


def export(
    agent: AgentSource,
    *,
    to: str,
    out: StrPath,
    league: str | None = None,
    search_ms: float | None = None,
    force: bool = False,
    notify: Notify = log,
) -> None:
    """Write a trained team, or "champion", as a "python" or "cpp" bot that needs no other file.

    `league` is "gold" or "legend"; by default it is the one that the team was trained in. A C++ bot searches for
    `search_ms` in each turn: by default 40, or 0 for "policy". A Python bot is too slow to search.
    A file that evoarena did not write, or that was edited since, is replaced only with `force`. Raises InputError for
    bad input, and for a team that is too large for the contest.
    """
    if (language := to.lower()) not in _SUFFIXES:
        raise InputError(f"cannot export a team of pods to '{to}'; choose {' or '.join(_SUFFIXES)}")
    if search_ms and language == "python":
        raise InputError("a Python bot is too slow to search; export to cpp, or leave out the time to search")
    if search_ms is None:
        search_ms = 0.0 if agent == POLICY else USUAL_SEARCH_MS
    if not 0 <= search_ms < TURN_MS:
        raise InputError(f"the time to search must be 0 or more and under the turn's {TURN_MS} ms, not {search_ms:g}")
    output = Output(out, _SUFFIXES[language], [agent], mark=EXPORT_MARK, force=force)
    team = load_team(agent, team_league(league or LEGEND).name)
    rules = team_league(league or team.league)
    text = _as_python(team, rules) if language == "python" else _as_cpp(team, rules, search_ms)
    if len(text) > MAX_CHARACTERS:
        raise InputError(
            f"the file would have {len(text):,} characters, and the contest takes {MAX_CHARACTERS:,}; "
            "train with smaller dense_layers"
        )
    output.write(text, notify)
    if rules.name != team.league:
        notify(f"The team was trained in the {team.league} league, so it will fly worse in {rules.name}.")
    if agent == CHAMPION and language == "python":
        notify(f"The file has the champion's networks without its search. In matches, that bot is called {POLICY}.")
