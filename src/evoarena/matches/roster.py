"""`roster`: levels of difficulty, made of a run's past agents or by its champion's strength dial."""

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from evoarena import registry, seeds
from evoarena.brains.agent import Agent
from evoarena.brains.variants import random_genome, unnormalised
from evoarena.display import displayed
from evoarena.errors import InputError, Notify, log
from evoarena.files import StrPath
from evoarena.games.game import StepCost
from evoarena.games.loading import GameSource, game_of
from evoarena.games.rounds import teams_of
from evoarena.matches.calibration import calibration_of
from evoarena.matches.evaluation import MAX_EPISODES
from evoarena.matches.ladder import Candidate, Ladder
from evoarena.matches.levels import Level, Measured, measure, shortfall
from evoarena.matches.runner import Runner, running
from evoarena.runs.agents import AgentSource, load_any_agent
from evoarena.runs.outputs import FORCE_ADVICE, Output
from evoarena.runs.storage.past import past_champions

MAX_LEVELS = 10
_USUAL_EPISODES = 420
_SEARCHED_EPISODES = 100
_LEAST_EPISODES = 10
_DOUBLINGS = 4  # of the episodes, while some levels cannot be told apart
_UNEVEN = 2.0  # levels are uneven if the largest step between them is this many times the smallest
_BY_DIAL = (
    "The levels are the champion at several strengths. Play them by Player or an export's `decide`: `brain`, `step` "
    "and ONNX always have the full strength. --no-dial gives levels with weights of their own."
)
_NO_CHANCE = (
    "The game has no chance, so two agents play the same few games again and again, and the figures say little. "
    "Let `reset` make a random opening, as examples/connect_four.py does."
)


