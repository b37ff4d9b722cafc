"""One page's game, with the run that it follows."""

import contextlib
from pathlib import Path

from evoarena import registry
from evoarena.brains.agent import CHAMPION_FILE, Agent
from evoarena.errors import InputError, Notify
from evoarena.games.game import Game
from evoarena.games.loading import game_of, load_game
from evoarena.players.recordings import recording_text
from evoarena.viewer.examples import EXAMPLES, example_agent
from evoarena.viewer.following import Follower
from evoarena.viewer.game import commands, scenes
from evoarena.viewer.game.match import IDLE_SECONDS, Match
from evoarena.viewer.game.recorder import record_episode
from evoarena.viewer.game.seating import default_seats, seating_error
from evoarena.viewer.library import Library, has_own_view
from evoarena.viewer.recording import LONGEST_SECONDS, Recording
from evoarena.viewer.stream import Command, Json, Session
from evoarena.viewer.trainer import Trainer

_CURVES = ("epoch", "agent_steps", "seconds", "*return_mean", "*return_best", "validation_*", "champion_score")
_WORLDS_IN_FILES = "custom", "native", "hosted"
_NOTHING_NAMED = "Open a run of your game from Home, or name the game: evoarena play my_game.py"
_NO_CHAMPION = "This run has no champion yet. Its game opens as soon as it has one."
_NO_FILE = "This run does not say which file its game is in. To watch it, start evoarena play with --game FILE."


def _without_own_view(game: Game) -> Game:
    if game.world in registry.VIEWS:
        raise InputError(f"{game.spec.name} has a view of its own, and needs no --game")
    return game


