"""The kart's benchmarks: the forward pass, the whole agent step, and more workers."""

import functools
import importlib.util
import tempfile
from collections.abc import Callable
from typing import Any

import numpy as np

from evoarena import seeds
from evoarena.bench.baselines import Pass, jax_pass, numpy_pass
from evoarena.bench.timing import Benchmark, best_rates, one_core
from evoarena.brains.forward import plan_of, run_sequence, side_by_side
from evoarena.brains.network import Network
from evoarena.errors import Notify
from evoarena.evaluators.threads import available_cores
from evoarena.kernels.lanes import WIDTH, Floats
from evoarena.kernels.records import aligned_zeros
from evoarena.worlds.kart.drivers import CHAMPION, load_agent
from evoarena.worlds.kart.kart_settings import KartSettings
from evoarena.worlds.kart.sim.wave_state import KARTS_PER_RACE, TICKS_PER_SECOND
from evoarena.worlds.kart.training.kart_task import KartTask
from evoarena.worlds.kart.training.train_kart import train

NETWORKS = 256
_STEPS = 300  # an episode, about as in training
_EPOCHS, _ROUNDS = 200, 3


def our_pass(network: Network, genomes: Floats, inputs: Floats) -> Pass:
    """`inputs` is (networks, steps, episodes, channels), with 1 or 8 episodes, and so are the outputs."""
    plan, (count, steps, episodes, _) = plan_of(network), inputs.shape
    groups = count * episodes // WIDTH
    weights = list(genomes) if episodes > 1 else [side_by_side(group) for group in np.split(genomes, groups)]
    lanes = aligned_zeros((groups, steps, network.inputs, WIDTH))
    lanes[:] = inputs.swapaxes(1, 2).reshape(groups, WIDTH, steps, -1).transpose(0, 2, 3, 1)
    outputs = aligned_zeros((groups, steps, network.outputs, WIDTH))

    def run() -> Any:
        for group in range(groups):
            run_sequence(plan, weights[group], plan.new_values(), lanes[group], outputs[group])
        return outputs

    return run


def by_network(outputs: Floats, episodes: int) -> Floats:
    """Our outputs in the order of the baselines'."""
    return outputs.transpose(0, 3, 1, 2).reshape(-1, episodes, *outputs.shape[1:3]).swapaxes(1, 2)


def _counted(work: Pass, episodes: int) -> int:
    work()
    return NETWORKS * _STEPS * episodes


def bench_kart(seed: int, notify: Notify) -> list[Benchmark]:
    baseline, make_baseline = ("JAX", jax_pass) if importlib.util.find_spec("jax") else ("NumPy", numpy_pass)
    if baseline != "JAX":
        notify(
            'JAX is missing, so the baseline is NumPy. To get it, run in the evoarena folder: pip install ".[bench]"'
        )
    rng, champion = seeds.stream(seed, "bench"), load_agent(CHAMPION)
    network, task = champion.network, KartTask(KartSettings(seed=seed))
    genomes = champion.genome + 0.02 * rng.standard_normal((NETWORKS, network.genes), np.float32)

    notify("Timing the forward pass and the whole agent step on one core.")
    with one_core():
        contenders: dict[str, Callable[[], int]] = {
            "step": lambda: task.score(task.measure(genomes[:64], 0), 0).agent_steps
        }
        for episodes in (1, WIDTH):
            inputs = rng.uniform(-1, 1, (NETWORKS, _STEPS, episodes, network.inputs)).astype(np.float32)
            ours, theirs = our_pass(network, genomes, inputs), make_baseline(network, genomes, inputs)
            # The median, since a trained LSTM can amplify rounding; the tests bound the largest difference.
            if not np.median(np.abs(by_network(ours(), episodes) - np.asarray(theirs()))) < 1e-4:
                raise AssertionError(f"the {baseline} baseline computes something else")
            contenders[f"ours {episodes}"] = functools.partial(_counted, ours, episodes)
            contenders[f"theirs {episodes}"] = functools.partial(_counted, theirs, episodes)
        rates = best_rates(contenders, rounds=10)
    return [
        Benchmark("forward pass, 1 episode", rates["ours 1"], baseline, rates["theirs 1"]),
        Benchmark("forward pass, 8 episodes", rates["ours 8"], baseline, rates["theirs 8"]),
        Benchmark("whole agent step", rates["step"], f"{baseline}, forward pass, 8 episodes", rates["theirs 8"]),
        *_bench_training(seed, notify),
    ]


def _bench_training(seed: int, notify: Notify) -> list[Benchmark]:
    """Real runs, with all that the loop does besides driving."""

    def rate(preset: str, epochs: int, workers: int) -> float:
        with tempfile.TemporaryDirectory() as run:
            result = train(preset=preset, epochs=epochs, workers=workers, seed=seed, run=run)
        return result.agent_steps / result.seconds

    notify("Timing whole runs.")
    cores = available_cores()
    counts = sorted({1, min(2, cores), cores})
    one, *more = np.median([[rate("fast", _EPOCHS, workers) for workers in counts] for _ in range(_ROUNDS)], axis=0)
    return [
        *(Benchmark(f"whole run, {n} workers", r, "1 worker", one) for n, r in zip(counts[1:], more, strict=True)),
        Benchmark("whole run, classic", rate("classic", 32, cores), "real time", KARTS_PER_RACE * TICKS_PER_SECOND),
    ]
