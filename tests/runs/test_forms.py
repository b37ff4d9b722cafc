from typing import Annotated, Any

import numpy as np
import pytest

from evoarena import InputError
from evoarena.runs.storage.forms import Count, Form, Number, arrays_like, finite_array, validated


class Saved(Form):
    epoch: Count
    seconds: Number
    genome: Annotated[Any, finite_array(np.float32)]
    state: arrays_like({"copy": np.zeros((0, 0)), "_step": np.array(1)})


STATE = {"copy": np.ones((2, 3)), "_step": np.array(5)}
SOUND = {"epoch": 3, "seconds": 2, "genome": np.ones(4, np.float32), "state": STATE, "more": None}


def test_a_sound_table_passes_with_its_own_arrays():
    assert validated(Saved, SOUND, "file").genome is SOUND["genome"]


@pytest.mark.parametrize(
    ("key", "values", "reason"),
    [
        ("epoch", [-1, 2**62, True, 3.0, "3", None], "it should be"),
        ("seconds", [np.nan, np.inf, 1e300, 10**400, True, "2", np.array(2.0), np.ones(1)], "it should be"),
        ("genome", [[1.0], np.ones(4), np.ones((2, 2), np.float32)], "it should be a 1-dimensional array of float32"),
        ("genome", [np.float32([1, np.nan])], "its numbers should be finite"),
        ("state", [[], None], "it should be a table"),
    ],
)
def test_a_wrong_value_is_named_with_the_reason(key, values, reason):
    for value in values:
        with pytest.raises(InputError, match=f"^file: {key} is not as evoarena writes it: {reason}"):
            validated(Saved, SOUND | {key: value}, "file")


def test_a_missing_key_is_named_with_the_way_to_it():
    with pytest.raises(InputError, match=r"^file: state: _step is missing$"):
        validated(Saved, SOUND | {"state": {"copy": STATE["copy"]}}, "file")
