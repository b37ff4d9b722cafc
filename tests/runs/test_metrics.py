import csv
import shutil
from pathlib import Path

import numpy as np
import pytest
from support import FIXTURES

from evoarena import InputError, kart
from evoarena.runs.plots.plot import plot
from evoarena.runs.storage.metrics import Metrics, MetricsTail

FILE, METRICS = Path("run.csv"), Metrics(Path())
OURS = "epoch,steps,sigma\n1,640,0.5\n2,1280,1.125\n"
ROWS = [{"epoch": 1, "steps": 640, "sigma": 0.5}, {"epoch": 2, "steps": 1280, "sigma": 1.125}]
SAVED = {
    "semicolons": "epoch;steps;sigma\r\n1;640;0,5\r\n2;1.280;1,125\r\n",
    "a stray point": "epoch;steps;sigma\n1,0;640;5.0e-1\n2,0;1.280,0;1.125\n",
    "fixed decimals": "epoch,steps,sigma\n1.00,640.00,0.50\n2.00,1280.00,1.125\n",
    "quoted": '"epoch","steps","sigma"\n"1","640","0.5"\n"2","1,280","1.125"\n',
    "quoted commas": 'epoch,steps,sigma\n1,640,"0,5"\n2,1280,"1,125"\n',
    "no last newline": OURS.rstrip(),
    "tabs and percentages": "Epoch\tSteps\tSigma\n1\t6.4E+02\t50%\n2\t1280\t112.5%",
    "sorted": "epoch,steps,sigma\n2,1280,1.125\n1,640,0.5\n",
    "columns moved": "steps,epoch,sigma\n640,1,0.5\n1280,2,1.125\n",
    "empty cells around": "epoch,steps,sigma,\n1,640,0.5,\n2,1280,1.125,\n,,,\n",
    **{f"cut at {end!r}": OURS + end for end in ["1", "3,19", "3,1920,", "3,1920,1e", "\0" * 9]},
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("form", SAVED)
def test_every_reader_finds_the_whole_rows_and_resuming_keeps_them(form, encoding):
    FILE.write_bytes(SAVED[form].encode(encoding))
    assert (MetricsTail(Path(), 10).rows(), METRICS.last_row()) == (ROWS, ROWS[-1])
    assert {name: list(column) for name, column in METRICS.read().items()} == {n: [r[n] for r in ROWS] for n in ROWS[0]}
    METRICS.rewind(3)
    assert FILE.read_text() == OURS
    METRICS.rewind(1)
    assert FILE.read_text() == "epoch,steps,sigma\n1,640,0.5\n"


@pytest.mark.parametrize("text", ["name,distance\nAnn,5\n", "epoch,sigma\n1/1/1900,0.5\n", "my notes"])
def test_a_file_that_cannot_be_understood_is_left_alone(text):
    FILE.write_text(text)
    with pytest.raises(InputError, match=r"run\.csv: .*move it away"):
        METRICS.rewind(1)
    assert (FILE.read_text(), METRICS.last_row(), MetricsTail(Path(), 10).rows()) == (text, {}, [])


def test_what_somebody_added_is_not_lost():
    FILE.write_text(text := "My run\nepoch;sigma;note\n1;0,5;good, so far\n2;0,25;\nMean;0,375")
    METRICS.rewind(2, (said := []).append)
    assert FILE.read_text() == 'epoch,sigma,note\n1,0.5,"good, so far"\n2,0.25,\n'
    assert Path("run.csv.old").read_text() == text and "run.csv.old" in said[0]


def test_rows_with_other_columns_make_one_table():
    FILE.write_text(OURS)
    (tail := MetricsTail(Path(), 10)).rows()
    METRICS.append(third := {"epoch": 3, "new": 7, "sigma": 2.0, "steps": 9})
    METRICS.append(fourth := {"epoch": 4, "new": 8})
    assert FILE.read_text() == "epoch,steps,sigma,new\n1,640,0.5,nan\n2,1280,1.125,nan\n3,9,2,7\n4,nan,nan,8\n"
    assert tail.rows() == [*ROWS, third, fourth]


@pytest.mark.parametrize("form", ["semicolons", "no last newline"])
def test_a_file_that_is_saved_during_training_stays_one_table(form):
    FILE.write_text(SAVED[form])
    METRICS.append({"epoch": 3, "steps": 9, "sigma": 2.0})
    assert FILE.read_text() == OURS + "3,9,2\n"


def test_a_run_plots_and_resumes_after_a_spreadsheet_saved_its_table():
    metrics = Metrics(shutil.copytree(FIXTURES / "kart-run-v1", Path("run")))
    before = metrics.read()
    text = metrics.path.read_text().replace(",", ";").replace(".", ",").rstrip()
    metrics.path.write_text(text, "utf-8-sig", newline="\r\n")
    plot("run", "curves.svg")
    assert "Validation: algebra" in Path("curves.svg").read_text()
    kart.train(run="run", epochs=3, workers=1)
    after = metrics.read()
    assert list(after["epoch"]) == [1, 2, 3] and all(np.array_equal(after[name][:2], before[name]) for name in before)


@pytest.mark.parametrize(
    ("name", "column"),
    [
        ("wins_a\r\nb", "wins_a%0D%0Ab"),
        ("wins_a\tb\0\x1b\u2028", "wins_a%09b%00%1B%E2%80%A8"),
        ("=1+1", "%3D1+1"),
        ("wins_a;@SUM(1)", "wins_a;%40SUM(1)"),
        ("wins_\N{MINUS SIGN}1 ", "wins_%E2%88%921%20"),
        ('wins_"Zoë", depth=2', 'wins_"Zoë", depth=2'),
    ],
)
def test_any_name_is_one_column_of_text_also_after_resuming(name, column):
    METRICS.append({"epoch": 1, name: 0.5})
    METRICS.rewind(1)
    METRICS.append({"epoch": 2, name: 0.25})
    assert list(csv.reader(FILE.read_text("utf-8").splitlines())) == [["epoch", column], ["1", "0.5"], ["2", "0.25"]]
    assert METRICS.last_row() == {"epoch": 2, column: 0.25}
