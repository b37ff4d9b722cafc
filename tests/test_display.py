from dataclasses import dataclass, field, fields
from pathlib import Path, PurePosixPath

import numpy as np
import pytest
from bs4 import BeautifulSoup

from evoarena import Dense, Network, Scaling, kart, life, lightbot, pods
from evoarena.display import displayed
from evoarena.intervals import Estimate


@displayed
@dataclass(frozen=True)
class Result:
    value: object
    secret: str = field(default="unseen", repr=False)


def page(result):
    return BeautifulSoup(result._repr_html_(), "html.parser")


@pytest.mark.parametrize(
    ("value", "brief", "cell"),
    [
        (np.zeros(4352, np.float32), "<4,352 float32>", None),
        (np.float32(1 / 3), "0.3333", None),
        (123456.789, "123457", None),
        (Estimate(1 / 3, 0.25, 0.5), "0.3333 (0.25 to 0.5)", None),
        (Network(2, [Dense(1)]), str(Network(2, [Dense(1)])), None),
        (Path("run"), "'run'", "run"),
        ([], "[]", "none"),
        ([(0.5, 1.0)], "[(0.5, 1)]", "(0.5, 1)"),
        (list(range(8)), "[0, 1, 2, 3, 4, 5, … 8 in all]", "0, 1, 2, 3, 4, 5, 6, 7"),
        (Scaling([1.0], [2.0]), "Scaling(centre=[1], spread=[2])", "centre 1 spread 2"),
        ({"a": Result(None)}, "{'a': Result(value=None)}", "value a None"),
    ],
)
def test_a_value_is_shown_in_few_words(value, brief, cell):
    assert repr(Result(value)) == f"Result(value={brief})"
    assert page(Result(value)).td.get_text(" ") == (cell or brief)


def test_records_that_are_alike_make_one_table():
    table = page(Result([life.Species(7, 30, 0.5), life.Species(9, 12, 0.0)])).td.table
    assert [[cell.text for cell in row] for row in table("tr")] == [
        ["", "id", "members", "prey_share"],
        ["0", "7", "30", "0.5"],
        ["1", "9", "12", "0"],
    ]


def test_users_text_stays_text():
    text = "<script>alert(1)</script> &amp; <img src=x>"
    shown = page(Result({text: [text, (text,)], "grid": [{text: PurePosixPath(text)}]}))
    assert not shown(["script", "img"])
    assert shown.text.count(text) == 5


def test_what_is_long_or_endless_is_cut_short_and_says_so():
    endless = {"rows": [{"n": n} for n in range(5000)], "text": "x" * 10**6}
    endless["more"] = {"again": endless}
    assert len(repr(Result(endless))) < 400
    assert len(page(Result(endless)).text) < 10_000
    assert "5000 in all" in repr(Result(endless))
    assert "5000 in all" in page(Result(endless)).text


@pytest.mark.parametrize(
    "cls",
    [
        *(kart.Evaluation, pods.MatchResult, life.RunResult, life.Experiment, life.SignalReport, life.Species),
        *(lightbot.Outcome, lightbot.Evolved, lightbot.Solution),
    ],
)
def test_the_worlds_results_are_displayed(cls):
    names = [each.name for each in fields(cls)]
    result = cls(**dict.fromkeys(names, 1 / 3))
    assert repr(result) == f"{cls.__name__}({', '.join(f'{name}=0.3333' for name in names)})"
    assert [cell.text for cell in page(result)("th")] == names