class GameSession(Session):
    COMMANDS = commands.COMMANDS

    def __init__(self, library: Library, trainer: Trainer) -> None:
        super().__init__()
        self._library = library
        self._trainer = trainer
        self._match: Match | None = None
        self._follower: Follower | None = None
        self._order = commands.OpenGame(type="open")
        self._champion_version: object = None
        self._watched = 0
        self._mind_is_open = False
        self._is_closed = False
        self._described: tuple[Agent | None, str | None] | None = None  # the agent and role whose network the page has
        self._hover = commands.Hover(type="hover")
        self._shows_thoughts = True

    @classmethod
    def prepare(cls, library: Library) -> None:
        """Raises InputError if the game or the agent that the command line names cannot be played."""
        agent = library.agent if library.start == {"world": "game"} else None
        if agent or library.game:
            agent = agent and agent.thinking(library.think, library.think_ms)
            with library.explaining_target():
                match_of(agent, library.game, library.seed, library.notify)[0].close()

    def handle(self, command: Command) -> None:
        if isinstance(command, commands.OpenGame):
            self._open(command)
        elif self._match:
            self._handle_in_match(self._match, command)
        elif isinstance(command, commands.Restart):
            self._open(self._order)
        self._refresh()

    def _handle_in_match(self, match: Match, command: Command) -> None:
        match command:
            case commands.FillSeats():
                match.seat(command.seats)
            case commands.Restart():
                match.begin()
            case commands.Wait():
                match.set_waiting(command.waits)
            case commands.WatchSeat():
                self._watched = command.seat % match.spec.players
                self._mind_is_open = command.mind
                self._shows_thoughts = command.thoughts
            case commands.KnockOut():
                match.knock_out(command.groups)
            case commands.Press():
                match.people.press(command.seat, command.action, command.value, match.moment)
            case commands.Release():
                match.people.release(command.seat, command.action)
            case commands.Click():
                match.click(command.x, command.y)
            case commands.Hover():
                self._hover = command
            case commands.Rest():
                match.people.rest_on(command.action, command.option)
            case commands.Go():
                match.go()
            case commands.Hint():
                match.hint()
            case commands.TakeBack():
                match.take_back()
            case commands.SetStrength():
                match.set_strength(command.strength, adapts=command.adapts)
            case commands.SaveMoves():
                text = recording_text(match.spec, match.moves.decisions)
                self.outbox.append({"type": "moves", "name": f"{match.spec.name}-moves.jsonl", "text": text})

    def _open(self, order: commands.OpenGame) -> None:
        run = order.run
        self._follower = None if run is None else Follower(run, self._library.path(run), self._trainer, _CURVES)
        if self._match:
            self._match.close()
        self._match = None
        self._order = order
        self._watched = 0
        self._described = None
        if self._follower and (news := self._follower.news()):
            self.outbox.append(news)
        try:
            match, source = self._load()
        except InputError as error:
            is_unnamed = str(error) == _NOTHING_NAMED
            self.outbox.append(
                {"type": "unplayable", "text": str(error), "isUnnamed": is_unnamed, "examples": EXAMPLES}
            )
            return
        if (problem := seating_error(match.spec, match.agent, order.seats)) and order.seats:
            self.tell(f"The seats are filled anew, since {problem}.")
        match.seat(default_seats(match.spec, match.agent) if problem else order.seats)
        self._match = match
        self.outbox.append(scenes.game_scene(match, source))
        if self._is_closed:  # while the game was loading
            match.close()

    def _load(self) -> tuple[Match, str | None]:
        library = self._library
        follower = self._follower
        agent, named = library.agent, library.game
        if self._order.example is not None and not follower:
            agent, named = example_agent(self._order.example), None
        elif follower:
            self._champion_version = _version(follower.path)
            agent = Agent.load(follower.path) if self._champion_version else None
            is_nameless = agent is not None and agent.game is None and agent.world in _WORLDS_IN_FILES
            named = named if follower.path == library.opened_run or (is_nameless and not library.opens_game) else None
            if named is None and (is_nameless or not agent):
                raise InputError(_NO_FILE if agent else _NO_CHAMPION)
        elif agent and has_own_view(agent.world):
            agent = None
        return match_of(agent and self._thinking(agent), named, library.seed, self._announce)

    def _thinking(self, agent: Agent) -> Agent:
        """The agent with the command line's --think and --think-ms, if it can search."""
        if not agent.network.value and (self._library.think or self._library.think_ms):
            self.tell("This agent has no search, so --think and --think-ms do not apply to it.")
            return agent
        return agent.thinking(self._library.think, self._library.think_ms)

    def _announce(self, text: str) -> None:
        self._library.notify(text)
        self.tell(text)

    def poll(self) -> None:
        if not (follower := self._follower):
            return
        if absence := follower.absence():
            self._follower = None
            self.tell(absence)
            return
        if news := follower.news():
            self.outbox.append(news)
        if (version := _version(follower.path)) in (None, self._champion_version):
            return
        had_none, self._champion_version = self._champion_version is None, version
        if self._match:
            try:
                self._match.update_champion(self._thinking(Agent.load(follower.path)))
            except InputError as error:
                self.tell(f"{error}. Reload the page if the game has changed.")
        elif had_none:
            self._open(self._order)
        self._refresh()

    def _refresh(self) -> None:
        """Ask for a new frame. If the page does not have the shown seat's network yet, send that first."""
        self.changed = self._match is not None
        if self._match and (seat := self._mind_seat(self._match)) is not None:
            mind = self._match.minds[seat]
            if (shown := (self._match.agent, mind.role)) != self._described:
                self._described = shown
                self.outbox.append(mind.network())

    def _mind_seat(self, match: Match) -> int | None:
        return match.mind_seat(self._watched) if self._mind_is_open else None

    def step(self) -> float:
        if not self._match or (seconds := self._match.step()) is None:
            return IDLE_SECONDS
        self._refresh()
        return seconds

    def frame(self) -> Json:
        match = self._match
        hover = self._hover
        assert match
        seat = self._mind_seat(match)
        activity = None if seat is None else match.minds[seat].activity(match.blind) | {"seat": seat}
        area = match.click_area(hover.point, hover.bounds) if hover.point else None
        thoughts = match.thoughts(of_champion=self._shows_thoughts)
        return scenes.match_scene(match, self._watched) | {"mind": activity, "clickArea": area, "thoughts": thoughts}

    def recording(self) -> Recording:
        if not self._match:
            return super().recording()
        with contextlib.closing(self._match.twin()) as twin:
            return record_episode(twin, LONGEST_SECONDS, self.tell, self._watched)

    def close(self) -> None:
        self._is_closed = True
        if self._match:
            self._match.close()


def match_of(agent: Agent | None, named: str | None, seed: int, notify: Notify) -> tuple[Match, str | None]:
    """A new match, and its game's source. The game's file is read anew each time, so a reload shows an edit."""
    if agent:
        game = game_of(agent, named, notify)
    elif named:
        game = load_game(named, notify)
    else:
        raise InputError(_NOTHING_NAMED)
    return Match(_without_own_view(game), agent, seed, notify), game.source


def _version(run: Path) -> tuple[int, int] | None:
    """A value that changes whenever the run's champion file does; None if there is no champion."""
    with contextlib.suppress(OSError):
        status = (run / CHAMPION_FILE).stat()
        return status.st_ino, status.st_mtime_ns
    return None
