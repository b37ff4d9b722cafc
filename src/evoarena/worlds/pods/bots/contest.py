"""A built-in bot on standard input and output.

Loading Numba takes nearly all of the second that the contest allows for the first answer. So the bot loads in a thread.
If a turn falls due before the bot is ready, the pods simply fly at their checkpoints.
"""

import gc
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import TYPE_CHECKING

from evoarena.errors import Notify
from evoarena.worlds.pods.bots.effort import Effort
from evoarena.worlds.pods.sim.maps import Checkpoints
from evoarena.worlds.pods.sim.protocol import Move, Sighting, read_checkpoints, read_laps, read_sighting
from evoarena.worlds.pods.sim.rule_numbers import BOOST, MAX_THRUST

if TYPE_CHECKING:
    from evoarena.worlds.pods.bots.built_in import Bot

_PATIENCE = 0.7  # seconds from the start of the process until the first answer is due; start-up counts as CPU time


def play_contest(
    name: str, lines: Iterator[str], say: Callable[[str], None], *, effort: Effort, seed: int, notify: Notify
) -> None:
    """Answer each turn until the input ends."""
    due = time.perf_counter() + _PATIENCE - time.thread_time()
    compiling = threading.Event()
    gc.disable()  # until the bot has loaded, since a garbage collection would hold up an answer
    with ThreadPoolExecutor(1) as loader:
        loading: Future[Callable[[Checkpoints, int], Bot]] = loader.submit(_load, name, effort, seed, compiling, notify)
        try:
            laps = read_laps(lines)
            checkpoints = read_checkpoints(lines)
            missed: list[tuple[Sighting, list[str]]] = []
            while True:
                sighting = read_sighting(lines)
                wait([loading], 0.3 * effort.think_ms / 1000 if missed else max(due - time.perf_counter(), 0))
                if loading.done() or compiling.is_set():
                    break
                missed.append((sighting, moves := _fly_at_goals(sighting, checkpoints, is_first_turn=not missed)))
                say("\n".join(moves) + "\n")
            bot = loading.result()(checkpoints, laps)
            for earlier, moves in missed:
                bot.see(earlier)
                bot.played(moves)
            hurried = True  # the wait has used up this turn's time
            while True:
                say("\n".join(bot.answer(sighting, hurried=hurried and effort.simulations is None)) + "\n")
                sighting = read_sighting(lines)
                hurried = False
        except EOFError:
            loading.result()


def _load(
    name: str, effort: Effort, seed: int, compiling: threading.Event, notify: Notify
) -> Callable[[Checkpoints, int], "Bot"]:
    from evoarena.kernels.compiler import announcing_compilation
    from evoarena.worlds.pods.bots.built_in import Bot, warm_up
    from evoarena.worlds.pods.sim.race import Race

    def announce() -> None:
        compiling.set()
        notify("Compiling for this machine, once. To have that done before a game, run this command with no input.")

    with announcing_compilation(announce):
        warm_up(name)
    gc.enable()
    return lambda checkpoints, laps: Bot(name, Race(checkpoints, laps=laps), effort, seed=seed)


def _fly_at_goals(sighting: Sighting, checkpoints: Checkpoints, *, is_first_turn: bool) -> list[str]:
    first, second = (Move.to_goal(pod, checkpoints, MAX_THRUST) for pod in sighting[:2])
    return [str(first._replace(kind=BOOST) if is_first_turn else first), str(second)]
