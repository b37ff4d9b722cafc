"""`pods.train`."""

from evoarena.learners.game_training import train_game
from evoarena.runs.results import TrainResult
from evoarena.runs.training import RunOptions, taking_run_options
from evoarena.worlds.pods.team.team_game import TeamGame


@taking_run_options
def train(options: RunOptions) -> TrainResult:
    """Evolve a team of pods by self-play; its run folder is then a bot. The arguments are as for `evoarena.train`."""
    return train_game(TeamGame(), options)
