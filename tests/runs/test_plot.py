import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from support import FIXTURES, circle, train
from typer.testing import CliRunner

from evoarena import InputError, plot
from evoarena.cli import app


def written(name, scores, *, steps=100, columns=("validation_score", "champion_score"), **settings):
    Path(name).mkdir()
    settings = {"world": "any", "version": 1, "seed": 0, "sigma": 0.1} | settings
    Path(name, "settings.toml").write_text("".join(f"{key} = {json.dumps(x)}\n" for key, x in settings.items()))
    rows = [[n, n * steps, *[score] * len(columns)] for n, score in enumerate(scores, 1)]
    lines = [["epoch", "agent_steps", *columns], *rows]
    Path(name, "run.csv").write_text("".join(",".join(map(str, line)) + "\n" for line in lines))
    return name


def titles(figure):
    return [axes.get_title("left") for axes in figure.axes]


def legend(figure):
    return [text.get_text() for text in figure.legends[0].get_texts()]


def test_seeds_make_one_line_with_a_band_and_the_legend_names_what_differs():
    runs = [
        written("a", [0, 2, 4, 6], seed=1),
        written("b", [4, 10, 20], seed=2, steps=200, checkpoint_dir="elsewhere"),
        written("c", [1, 1], sigma=0.5),
    ]
    figure = plot([*runs, "./a"])
    assert legend(figure) == ["sigma=0.1 (2 runs)", "sigma=0.5 (c)"]
    (axes,) = figure.axes
    mean, head, tail, other = (line.get_xydata().tolist() for line in axes.lines)
    assert axes.get_xlabel() == "agent steps"
    assert mean == [[200, 3], [300, 5.5], [400, 8]]
    assert (head, tail, other) == ([[100, 0], [200, 2]], [[400, 10], [600, 20]], [[100, 1], [200, 1]])
    corners = {tuple(point) for point in axes.collections[0].get_paths()[0].vertices}
    assert corners == {(200, 2), (300, 4), (400, 6), (200, 4), (300, 7), (400, 10)}


def test_runs_that_share_no_steps_or_lack_numbers_are_still_drawn():
    figure = plot([written("a", [3]), written("b", [5, "nan", "inf"], seed=1, steps=150)])
    assert {3, 5} <= set(np.concatenate([line.get_ydata() for line in figure.axes[0].lines]))


def test_a_setting_that_only_some_have_is_named_when_nothing_else_differs():
    plain, other = written("plain", [1]), written("other", [1], sigma=0.5, decay=1)
    assert legend(plot([plain, other])) == ["sigma=0.1 (plain)", "sigma=0.5 (other)"]
    assert legend(plot([plain, written("newer", [1], decay=1)])) == ["the rest (plain)", "decay=1 (newer)"]


def test_other_tracks_and_a_change_on_the_way_keep_runs_apart():
    train("plain", 2, {"learning_rate": 0.01})
    train("round", 2, {"learning_rate": 0.01}, tracks=[circle(60)])
    train("changed", 1, {"learning_rate": 0.5})
    train("changed", 2, {"learning_rate": 0.01})
    assert legend(plot(["plain", "round", "changed"])) == [
        "changed=nothing, tracks=generated (plain)",
        "changed=nothing, tracks=circle (round)",
        "changed=learning_rate from 0.5 at 1, tracks=generated (changed)",
    ]


def test_panels_follow_from_the_columns_and_from_the_world():
    columns = ["wins_best", "wins_mean", "wins_worst", "pool_size", "validation_score", "validation_rating", "seconds"]
    assert titles(plot(written("duel", [1], columns=columns))) == [
        "Validation: rating",
        "Population: wins",
        "Pool size",
    ]
    kart, life = plot(FIXTURES / "kart-run-v1"), plot(FIXTURES / "life-run-v1")
    assert {"Validation: speed", "Validation: drive"} & set(titles(kart)) == {"Validation: speed"}
    assert (titles(life)[:2], len(life.axes), life.axes[0].get_xlabel()) == (["Population", "Each tick"], 6, "tick")


def test_a_run_is_drawn_without_its_settings():
    shutil.copytree(FIXTURES / "life-run-v1", "run", ignore=shutil.ignore_patterns("*.toml"))
    assert "Population" in titles(plot("run"))


def test_a_figure_shows_itself_in_a_notebook():
    assert plot(written("a", [1, 2]))._repr_png_().startswith(b"\x89PNG")


def test_the_command_compares_runs_and_keeps_their_text_as_text():
    runs = [written("a", [1], preset=r"$\nothing$"), written("b", [2], preset="b")]
    report = json.loads(CliRunner().invoke(app, ["plot", *runs, "--out", "both.svg", "--json"]).stdout)
    assert report == {"run": "a", "runs": runs, "out": "both.svg"}
    assert r"preset=$\nothing$ (a)" in Path("both.svg").read_text()


@pytest.mark.parametrize(
    ("runs", "message"),
    [([], "no run to plot"), (["gym-run-v1", "life-run-v1"], "counts by tick"), (["gym-run-v1", "x"], "x: is not a")],
)
def test_runs_that_cannot_be_compared_are_refused(runs, message):
    with pytest.raises(InputError, match=message):
        plot([FIXTURES / run for run in runs], "out.png")
