import numpy as np
import pytest
from gymnasium import spaces

from evoarena.games.gym.structures import structure_of
from evoarena.games.senses import Entities, Grid


def sensed(mapped, observation, count):
    mapped.write(senses := np.full(count, 9, np.float32), observation)
    return senses


@pytest.mark.parametrize("planes_first", [False, True])
def test_an_image_is_a_grid_whichever_axis_holds_its_planes(planes_first):
    image = np.arange(60, dtype=np.uint8).reshape(4, 5, 3)
    observation = np.moveaxis(image, -1, 0) if planes_first else image
    mapped = structure_of("view", spaces.Box(0, 255, observation.shape, np.uint8), 8)
    assert mapped.shape == Grid("view", 4, 5, planes=3)
    assert mapped.spreads.tolist() == [255] * 3
    assert sensed(mapped, observation, 60).tolist() == list(range(60))
    assert ("reordered" in mapped.notice) == planes_first


def test_a_table_of_small_whole_numbers_is_a_board_and_one_of_floats_is_not():
    assert structure_of("board", spaces.Box(0, 2, (6, 7), np.int8), 8).shape == Grid("board", 6, 7, kinds=3)
    assert structure_of("cars", spaces.Box(0, 2, (6, 7), np.float32), 8) is None


@pytest.mark.parametrize("stack", [False, True])
def test_a_sequence_is_entities_with_empty_rows_cleared_and_extra_ones_left_out(stack):
    mapped = structure_of("crowd", spaces.Sequence(spaces.Box(-5, 5, (2,)), stack=stack), 2)
    assert mapped.shape == Entities("crowd", 2, ["0", "1"])
    assert "only the first 2" in mapped.notice
    things = np.float32([[1, 2], [3, 4], [5, 5]])
    things = things if stack else tuple(things)
    assert sensed(mapped, things[:1], 6).tolist() == [1, 1, 2, 0, 0, 0]
    assert sensed(mapped, things, 6).tolist() == [1, 1, 2, 1, 3, 4]
