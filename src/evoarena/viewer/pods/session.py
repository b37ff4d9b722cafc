"""One page's pod game or replay. The page keeps every turn that it is sent, and scrubs by itself.

web/src/pods/protocol.ts has the messages' types.
"""

import itertools
from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter, ValidationError

from evoarena import seeds
from evoarena.errors import InputError
from evoarena.files import read_bytes
from evoarena.viewer.library import Library
from evoarena.viewer.pods import saved
from evoarena.viewer.recording import LONGEST_SECONDS, Recording
from evoarena.viewer.stream import Command, Json, Name, Session, Upload
from evoarena.viewer.trainer import Trainer
from evoarena.worlds.pods.bots.built_in import PLANNERS, Bot, built_in, warm_up
from evoarena.worlds.pods.bots.effort import MAX_HORIZON, Effort
from evoarena.worlds.pods.bots.one_pod import ONE_POD_BOTS, OnePodBot
from evoarena.worlds.pods.bots.planning import steering
from evoarena.worlds.pods.sim import replays
from evoarena.worlds.pods.sim.maps import MAPS, draw_map, parse_map
from evoarena.worlds.pods.sim.race import Race, pods_to_steer
from evoarena.worlds.pods.sim.rule_numbers import BOOST, MAX_THRUST, PODS, SHIELD, THRUST, TURN_MS
from evoarena.worlds.pods.team.joined_team import JOINED_WORLD
from evoarena.worlds.pods.team.team_channels import WORLD

TURN_SECONDS = 0.14
_COUNTDOWN_TURNS = 20

_Coordinate = Annotated[float, Field(allow_inf_nan=False)]
_Path = Annotated[list[tuple[_Coordinate, _Coordinate]], Field(max_length=MAX_HORIZON)]
_PLANS: TypeAdapter[Any] = TypeAdapter(Annotated[list[_Path], Field(max_length=PODS)])


class Play(Command):
    """Start a live game. With `human`, the person flies pod 0, and the first bot flies only its partner.

    Without a `seed`, the game takes the previous game's seed + 1.
    """

    type: Literal["play"]
    bots: tuple[Name, Name]
    human: bool
    map: Annotated[int, Field(ge=1, le=len(MAPS))] | Upload | None
    think_ms: float = Field(ge=1, le=TURN_MS)
    collisions: bool
    league: Literal["bronze", "silver", "gold", "legend"] = "legend"
    seed: int | None = Field(default=None, ge=0)


class WatchReplay(Command):
    type: Literal["watch"]
    replay: Name | Upload
    race: int = Field(default=0, ge=0, le=1_000_000)


class ListReplays(Command):
    type: Literal["replays"]


class Fly(Command):
    """Steer the person's pod towards `target`, or else turn it by `turn` × the greatest turn.

    A boost or a shield is kept until the next turn uses it.
    """

    type: Literal["fly"]
    target: tuple[Annotated[float, Field(ge=-1e7, le=1e7)], Annotated[float, Field(ge=-1e7, le=1e7)]] | None = None
    turn: float = Field(default=0, ge=-1, le=1)
    thrust: int = Field(default=0, ge=0, le=MAX_THRUST)
    special: Literal["boost", "shield"] | None = None


