import json
from pathlib import Path

import pytest
from support import cli

from evoarena import InputError, pods
from evoarena.worlds.pods.tuning.constants import Constant

pytestmark = pytest.mark.slow

QUICK = {"population_size": 4, "games": 2, "validation_games": 2, "limit_ms": 20_000}
ONE_POD = """
import os
thrust = int({})
while True:
    x, y, goal_x, goal_y, distance, angle = map(int, input().split())
    input()
    print(goal_x, goal_y, thrust if abs(angle) < 60 else 0)
"""


def tune(params, reading='os.environ.get("THRUST", "45")', **options):
    Path("my bot.py").write_text(ONE_POD.format(reading))
    return pods.tune("my bot.py", params, league="bronze", settings=QUICK, check_games=16, **{"epochs": 1} | options)


def test_a_mistuned_bot_is_tuned_and_resumes_as_if_unbroken():
    result = tune(["THRUST=20:100:int", "UNREAD=0:1"], epochs=4, notify=(said := []).append)
    assert (result.values["THRUST"] > 70, result.check.wins, result.check.better) == (True, [16, 0], 0)
    assert [text.split()[1] for text in said if "changed no move" in text] == ["UNREAD"]
    assert result.bot.startswith(f"THRUST={result.values['THRUST']} UNREAD=")

    tune(["THRUST=20:100:int", "UNREAD=0:1"], epochs=2, run="broken", workers=1)
    options = ["--league=bronze", "--run=broken", "--epochs=4", "--check-games=2", "--json"]
    printed = cli("pods", "tune", "my bot.py", "--param=THRUST=20:100:int", "--param=UNREAD=0:1", *options).stdout
    resumed = json.loads(printed)
    assert (resumed["resumed_from"], resumed["digest"], resumed["values"]) == (2, result.training.digest, result.values)
    with pytest.raises(InputError, match="cannot change params"):
        tune(["THRUST=20:90:int"])


def test_a_bot_that_needs_its_variables_starts_from_the_middle_of_their_ranges():
    assert tune(["THRUST=20:100:int"], reading='os.environ["THRUST"]').start == "THRUST=60 my bot.py"


def test_a_fraction_that_the_bot_cannot_read_is_named_before_a_run_is_made():
    with pytest.raises(InputError, match=r"invalid literal.*end its range in :int"):
        tune(["THRUST=20:100"])
    assert not Path("runs").exists()


@pytest.mark.parametrize(
    ("params", "cause"),
    [
        ([], "1 to 100"),
        (["A=1"], "NAME=LOW:HIGH"),
        (["A B=1:2"], "NAME=LOW:HIGH"),
        (["A=2:1"], "LOW below"),
        (["A=nan:1"], "LOW below"),
        (["A=0.5:3:int"], "whole numbers"),
        (["A=0:1", "A=0:2"], "twice"),
    ],
)
def test_a_bad_constant_is_named(params, cause):
    with pytest.raises(InputError, match=cause):
        tune(params)


def test_a_value_stays_within_its_range_and_has_digits_to_suit_it():
    assert [Constant.parse("A=-0.001:0.001").at(gene) for gene in (-7, 0.123456, 7)] == [-0.001, 0.0001235, 0.001]
    assert [repr(Constant.parse("A = 1:6 :int").at(gene)) for gene in (-1, 0.1, 1)] == ["1", "4", "6"]
