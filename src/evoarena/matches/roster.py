"""`roster`: levels of difficulty, chosen among the past agents of a run."""

import dataclasses
import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from evoarena import seeds
from evoarena.brains.agent import Agent
from evoarena.brains.variants import random_genome
from evoarena.display import displayed
from evoarena.errors import InputError, Notify, log
from evoarena.files import StrPath
from evoarena.games.loading import GameSource, game_of
from evoarena.games.rounds import teams_of
from evoarena.intervals import Estimate, mean_estimate
from evoarena.matches.evaluation import MAX_EPISODES, SeatResult, role_results, seat_result, win_share
from evoarena.matches.ladder import LEAST_WINS, Candidate, Ladder, unnormalised
from evoarena.matches.runner import Runner, running
from evoarena.runs.agents import AgentSource, load_any_agent
from evoarena.runs.outputs import FORCE_ADVICE, Output
from evoarena.runs.storage.past import past_champions

MAX_LEVELS = 10
_USUAL_EPISODES, _SEARCHED_EPISODES, _LEAST_EPISODES = 420, 100, 10
_THINKS = 0, 1, 30, 300, 3000, 30_000
_NO_CHANCE = (
    "The game has no chance, so two agents play the same few games again and again, and the figures say little. "
    "Let `reset` make a random opening, as examples/connect_four.py does."
)


@dataclass(frozen=True)
class Level:
    """`epoch` lies between two where the agent is a blend of theirs. `think` is the positions that it searches.

    Where agents of the game compete, a level has its Elo `rating`, on which an untrained network has 0, and the share
    of games that it `wins` against the level below. Any other level has its `mean_return`. Against stand-ins in a game
    without rewards, that holds the mean points: 1 for a win and ½ for a draw.

    `seats` and `roles` are as in `EvalResult`. The opponent is the level below, which for the first is an untrained
    network; for a level with a `mean_return`, it is the champion with any stand-ins.
    """

    file: Path
    epoch: float
    mean_return: Estimate | None = None
    rating: float | None = None
    wins: Estimate | None = None
    seats: list[SeatResult] = field(default_factory=list)
    roles: dict[str, SeatResult] = field(default_factory=dict)
    think: int = 0


@displayed
@dataclass(frozen=True)
class Roster:
    """`levels` go from the easiest. Returns and wins are of fresh `episodes`, which had no part in choosing them.

    `shortfall` is empty, or says why they are not as many distinct levels as were asked for.
    """

    levels: list[Level]
    episodes: int
    shortfall: str


def roster(
    run: AgentSource,
    *,
    levels: int = 3,
    out: StrPath,
    game: GameSource | None = None,
    episodes: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    force: bool = False,
    notify: Notify = log,
) -> Roster:
    """Write level-1.json (the easiest) to level-N.json (the champion) into the folder `out`.

    They are chosen among the run's past champions and blends of their weights, by playing `episodes` with each. For a
    champion that searches, they are chosen among its past policies and its own shorter searches. If the run cannot give
    so many that differ measurably, nothing is written. Only with `force` are files replaced that are not unchanged
    levels of the same game. Raises InputError for bad input.
    """
    if not 2 <= levels <= MAX_LEVELS:
        raise InputError(f"a roster has 2 to {MAX_LEVELS} levels, not {levels}")
    if episodes is not None and not _LEAST_EPISODES <= episodes <= MAX_EPISODES:
        raise InputError(f"episodes must be {_LEAST_EPISODES} to a million, not {episodes}")
    champion = load_any_agent(run)
    outputs = _outputs(Path(out), levels, run, champion, force)
    with running(game_of(champion, game, notify), champion, workers, notify) as runner:
        count = episodes or min(runner.game.audit_episodes, _SEARCHED_EPISODES if champion.think else _USUAL_EPISODES)
        count += -count % len(teams_of(runner.game.spec, champion))  # so that each start is played in every team
        candidates = [*_ends(champion, seed), *_past(run, champion, notify)]
        candidates += [candidates[1]._replace(think=think) for think in _THINKS if 3 * think < champion.think]
        notify(f"Measuring the run's past agents in {count} episodes each.")
        ladder = Ladder(runner, unnormalised(champion), candidates, count, seed)
        if not ladder.has_chance:
            notify(_NO_CHANCE)
        if not (chosen := ladder.climb(levels)):
            most = next((fewer for fewer in range(levels - 1, 1, -1) if ladder.climb(fewer)), 1)
            advice = "Train it for longer, or measure with more --episodes" + f", or ask for --levels {most}" * (
                most > 1
            )
            return Roster([], count, f"This run gives only {most} of {levels} distinct levels. {advice}.")
        measured = list(_measure(ladder, runner, chosen, [output.path for output in outputs]))
    kept = {key: value for key, value in champion.about.items() if key not in ("epoch", "validation")}
    for number, (candidate, level) in enumerate(zip(chosen, measured, strict=True), 1):
        agent = champion if number == levels else ladder.agent(candidate)
        agent = dataclasses.replace(agent, about=kept | {"epoch": round(level.epoch), "level": number})
        outputs[number - 1].write(agent.file_text(level.file), notify)
    if (stale := Path(out, f"level-{levels + 1}.json")).exists():
        notify(f"{stale} and any after it are not of this roster.")
    return Roster(measured, count, _shortfall(measured))


