"""`evoarena gym`."""

import math
import statistics
from typing import Annotated

import typer
from typer import Argument, Option

import evoarena
from evoarena.cli import games, options
from evoarena.cli.output import compiling_notice, notify, print_json, say
from evoarena.cli.training import TrainingOptions, training_command

app = typer.Typer(
    help="Train a policy for any Gymnasium environment.",
    epilog="Example: evoarena gym train CartPole-v1 --for 20s",
    no_args_is_help=True,
)


@app.command(epilog="Example: evoarena gym train my_game:MyGame-v0 --for 5m --set lstm_layers=1")
@training_command
def train(
    training: TrainingOptions,
    env_id: Annotated[
        str,
        Argument(
            help="A Gymnasium id, such as CartPole-v1. Write module:Env-v0 to import a module that registers the id."
        ),
    ],
    json: options.Json = False,
    learner: options.Learner = None,
) -> None:
    """Train a policy, for a minute unless --for or --epochs is given. Ctrl-C saves and stops."""
    with training.arguments(games.status) as chosen:
        result = evoarena.gym.train(env_id, learner=learner, **chosen)
    games.report(result, json)


@app.command("eval", epilog="Example: evoarena gym eval runs/gym/run-20270101-120000 --episodes 500")
def evaluate(
    agent: Annotated[str, Argument(help="A run folder or an agent file.")],
    episodes: Annotated[int, Option(help="The number of episodes to play.")] = 100,
    workers: options.Workers = None,
    seed: options.Seed = None,
    json: options.Json = False,
) -> None:
    """Measure an agent in the environment that it was trained in."""
    with compiling_notice():
        played = evoarena.gym.evaluate(agent, episodes=episodes, seed=seed or 0, workers=workers, notify=notify)
    returns = list(filter(math.isfinite, played))
    mean = statistics.fmean(returns) if returns else None
    failed = episodes - len(returns)
    if json:
        print_json({"eval_return": mean, "returns": returns, "failed": failed})
    elif returns:
        say(f"Mean return {mean:.4g}, from {min(returns):.4g} to {max(returns):.4g}, in {len(returns)} episodes.")
    if failed:
        notify(f"The environment failed in {failed} episodes.")
        raise typer.Exit(1)
