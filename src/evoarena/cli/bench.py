"""`evoarena bench`."""

from typing import Annotated

from typer import Argument

from evoarena.cli import options
from evoarena.cli.output import compiling_notice, notify, print_json, print_table


def bench(
    world: Annotated[
        str | None,
        Argument(help="The world to time: kart, pods, life or lightbot. By default, all four.", show_default=False),
    ] = None,
    seed: options.Seed = None,
    json: options.Json = False,
) -> None:
    """Measure this machine's speed, and compare each figure with a baseline."""
    from evoarena.bench import run_benchmarks

    with compiling_notice():
        results = run_benchmarks(world, seed=seed or 0, notify=notify)
    if json:
        print_json({"benchmarks": [vars(result) | {"ratio": result.ratio} for result in results]})
        return
    print_table(
        ["benchmark", "M steps/s", "baseline", "M steps/s", "ratio"],
        (
            [r.name, f"{r.rate / 1e6:.3g}", r.baseline, f"{r.baseline_rate / 1e6:.3g}", f"{r.ratio:,.2f}"]
            for r in results
        ),
    )
