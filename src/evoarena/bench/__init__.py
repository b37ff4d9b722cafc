"""Speed, measured as a ratio to a baseline in the same run."""

from evoarena.bench.kart import bench_kart
from evoarena.bench.life import bench_life
from evoarena.bench.lightbot import bench_lightbot
from evoarena.bench.pods import bench_pods
from evoarena.bench.timing import Benchmark
from evoarena.errors import InputError, Notify, log, suggestion

__all__ = ["Benchmark", "run_benchmarks"]

_SUITES = {"kart": bench_kart, "pods": bench_pods, "life": bench_life, "lightbot": bench_lightbot}


def run_benchmarks(world: str | None = None, *, seed: int = 0, notify: Notify = log) -> list[Benchmark]:
    """Run one world's benchmarks, or those of all worlds. The figures are most reliable on an idle machine."""
    if world is not None and world not in _SUITES:
        raise InputError(f"unknown world '{world}'{suggestion(world, _SUITES)}")
    return [result for name, suite in _SUITES.items() if world in (None, name) for result in suite(seed, notify)]
