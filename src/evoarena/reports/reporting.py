"""`report`."""

import dataclasses

from evoarena.errors import InputError, Notify, log
from evoarena.files import StrPath
from evoarena.games.loading import GameSource, game_of
from evoarena.matches.evaluation import MAX_EPISODES
from evoarena.matches.runner import running
from evoarena.reports import page
from evoarena.reports.actions import action_findings, uses
from evoarena.reports.exploiting import counter_players, exploits
from evoarena.reports.opponents import comparisons, losses
from evoarena.reports.replays import Replay, replay
from evoarena.reports.results import Report
from evoarena.reports.self_play import SelfPlay, seat_advantages, timeouts
from evoarena.reports.trial import Trial, estimate
from evoarena.runs.agents import AgentSource, load_any_agent
from evoarena.runs.outputs import Output
from evoarena.runs.stopping import parse_duration

__all__ = ["Report", "report"]

_MOST_REPLAYS = 8


def report(
    agent: AgentSource,
    *,
    out: StrPath | None = None,
    game: GameSource | None = None,
    episodes: int | None = None,
    duration: str | float = 20,
    think: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    force: bool = False,
    notify: Notify = log,
) -> Report:
    """Playtest an agent and its game, and write the result as the HTML page `out`, if that is given.

    `episodes` is the number of episodes in each match; by default, slower games get fewer. A counter-player trains
    against the agent for `duration`, and 0 leaves it out. Raises InputError for bad input.
    """
    if episodes is not None and not 4 <= episodes <= MAX_EPISODES:
        raise InputError(f"episodes must be 4 to a million, not {episodes}")
    seconds = 0.0 if duration in (0, "0", "0s") else parse_duration(duration)
    output = None if out is None else Output(out, [".html", ".htm"], [agent, game], mark=page.MARK, force=force)
    loaded = load_any_agent(agent).thinking(think)
    with running(game_of(loaded, game, notify), loaded, workers, notify) as runner:
        spec = runner.game.spec
        trial = Trial(runner, loaded, seed, episodes)
        notify("Playing the agent against itself and the game's other players.")
        games = SelfPlay.of(trial)
        opponents = list(comparisons(trial))
        findings = [*losses(trial, opponents), *seat_advantages(trial, games), *timeouts(trial, games)]
        notify("Banning each action in turn.")
        actions = list(uses(trial))
        if seconds and spec.team_count > 1:
            notify(f"Training a counter-player for {seconds:g} s.")
        counters = list(counter_players(trial, seconds))
        result = Report(
            game=spec.name,
            findings=[*findings, *exploits(trial, counters), *action_findings(trial, actions)],
            measure=trial.measure,
            is_for_stakes=trial.is_for_stakes,
            episodes=len(games.episodes),
            seats=[games.figures(trial, [seat]) for seat in range(spec.players)],
            roles={
                role: games.figures(trial, [seat for seat, its in enumerate(spec.roles) if its == role])
                for role in spec.role_names
            },
            draws=games.share(games.is_drawn) if spec.is_contest else None,
            timeouts=games.share(games.is_cut),
            episode_steps=estimate(games.played.steps[0].astype(float)),
            opponents=opponents,
            actions=[use.figures for use in actions],
            counter_players=[one for one, _ in counters],
            notes=trial.notes,
        )
        if output:
            output.write(page.page(result, _replays(trial, result)), notify)
    return dataclasses.replace(result, out=output.path if output else None)


def _replays(trial: Trial, result: Report) -> dict[str, Replay]:
    subjects = ["self-play", *(one.subject for one in result.findings if one.subject in trial.scenes)][:_MOST_REPLAYS]
    try:
        found = trial.runner.each(replay, [[trial.scenes[subject]] for subject in subjects])
    except InputError as error:
        trial.notes.append(f"There are no replays, since {error}.")
        return {}
    if not found[0].frames:
        trial.notes.append("There are no replays, since the game does not draw.")
    return dict(zip(subjects, found, strict=True))
