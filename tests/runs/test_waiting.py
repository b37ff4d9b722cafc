"""An epoch that takes too long is named, and can be dropped."""

import dataclasses
import threading

import pytest
from seat_games import CARRY

import evoarena
from evoarena.runs import waiting


@pytest.mark.slow
@pytest.mark.parametrize("workers", [1, 2])
def test_a_long_epoch_says_what_it_plays_and_is_dropped_on_request(monkeypatch, workers):
    monkeypatch.setattr(waiting, "_NAP", 0.01)
    endless = dataclasses.replace(CARRY, max_steps=200_000)
    settings = {"population_size": 64, "episodes": 100, "validation_episodes": 4}
    stop, notices = threading.Event(), []

    def notify(notice):
        notices.append(notice)
        if notice.startswith("Waiting for an epoch"):
            stop.set()

    result = evoarena.train(endless, run="run", epochs=1, settings=settings, workers=workers, notify=notify, stop=stop)
    assert notices[-2:] == [
        "Waiting for an epoch: 6,400 episodes of up to 200,000 steps. Ctrl-C stops.",
        "The epoch under way is dropped. The run goes on from epoch 0.",
    ]
    assert (result.epoch, result.interrupted) == (0, True)