def _outputs(folder: Path, levels: int, source: AgentSource, champion: Agent, force: bool) -> list[Output]:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: is a file, and a folder is needed")
    files = [folder / f"level-{number + 1}.json" for number in range(levels)]
    for file in [] if force else filter(Path.exists, files):
        try:
            earlier = Agent.load(file)
        except InputError:
            earlier = None
        if earlier is None or "level" not in earlier.about:
            raise InputError(f"{file}: is not of an earlier roster; {FORCE_ADVICE}")
        if _game_identity(earlier) != _game_identity(champion):
            raise InputError(f"{file}: is a level of another game; {FORCE_ADVICE}")
    return [Output(file, [".json"], [source], mark=b"evoarena-agent", force=force) for file in files]


def _game_identity(agent: Agent) -> tuple[object, ...]:
    """What tells games apart. The preset of a user's game or a Gymnasium environment is its name."""
    is_named = agent.game or agent.world == "gym"
    name = agent.about.get("settings", {}).get("preset") if is_named else None
    return agent.world, name, Path(agent.game or "").name, agent.senses, agent.actions


def _ends(champion: Agent, seed: int) -> list[Candidate]:
    untrained = dataclasses.replace(champion, genome=random_genome(champion, seeds.stream(seed, "start", 0)))
    epoch = champion.about.get("epoch")
    last = max(epoch, 1) if isinstance(epoch, int) else 1
    return [
        Candidate(0, unnormalised(untrained).genome),
        Candidate(last, unnormalised(champion).genome, champion.think),
    ]


def _past(run: AgentSource, champion: Agent, notify: Notify) -> Iterator[Candidate]:
    files = {} if isinstance(run, Agent) else past_champions(Path(run))
    if not files and not champion.think:
        notify("It has no past champions, so the easier levels are blends of the champion and an untrained network.")
    for epoch, file in files.items():
        try:
            agent = Agent.load(file)
        except InputError as error:
            notify(f"{error}. It is left out.")
            continue
        if (agent.network, agent.roles) == (champion.network, champion.roles) and epoch != champion.about.get("epoch"):
            yield Candidate(epoch, unnormalised(agent).genome)


def _measure(ladder: Ladder, runner: Runner, chosen: list[int], files: list[Path]) -> Iterator[Level]:
    spec = runner.game.spec
    for file, candidate, below in zip(files, chosen, [0, *chosen], strict=False):
        agent, opponent = ladder.agent(candidate), below if ladder.is_contest else None
        played = ladder.play([ladder.candidates[candidate]], opponent, "roster")
        episodes = ladder.round(opponent, "roster")
        par = runner.play(episodes.opponents[0], episodes) if spec.team_count > 1 else None
        seats = [seat_result(spec, agent, played, par, [seat]) for seat in range(spec.players)]
        roles = role_results(spec, agent, played, par)
        level = Level(file, ladder.candidates[candidate].epoch, seats=seats, roles=roles, think=agent.think)
        if ladder.is_contest:
            duels = played.duels[0]
            wins = win_share(duels.ravel(), ladder.turn * duels.shape[1]) if candidate != chosen[0] else None
            yield dataclasses.replace(level, rating=float(ladder.strengths[candidate]), wins=wins)
        else:
            yield dataclasses.replace(level, mean_return=mean_estimate(ladder.returns(played)[0].tolist()))


def _shortfall(levels: list[Level]) -> str:
    def differ(lower: Level, upper: Level) -> bool:
        if lower.mean_return and upper.mean_return:
            return lower.mean_return.high < upper.mean_return.low
        return bool(upper.wins and upper.wins.value >= LEAST_WINS)

    alike = np.flatnonzero([not differ(*pair) for pair in itertools.pairwise(levels)]) + 1
    pairs = ", or ".join(f"{level} from {level + 1}" for level in alike)
    why = f"the upper wins under {LEAST_WINS:.0%} of games" if levels[-1].wins else "their intervals overlap"
    return pairs and f"The levels are written, but it is hard to tell {pairs}: {why}. Train longer, or ask for fewer."
