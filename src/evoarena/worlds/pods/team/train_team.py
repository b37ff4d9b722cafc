"""`pods.train`."""

from pathlib import Path

from evoarena.learners.game_training import train_game
from evoarena.runs.results import TrainResult
from evoarena.runs.storage.contents import SETTINGS_FILE, read_settings
from evoarena.runs.storage.folder import peek
from evoarena.runs.training import RunOptions, taking_run_options
from evoarena.worlds.pods.team.joined_game import JoinedGame
from evoarena.worlds.pods.team.joined_team import JOINED_WORLD
from evoarena.worlds.pods.team.team_channels import WORLD
from evoarena.worlds.pods.team.team_game import TeamGame, TeamSettings
from evoarena.worlds.pods.team.teams import CHAMPION, champion_file


@taking_run_options
def train(options: RunOptions, *, league: str | None = None, from_agent: str | None = None) -> TrainResult:
    """Train a team of pods by self-play. Its run folder is then a bot.

    `league` is "legend", which is the default, or "gold". A new run can start from the weights of `from_agent`: a
    team's run or file, or "champion". The other arguments are as for `evoarena.train`.
    """
    options = options.with_settings(league=league)
    asked = options.asked(TeamSettings, lambda _: None)
    if "turns" in asked:
        options.notify("The setting `turns` is ignored, since a team trains on whole races.")
    if from_agent == CHAMPION:
        from_agent = str(champion_file(TeamSettings.parse({"league": asked.get("league", "legend")}).league))
    game = JoinedGame() if _resumes_a_joined_team(options) else TeamGame()
    return train_game(game, options.with_settings(from_agent=from_agent))


def _resumes_a_joined_team(options: RunOptions) -> bool:
    """Whether the run to resume is of version 0.2.0. If no run is named, a run of the newer kind is preferred."""
    if options.fresh:
        return False
    if options.run is not None:
        return Path(options.run, SETTINGS_FILE).is_file() and read_settings(Path(options.run))[0] == JOINED_WORLD
    asked = options.settings or {}
    new, old = (peek(world, world, asked, run=None, fresh=False) for world in (WORLD, JOINED_WORLD))
    return bool(old and not new)
