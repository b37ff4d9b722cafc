"""The agent against the game's scripted players, random play, and a player that does nothing."""

from collections.abc import Iterator

from evoarena.games.spec import IDLE, RANDOM
from evoarena.reports.results import Comparison, Finding
from evoarena.reports.trial import Trial

_LEAST_POINTS = 0.04  # the least lead over the agent that matters in a contest
_LEAST_SHARE = 0.05  # the same in other games, as a share of the other player's lead over random play
_ADVICE = "Train for longer, give the agent the senses that this player goes by, or start from it: --imitate {0}."
_IDLE_ADVICE = "Check that the rewards favour what you want over standing still or luck, and then train for longer."


def comparisons(trial: Trial) -> Iterator[Comparison]:
    agent = trial.agent
    runner = trial.runner
    count = trial.count(agent, 1 / 2)
    for side, teams in trial.sides.items():
        usual = trial.varied_round("opponents", count, teams, agent)
        own = None if trial.can_meet else trial.scores(runner.play(agent, usual))[0]
        for player in (*trial.spec.scripted, IDLE, RANDOM):
            if own is None:
                episodes = trial.round("opponents", count, teams, player)
                ours = trial.scores(runner.play(agent, episodes))[0]
                theirs = 1 - ours
            else:
                episodes = usual
                ours = own
                theirs = trial.scores(runner.play(player, usual))[0]
            title = f"The agent against {player}" if own is None else f"An episode in which {player} does better"
            trial.keep(_subject(player, side), title, agent, episodes, int((ours - theirs).argmin()))
            yield Comparison(player, side, own is None, len(episodes), *trial.compared(ours, theirs, episodes))


def _subject(player: str, side: str) -> str:
    return f"{player} as {side}" if side else player


def losses(trial: Trial, found: list[Comparison]) -> Iterator[Finding]:
    random = {one.side: one.other_score.value for one in found if one.player == RANDOM}
    for one in found:
        reach = abs(one.other_score.value - random[one.side])
        if one.lead.high < -(_LEAST_POINTS if trial.spec.is_contest else _LEAST_SHARE * reach):
            style = ".0%" if trial.spec.is_contest else ".3g"
            whom = _subject(one.player, one.side)
            text = f"The agent gets only {one.agent_score:.0%} of the points against {whom}."
            if not one.have_met:
                text = f"The agent gets {one.agent_score:{style}} in {trial.measure}"
                text += f", where {whom} gets {one.other_score:{style}}."
            advice = _IDLE_ADVICE if one.player in (IDLE, RANDOM) else _ADVICE.format(one.player)
            yield Finding("loses_to_script", whom, one.agent_score, text, advice)
