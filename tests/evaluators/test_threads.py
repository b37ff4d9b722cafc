import threading

import pytest

from evoarena.evaluators.threads import Threads, dwindling_shares
from evoarena.learners.evolution.epoch_draws import EpochDraws


def test_workers_run_at_once_and_results_keep_their_order():
    meeting = threading.Barrier(3, timeout=30)
    with Threads(3) as threads:
        assert threads.map(lambda n: (meeting.wait(), n * n)[1], range(9)) == [n * n for n in range(9)]


def test_an_error_in_a_job_reaches_the_caller():
    with Threads(2) as threads, pytest.raises(ZeroDivisionError):
        threads.map(lambda n: 1 / n, range(5, -5, -1))


@pytest.mark.parametrize("workers", [1, 2, 7, 100])
def test_shares_cover_the_work_once(workers):
    assert [n for share in dwindling_shares(64, workers) for n in range(64)[share]] == list(range(64))


def test_the_second_to_ask_for_an_epochs_draws_makes_the_next_epochs():
    made = []
    draws = EpochDraws(lambda epoch: made.append(epoch) or -epoch, turn=2)
    assert (draws(4), made) == (-4, [4])
    assert (draws(4), draws(4), draws(5), made) == (-4, -4, -5, [4, 5])