@displayed
@dataclass(frozen=True)
class Roster:
    """The result of `roster`. `levels` go from the easiest to the champion.

    Their returns and wins were measured on `episodes` fresh episodes, which had no part in choosing the levels.
    `shortfall` says why there are fewer distinct levels than were asked for, and is otherwise empty.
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
    dial: bool = True,
    seed: int = 0,
    workers: int | None = None,
    force: bool = False,
    notify: Notify = log,
) -> Roster:
    """Write level-1.json (the easiest) to level-N.json (the champion) into the folder `out`.

    The levels are past champions and blends of their weights, if those are distinct, evenly spread and all better than
    random play. Otherwise, unless `dial` is false, they are the champion at even steps of its strength dial. If the run
    cannot give enough different levels, nothing is written.

    Each level is measured in `episodes` episodes, by default in as many as it takes to tell the levels apart. Without
    `force`, the only files that are replaced are unchanged levels of the same game. Raises InputError for bad input.
    """
    if not 2 <= levels <= MAX_LEVELS:
        raise InputError(f"a roster has 2 to {MAX_LEVELS} levels, not {levels}")
    if episodes is not None and not _LEAST_EPISODES <= episodes <= MAX_EPISODES:
        raise InputError(f"episodes must be {_LEAST_EPISODES} to a million, not {episodes}")
    champion = load_any_agent(run)
    outputs = _outputs(Path(out), levels, run, champion, force)
    with running(game_of(champion, game, notify), champion, workers, notify) as runner:
        maker = _Maker(runner, champion, [output.path for output in outputs], episodes, seed, notify)
        best = maker.best(run, uses_dial=dial and runner.game.world not in registry.VIEWS)
    if isinstance(best, Roster):
        return best
    kept = {key: value for key, value in champion.about.items() if key not in ("epoch", "validation")}
    for number, (agent, level) in enumerate(zip(best.agents, best.levels, strict=True), 1):
        agent = dataclasses.replace(agent, about=kept | {"epoch": round(level.epoch), "level": number})
        outputs[number - 1].write(agent.file_text(level.file), notify)
    if best.agents[0].strength < 1:
        notify(_BY_DIAL)
    if (stale := Path(out, f"level-{levels + 1}.json")).exists():
        notify(f"{stale} and any after it are not of this roster.")
    return Roster(best.levels, best.episodes, shortfall(best))


class _Maker:
    """Makes a level for each of the `files`, from past agents or with the dial, whichever gives better levels."""

    def __init__(
        self, runner: Runner, champion: Agent, files: list[Path], episodes: int | None, seed: int, notify: Notify
    ) -> None:
        self._runner = runner
        self._champion = dataclasses.replace(
            champion, strength=1.0, about=champion.about | {"epoch": _epoch_of(champion)}
        )
        self._files = files
        self._doublings = 0 if episodes else _DOUBLINGS
        self._seed = seed
        self._notify = notify
        count = episodes or min(runner.game.audit_episodes, _SEARCHED_EPISODES if champion.think else _USUAL_EPISODES)
        self._count = count + -count % len(teams_of(runner.game.spec, champion))  # each start is played in every team

    def best(self, run: AgentSource, *, uses_dial: bool) -> Measured | Roster:
        """Return the better levels, or an empty `Roster` that says why there are none.

        In a hosted game or for a searching agent, ranking past agents takes too long, so only the dial is tried.
        """
        is_costly = (
            self._champion.think
            or self._runner.game.step_cost == StepCost.MEDIUM
            or (self._runner.game.step_cost == StepCost.HIGH and self._runner.game.is_checked)
        )
        past = None if uses_dial and is_costly else self._of_the_past(run)
        if past and (not uses_dial or (isinstance(past, Measured) and not past.alike and past.unevenness < _UNEVEN)):
            return past
        dial = calibration_of(self._champion, self._runner, self._notify)
        strengths = np.linspace(0, 1, len(self._files)).round(3).tolist()
        agents = [dataclasses.replace(self._champion, dial=dial, strength=strength) for strength in strengths]
        dialled = self._measured(agents)
        options = [dialled, past] if isinstance(past, Measured) else [dialled]
        best = min(options, key=lambda one: (bool(shortfall(one)), len(one.alike), one.unevenness))
        if best is dialled and shortfall(best):
            return self._too_few(len(agents) - len(set(best.alike) - {0}))
        return best

    def _measured(self, agents: list[Agent]) -> Measured:
        measured = measure(self._runner, agents, self._files, self._count, self._seed)
        for _ in range(self._doublings):
            if shortfall(measured) and sum(measured.steps[1:]) > 0:
                self._notify(f"Some levels are hard to tell apart, so each plays {2 * measured.episodes:,} episodes.")
                measured = measure(self._runner, agents, self._files, 2 * measured.episodes, self._seed)
        return measured

    def _of_the_past(self, run: AgentSource) -> Measured | Roster:
        runner = self._runner
        champion = self._champion
        levels = len(self._files)
        candidates = [*_untrained_and_champion(champion, self._seed), *_past(run, champion, self._notify)]
        self._notify(f"Measuring the run's past agents in {self._count} episodes each.")
        ladder = Ladder(runner, unnormalised(champion.thinking(0)), candidates, self._count, self._seed)
        if ladder.is_contest and runner.repeats(
            champion, fresh := ladder.round(0, "chance"), runner.play(champion, fresh)
        ):
            self._notify(_NO_CHANCE)
        if not (chosen := ladder.climb(levels)):
            return self._too_few(next((fewer for fewer in range(levels - 1, 1, -1) if ladder.climb(fewer)), 1))
        easier = [
            dataclasses.replace(ladder.agent(one), about={"epoch": ladder.candidates[one].epoch}) for one in chosen[:-1]
        ]
        return self._measured([*easier, champion])

    def _too_few(self, most: int) -> Roster:
        advice = "Train it for longer, or measure with more --episodes" + f", or ask for --levels {most}" * (most > 1)
        return Roster([], self._count, f"This run gives only {most} of {len(self._files)} distinct levels. {advice}.")


def _epoch_of(champion: Agent) -> int:
    epoch = champion.about.get("epoch")
    return max(epoch, 1) if isinstance(epoch, int) else 1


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


def _untrained_and_champion(champion: Agent, seed: int) -> list[Candidate]:
    untrained = dataclasses.replace(champion, genome=random_genome(champion, seeds.stream(seed, "start", 0)))
    return [Candidate(0, unnormalised(untrained).genome), Candidate(_epoch_of(champion), unnormalised(champion).genome)]


def _past(run: AgentSource, champion: Agent, notify: Notify) -> Iterator[Candidate]:
    files = {} if isinstance(run, Agent) else past_champions(Path(run))
    if not files:
        notify("It has no past champions, so the easier levels are blends of the champion and an untrained network.")
    for epoch, file in files.items():
        try:
            agent = Agent.load(file)
        except InputError as error:
            notify(f"{error}. It is left out.")
            continue
        if (agent.network, agent.roles) == (champion.network, champion.roles) and epoch != champion.about.get("epoch"):
            yield Candidate(epoch, unnormalised(agent).genome)
