import pytest

from evoarena import InputError
from evoarena.worlds.pods.sim.maps import parse_map


@pytest.mark.parametrize(
    ("text", "notice"),
    [
        ("#Start\n1000 2000 #FIRST\n#start\n30 40", None),
        ("pos_y,pos_x\n2000,1000\n40,30", None),
        ("2,\n1000,2000\n30 40", None),
        ("start 1000 2000\n30 40", "labels 'start'"),
        ("My map\n1000 2000\n30 40", "line 1, 'My map'"),
        ("3\n2\n1000 2000\n30 40", "line 1, '3'"),
        ("x,y,radius\n1000,2000,600\n30,40,600", "ignored 'radius'"),
        ("a;b\n1000;2000\n30;40", "line 1, 'a;b'"),
    ],
)
def test_no_checkpoint_is_dropped_and_what_is_ignored_is_named(text, notice):
    assert parse_map(text, notify=(said := []).append) == ((1000, 2000), (30, 40))
    assert [notice in line for line in said] == [True] * bool(notice)


@pytest.mark.parametrize(
    "first", ["start: (1000, 2000)", "start at 1000 2000", "1000 2000 600", "#N/A 2000", "12.000 5"]
)
def test_a_first_line_that_may_be_a_checkpoint_is_refused(first):
    with pytest.raises(InputError, match="line 1"):
        parse_map(f"{first}\n30 40\n50 60\n70 80")
