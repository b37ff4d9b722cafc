"""The three optimizers, and the LSTM against a dense network of its size, on the kart at equal agent steps.

Skills are scored together and without subnetworks, so that each optimizer searches all of the weights.

python benchmarks/optimizers.py --out docs/pictures/optimizers.png

The runs are kept and resumed, so the plot can be drawn again without them being trained again.
"""

import argparse
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from evoarena import kart
from evoarena.runs.storage.metrics import Metrics
from evoarena.worlds.kart.skills.beats import markov_score

CONTENDERS = {
    "ES, LSTM": ({}, "#2a6fb0", "-"),
    "ES, dense": ({"lstm_layers": 0, "dense_layers": [47, 40]}, "#2e9e5b", "--"),
    "separable CMA-ES, LSTM": ({"optimizer": "cma"}, "#d9640e", "-"),
    "GA, LSTM": ({"optimizer": "ga", "sigma": 0.05}, "#b0307a", "-"),
}
ALL_WEIGHTS = {"skills": "together", "subnetworks": False}
PANELS = {"speed": "Driving: mean speed, m/s", "algebra": "Algebra: share right", "beat": "Beats: score"}


def curves_of(folder, settings, options):
    runs = [folder / str(seed) for seed in range(options.seeds)]
    for seed, run in enumerate(runs):
        kart.train(run=run, epochs=options.epochs, seed=seed, settings=settings | ALL_WEIGHTS)
    return [Metrics(run).read() for run in runs]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--runs", type=Path, default=Path("runs/optimizers"))
    parser.add_argument("--epochs", type=int, default=300)
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    figure = Figure(figsize=(12, 3.8), layout="constrained")
    panels = dict(zip(PANELS, figure.subplots(1, len(PANELS)), strict=True))
    for number, (name, (settings, colour, dashes)) in enumerate(CONTENDERS.items()):
        tables = curves_of(options.runs / str(number), settings, options)
        for skill, axes in panels.items():
            steps, values = tables[0]["agent_steps"] / 1e6, np.array([t[f"champion_{skill}"] for t in tables])
            axes.plot(steps, values.mean(axis=0), dashes, color=colour, label=name)
            axes.fill_between(steps, values.min(axis=0), values.max(axis=0), color=colour, alpha=0.13, lw=0)
            print(f"{name}: {skill} {values[:, -1].mean():.2f}, {values[:, -1].min():.2f} to {values[:, -1].max():.2f}")
    for skill, level, label, along in [
        ("algebra", 0.2, "guessing", 0.8),
        ("beat", markov_score(), "Markov walk", 0.01),
    ]:
        panels[skill].axhline(level, color="#6b6b6b", lw=0.8, ls=":")
        panels[skill].annotate(label, (along, level), xycoords=("axes fraction", "data"), va="bottom", color="#6b6b6b")
    for skill, axes in panels.items():
        axes.set_title(PANELS[skill], loc="left")
        axes.set_xlabel("million agent steps")
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(*panels["speed"].get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False)
    figure.savefig(options.out, dpi=100)


if __name__ == "__main__":
    main()
