import numpy as np
import pytest
from support import TINY, circle, rows_without_timings, train

from evoarena import InputError, kart
from evoarena.worlds.kart.kart_settings import PRESETS, KartSettings
from evoarena.worlds.kart.training.apart import task_for
from evoarena.worlds.kart.training.kart_task import KartTask


@pytest.mark.slow
def test_the_fast_preset_learns_to_drive_from_cold():
    result = kart.train(run="run", epochs=100)
    speeds = [float(row["validation_speed"]) for row in rows_without_timings("run")]
    assert speeds[0] < 12 < 15 < speeds[-1]
    assert kart.evaluate(result.champion, track=circle(150), laps=1).finished


def test_a_classic_epoch_ends_on_time_after_432000_steps():
    result = kart.train(preset="classic", run="run", epochs=2)
    assert result.agent_steps == 2 * 432_000
    assert sorted(path.name for path in result.run.glob("*.chk")) == ["epoch_0001.chk", "epoch_0002.chk"]


def test_the_teacher_is_blended_out_over_eight_epochs():
    kart.train(preset="classic", run="run", epochs=10, settings={"epoch_seconds": 30})
    rows = rows_without_timings("run")
    assert [float(row["authority"]) for row in rows] == [min(epoch / 8, 1) for epoch in range(10)]
    assert float(rows[0]["drive_worst"]) > 50


def test_imitation_is_rewarded_only_while_the_teacher_has_a_share():
    settings = KartSettings.parse(
        TINY | {"bootstrap_epochs": 8, "drive_weight": 0, "algebra_weight": 0, "beat_weight": 0}
    )
    task, genomes = KartTask(settings, [circle(900)]), np.zeros((2, 4352), np.float32)
    genomes[:, -12:-8] = [[0, 3, -9, -9], [3, -3, 9, 9]]
    early, late = (task.score(task.measure(genomes, epoch), epoch).fitness for epoch in (0, 8))
    assert early[0] > early[1]
    assert late[0] == late[1]


@pytest.mark.parametrize("preset", PRESETS)
def test_a_broken_genome_has_no_fitness_and_harms_no_other(preset):
    task, rng = task_for(settings := KartSettings.parse(PRESETS[preset] | TINY))(settings), np.random.default_rng(0)
    genomes = np.array([task.search.start(rng) for _ in range(8)])
    genomes[3, 100] = np.nan
    assert np.isnan(task.score(task.measure(genomes, 9), 9).fitness).tolist() == [n == 3 for n in range(8)]


@pytest.mark.parametrize(
    "settings",
    [{"optimizer": "cma"}, {"skills": "together"}, {"lstm_layers": 0, "dense_layers": [9, 7]}, {"lstm_layers": 2}],
)
def test_other_optimizers_and_shapes_train_and_evaluate(settings):
    result = train(settings=settings)
    assert result.champion.network == KartSettings.parse(settings).network
    assert kart.evaluate("run", laps=1).seconds > 0


def test_a_share_of_the_generated_tracks_is_tight():
    task = KartTask(KartSettings(generated_tracks=4, tight_share=0.25))
    assert [track.name.startswith("tight") for track in task.atlas.tracks] == [False, False, False, True]


def test_each_kart_of_more_validation_waves_has_a_track_of_its_own():
    task = KartTask(KartSettings(generated_tracks=1, validation_waves=3))
    firsts = [task._validation[part].state["place"]["first"] for part in task.validations()]
    assert len(np.unique(firsts)) == 24


def test_a_run_keeps_its_tracks_when_their_files_are_gone():
    unbroken = train("unbroken", 4, tracks=circle(80))
    train(epochs=2, tracks=circle(80))
    assert train(epochs=4).digest == unbroken.digest != train("generated", 4).digest


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"populaton_size": 4}, "unknown setting 'populaton_size'; did you mean 'population_size'"),
        ({"sigma": -1}, "'sigma' cannot be -1"),
        ({"sigma": float("nan")}, "'sigma' cannot be nan"),
        ({"seed": True}, "'seed' cannot be true"),
        ({"population_size": 7}, "population_size must be even"),
        ({"optimizer": "ga", "elite_count": 8}, "elite_count must be below"),
        ({"preset": "quick"}, "'preset' cannot be 'quick'"),
        ({"decisions_per_second": 7}, "decisions_per_second must divide 60"),
        ({"x_range": [1, 3]}, "x_range must hold at least 5"),
        ({"waves": "rivals", "population_size": 30, "waves_per_epoch": 3}, "does not fit waves_per_epoch"),
        ({"lstm_hidden": 1000}, "limit"),
    ],
)
def test_bad_setting_is_named_and_leaves_no_run(settings, message, tmp_path):
    with pytest.raises(InputError, match=message):
        train(settings=settings)
    assert not list(tmp_path.iterdir())
