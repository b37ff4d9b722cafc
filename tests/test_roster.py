import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from support import CORRIDOR, EXAMPLES, FIXTURES, SMALL_GAME, cli

import evoarena
from evoarena import Agent, InputError
from evoarena.runs.storage import past

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def snake(tmp_path_factory):
    return evoarena.train(EXAMPLES / "snake.py", run=tmp_path_factory.mktemp("snake"), epochs=40).run


def test_levels_of_a_game_for_one_are_evenly_spread_up_to_the_champion(snake):
    report = json.loads(cli("roster", snake, "--levels", 4, "--out", "levels", "--json").stdout)
    means = [evoarena.evaluate(level["file"], episodes=400, seed=9).mean_return for level in report["levels"]]
    assert [mean / means[-1] for mean in means] == pytest.approx([0.25, 0.5, 0.75, 1], abs=0.12)
    assert [level["mean_return"]["value"] for level in report["levels"]] == pytest.approx(means, rel=0.2)
    assert Agent.load("levels/level-4.json").genome.tolist() == Agent.load(snake).genome.tolist()

    notices = []
    assert not evoarena.roster(snake / "champion.json", levels=2, out="levels", notify=notices.append).shortfall
    assert "no past champions" in " ".join(notices)
    assert "level-3.json and any after it are not of this roster" in notices[-1]


def test_each_level_of_a_game_for_two_beats_the_one_below():
    run = evoarena.train(FIXTURES / "games/connect_four.py", run="run", epochs=60, settings={"population_size": 64}).run
    easy, medium, hard = (level.file for level in evoarena.roster(run, out="levels").levels)
    for upper, lower in ((medium, easy), (hard, medium)):
        assert evoarena.evaluate(upper, against=lower, episodes=1000, seed=9).wins[0] >= 700


def test_a_run_without_enough_levels_says_so_and_writes_nothing():
    evoarena.train(EXAMPLES / "snake.py", run="run", epochs=1, settings=SMALL_GAME)
    result = cli("roster", "run", "--levels", 10, "--out", "levels", "--episodes", 20)
    assert (result.returncode, "of 10 distinct levels" in result.stderr, Path("levels").exists()) == (1, True, False)


def test_a_game_without_chance_gets_a_notice():
    Path("four.py").write_text((FIXTURES / "games/connect_four.py").read_text().replace("in range(2):", "in range(0):"))
    evoarena.train("four.py", run="run", epochs=1, settings=SMALL_GAME)
    evoarena.roster("run", levels=2, out="levels", episodes=20, notify=(notices := []).append)
    assert any("no chance" in notice for notice in notices)


def test_a_file_of_the_users_is_not_replaced():
    shutil.copy(FIXTURES / "custom-run-v1/champion.json", "level-2.json")
    with pytest.raises(InputError, match=r"level-2\.json: is not of an earlier roster"):
        evoarena.roster("champion", out=".")


def test_a_run_keeps_few_past_champions_however_long_it_is(monkeypatch):
    monkeypatch.setattr(past, "MOST_KEPT", 4)
    monkeypatch.setattr(past, "_SPACING", 1)
    evoarena.train(CORRIDOR, run="run", epochs=60, settings=SMALL_GAME | {"validate_every": 1})
    kept = past.past_champions(Path("run"))
    assert len(kept) == 4
    assert [Agent.load(file).about["epoch"] for file in kept.values()] == list(kept)


def test_a_game_of_much_luck_is_played_until_its_levels_can_be_told_apart():
    cli("new", "duel", "--players=2")
    lucky = "    rewards[int(2 * custom.uniform(dice))] += 100 * (custom.uniform(dice) < 0.007)\n"
    Path("duel.py").write_text(Path("duel.py").read_text().replace("    nearest = 0\n", f"{lucky}    nearest = 0\n"))
    trained = evoarena.train("duel.py", epochs=30, settings={"population_size": 32, "objective": "wins"})
    assert evoarena.roster(trained, out="few", levels=7, episodes=20).shortfall
    assert (result := evoarena.roster(trained, out="levels", levels=7)).episodes > 420 and not result.shortfall
    assert [level.strength for level in result.levels] == pytest.approx(np.linspace(0, 1, 7), abs=1e-3)
    assert [level.file.exists() for level in result.levels] == [True] * 7
    assert evoarena.evaluate("levels/level-7.json", against="levels/level-1.json", episodes=1000).wins[0] > 550
