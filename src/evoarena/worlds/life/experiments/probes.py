"""What one world shows about its signals. Each probe works on a fork, and leaves the world as it was."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from evoarena import seeds
from evoarena.worlds.life.rules.decisions import list_situations
from evoarena.worlds.life.rules.inputs import FIRST_SIGNAL
from evoarena.worlds.life.rules.seeding import open_tick
from evoarena.worlds.life.simulation import Simulation
from evoarena.worlds.life.world_arrays import ACTIONS, NOBODY, SIGNAL_A, SIGNAL_B

Numbers = NDArray[Any]

SENDER, RECEIVER = 1, 2  # bits of a creature's `cohort`
_SNAPSHOTS = 5
_SNAPSHOT_TICKS = 3
_SHUFFLES = 20
_LEVELS = (-0.5, 0.5)  # the bounds that sort a signal into three levels
_CALL_LEVELS = (0.05, 0.5)  # the same where marks have a reach, since there every negative signal is silence


def _information(context: Numbers, marks: Numbers, hidden: Numbers) -> float:
    """The mutual information between marks and hidden facts, given the context, in bits."""
    from scipy.special import entr

    table = np.zeros((context.max() + 1, marks.max() + 1, hidden.max() + 1))
    np.add.at(table, (context, marks, hidden), 1 / len(context))

    def entropy(*summed: int) -> float:
        return float(entr(table.sum(axis=summed)).sum() / np.log(2))

    return entropy(1) + entropy(2) - entropy() - entropy(1, 2)


def _beyond_chance(context: Numbers, levels: Numbers, hidden: Numbers, rng: np.random.Generator) -> float:
    """The information in the marks, less its mean when they are shuffled among creatures in the same context."""
    order = np.argsort(context, kind="stable")
    levels = levels[:, order]
    context = context[order]
    marks = levels[0] * 3 + levels[1]
    hidden = hidden[order]
    shuffles = (marks[np.lexsort((rng.random(len(marks)), context))] for _ in range(_SHUFFLES))
    return _information(context, marks, hidden) - float(np.mean([_information(context, m, hidden) for m in shuffles]))


def _swapped(world: Simulation) -> str:
    """The `marks` setting to test against: "swapped" if the world's marks are intact, and else the world's own."""
    return "swapped" if world.settings.marks == "intact" else world.settings.marks


def information_and_influence(world: Simulation, seed: int) -> dict[str, float]:
    """Measure `signalling`, `spare` and `listening`, each as a mean over a few snapshots.

    `signalling` is the bits that a mark tells of its writer's next action and facing, and `spare` is the same for the
    spare outputs. `listening` is the share of decisions that change when others' marks are swapped. A snapshot has each
    creature once, so shuffling it gives a fair null hypothesis.
    """
    world = world.fork(seed=seed, seeding_count=0)
    rng = seeds.stream(seed, "shuffles")
    found = []
    edges = _CALL_LEVELS if world.settings.mark_reach else _LEVELS
    for _ in range(_SNAPSHOTS):
        world.step(_SNAPSHOT_TICKS)
        arrays = world.arrays
        before = world.living
        has_acted = before["action"] != NOBODY
        if not has_acted.any():
            found.append((0.0, 0.0, 0.0))
            continue
        world.decide(count := open_tick(arrays), _swapped(world))
        swayed = world.living["action"]
        world.decide(count, world.settings.marks)
        actions = world.living["action"]
        context = np.zeros(count, np.int64)
        list_situations(arrays.ground, world.sensors, before["cell"].copy(), context)
        hidden = (before["facing"] * len(ACTIONS) + actions)[has_acted]
        pairs = (np.array([before[f"{name}_a"], before[f"{name}_b"]])[:, has_acted] for name in ("signal", "spare"))
        signal, spare = (_beyond_chance(context[has_acted], np.digitize(pair, edges), hidden, rng) for pair in pairs)
        found.append((signal, spare, float((swayed != actions).mean())))
    return dict(zip(("signalling", "spare", "listening"), np.mean(found, axis=0).tolist(), strict=True))


def _cohorts(world: Simulation) -> Numbers:
    """Each living creature's cohort. Senders have a live link to a signal output, receivers one from a signal input."""
    arrays = world.arrays
    cohorts = []
    for slot in np.flatnonzero(arrays.is_alive):
        links = arrays.links[slot, : arrays.creatures[slot]["live_links"]]
        sends = (np.isin(links["target"], (SIGNAL_A, SIGNAL_B)) & (links["layer"] == 1)).any()
        receives = ((links["source"] >= FIRST_SIGNAL) & (links["layer"] == 0)).any()
        cohorts.append(SENDER * sends + RECEIVER * receives)
    return np.array(cohorts, np.int32)


def gains(world: Simulation, ticks: int, seed: int) -> dict[str, float]:
    """What intact marks are worth over `ticks`, compared with each other way of reading marks.

    For senders and receivers, the gain is (a − b) / mean(a, b), where a and b count their lines' living creatures with
    marks intact and altered. For energy, it is the share of the gathered energy that altering the marks loses, from −1
    to 1.
    """
    cohorts = _cohorts(world)
    usual = world.settings.marks
    arms = {"intact": usual, "again": usual, "swapped": _swapped(world), "own": "blank" if usual == "blank" else "own"}
    alive, gathered = {}, {}
    for number, (arm, marks) in enumerate(arms.items()):
        fork = world.fork(seed=seed + number, marks=marks, seeding_count=0)
        fork.arrays.creatures["cohort"][fork.arrays.is_alive] = cohorts
        fork.step(ticks)
        lines = fork.living["cohort"]
        gathered[arm] = fork.tally["grown"] - world.tally["grown"]
        alive[arm] = {
            who: int(np.count_nonzero(lines & bit)) for who, bit in (("senders", SENDER), ("receivers", RECEIVER))
        }
    found = {}
    for arm in list(arms)[1:]:
        for who, intact in alive["intact"].items():
            found[f"{who}_{arm}"] = float(2 * (intact - alive[arm][who]) / max(intact + alive[arm][who], 1))
        lost = (gathered["intact"] - gathered[arm]) / max(abs(gathered["intact"]), abs(gathered[arm]), 1e-9)
        found[f"energy_{arm}"] = float(np.clip(lost, -1, 1))
    return found