class PodsSession(Session):
    COMMANDS = TypeAdapter(Annotated[Play | WatchReplay | ListReplays | Fly, Field(discriminator="type")])

    def __init__(self, library: Library, _: Trainer) -> None:
        super().__init__()
        self._library = library
        self._next_seed = library.seed
        self._race: Race | None = None
        self._bots: list[Bot | OnePodBot] = []
        self._stick: Fly | None = None
        self._special = THRUST
        self._countdown = 0
        self._game: Json = {}
        self._turns: list[Json] = []
        self._sent = 0
        self._ending: Json | None = None

    @classmethod
    def saved_games(cls, library: Library) -> list[Json]:
        return saved.matches(library)

    def handle(self, command: Play | WatchReplay | ListReplays | Fly) -> None:
        if isinstance(command, Play):
            self._play(command)
        elif isinstance(command, WatchReplay):
            self._watch(command)
        elif isinstance(command, ListReplays):
            summaries = {replay: saved.summary(file) for replay, file in self._library.replays("pods").items()}
            self.outbox.append({"type": "replays", "summaries": summaries, **self._on_disk()})
        elif self._stick:
            self._stick = command
            self._special = {"boost": BOOST, "shield": SHIELD}.get(command.special or "", self._special)

    def _on_disk(self) -> Json:
        teams = [*self._library.runs_of(WORLD), *self._library.runs_of(JOINED_WORLD)]
        return {"replays": list(self._library.replays("pods")), "teams": sorted(teams)}

    def _bot(self, name: str) -> str:
        """A built-in bot's name, or a trained team's path. The page names a team by its run, and never by a path."""
        return name if name in PLANNERS or name in ONE_POD_BOTS else str(self._library.path(name))

    def _play(self, order: Play) -> None:
        seed = self._next_seed if order.seed is None else order.seed
        if isinstance(order.map, Upload):
            race = Race(self.read(order.map, parse_map), collisions=order.collisions, league=order.league)
        else:
            race = Race(
                order.map or draw_map(seeds.stream(seed, "viewer")), collisions=order.collisions, league=order.league
            )
        for name in PLANNERS.keys() & {"heuristic", *order.bots}:
            warm_up(name)
        self._bots = [built_in(self._bot(name), race, Effort(think_ms=order.think_ms), seed) for name in order.bots]
        self._stick = Fly(type="fly") if order.human else None
        self._special = THRUST
        self._race = race
        self._next_seed = seed + 1
        self._countdown = _COUNTDOWN_TURNS * order.human
        names = [
            "you" + f" and {order.bots[0]}" * (race.league.pods - 1) if order.human else order.bots[0],
            order.bots[1],
        ]
        self._announce(race, names, [_scene(race, {})], None, {"races": 0, "seed": seed})

    def _watch(self, order: WatchReplay) -> None:
        if isinstance(order.replay, Upload):
            name, content = order.replay.name, order.replay.content()
        elif path := self._library.replays("pods").get(order.replay):
            name, content = order.replay, read_bytes(path, limit=replays.SIZE_LIMIT)
        else:
            raise InputError(f"there is no replay '{order.replay}'")
        traces = list(replays.parse_traces(content, name))
        where, trace = traces[order.race % len(traces)]
        race, _ = start = next(states := replays.rerun(trace, where))
        turns = [_scene(*start), *itertools.starmap(_scene, states)]
        *logs, forfeit = ([log.model_dump() for log in each] for each in replays.logs_of(trace))
        for scene, its_logs in zip(turns[1:], logs, strict=False):
            scene["logs"] = its_logs
        self._race = None
        self._stick = None
        self._countdown = 0
        self._announce(
            race,
            saved.names_of(trace),
            turns,
            replays.ending(trace, race) | {"reason": str(trace.get("reason", ""))[:500], "logs": forfeit},
            {"races": len(traces), "seed": None},
        )
        if (played := len(turns) - 1) < len(trace["turns"]):
            self.tell(f"{where}: the race ends on turn {played}, so the turns after it are left out.")

    def _announce(self, race: Race, names: list[str], turns: list[Json], ending: Json | None, source: Json) -> None:
        self._turns = turns
        self._sent = 0
        self._ending = ending
        self.changed = True
        course = {"checkpoints": race.checkpoints, "laps": race.laps, "turnSeconds": TURN_SECONDS}
        files = self._on_disk() | source
        flying = {"human": bool(self._stick), "hasShields": race.league.has_shields}
        self._game = {"type": "game", "names": names, **flying, **course}
        self.outbox.append(self._game | files)

    def step(self) -> float:
        race = self._race
        if race and self._countdown:
            self._countdown -= 1
            self.changed = True
        elif race and not race.end:
            moves = [move for team, bot in enumerate(self._bots) for move in bot.answer(race.observe(team))]
            plans = [plan for bot in self._bots for plan in bot.plans()]
            if self._stick:
                moves[0], plans[0] = self._human_move(race, self._stick), []
                self._bots[0].played(moves[: race.league.pods])
            race.step(moves)
            self._turns.append(_scene(race, {"moves": moves, "plans": plans}))
            self._ending = replays.ending({}, race) if race.end else None
            self.changed = True
        return TURN_SECONDS

    def _human_move(self, race: Race, stick: Fly) -> str:
        league = race.league
        special = THRUST if self._special == SHIELD and not league.has_shields else self._special
        move = steering(pods_to_steer(race)[0], stick.turn, stick.thrust * league.max_thrust / MAX_THRUST, special)
        self._special = THRUST
        return str(move._replace(x=round(stick.target[0]), y=round(stick.target[1])) if stick.target else move)

    def frame(self) -> Json:
        turns, self._sent = self._turns[self._sent :], len(self._turns)
        return {"turns": turns, "ending": self._ending, "countdown": self._countdown * TURN_SECONDS}

    def recording(self, seconds: float = LONGEST_SECONDS) -> Recording:
        if not self._game:
            return super().recording()
        opening = {"game": self._game, "ending": self._ending}
        recording = Recording("pods", " against ".join(self._game["names"]), opening, apart=0, seconds=seconds)
        for number, turn in enumerate(self._turns):
            recording.add(number * TURN_SECONDS, turn.copy)
        return recording


def _scene(race: Race, turn: Json) -> Json:
    try:
        plans = _PLANS.validate_python(turn.get("plans", []))
    except ValidationError:
        plans = []  # they are only decoration, so a replay opens without them
    powers = [move.split()[2] for move in turn.get("moves", [])]
    state = {"pods": race.pods, "clocks": race.clocks, "shields": race.shields, "impacts": race.impacts}
    return state | {"powers": powers, "plans": plans}
