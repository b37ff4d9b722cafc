import "./style.css";
import { Connection, type Pace } from "../shell/connection";
import { button, eachFrame, el, setPressed, setText } from "../shell/dom";
import type { Run } from "../shell/home";
import { wrap } from "../shell/maths";
import { addPacing } from "../shell/pacing";
import { Place } from "../shell/place";
import { addRecording, download } from "../shell/recording";
import type { Opening, Shell, World } from "../shell/shell";
import { RunCurves, roleReturns, StepPlots } from "./charts";
import { Controls } from "./controls";
import { MindPane } from "./mind-pane";
import { CHAMPION, type Frame, figure, type Game, type GameStream, type Outgoing, YOU } from "./protocol";
import { Screen } from "./screen";
import { SeatList } from "./seats";
import { StrengthDial } from "./strength";
import { labelsOf, ThoughtList } from "./thoughts";
import { ownSides, Verdict } from "./verdict";
import { welcome } from "./welcome";

/** The choices that are kept across a reload. */
interface Choices {
  seats: string[];
  waits?: boolean;
  mind: boolean;
  hidesThoughts?: boolean;
  watched?: number;
  blind: string[];
  dial?: { strength: number; adapts: boolean };
  rests: Record<number, number | null>;
}

/** Joins the stream to the parts of the page. */
class GameView {
  private readonly stream: GameStream;
  private readonly place = new Place<Choices>("game", () => location.reload());
  private readonly choices: Choices;
  private readonly name = el("h1", "", "Your game");
  private readonly source = el("p", "faint source");
  private readonly verdict = new Verdict();
  private readonly sides = el("p", "sides");
  private readonly trouble = Object.assign(el("p", "trouble"), { role: "alert", hidden: true });
  private readonly blindSenses = el("span");
  private readonly blindness = el(
    "p",
    "spread blindness",
    this.blindSenses,
    button("Switch on", () => this.send({ type: "blind", groups: [] })),
  );
  private readonly screen = new Screen();
  private readonly plots = new StepPlots();
  private readonly thoughts = new ThoughtList();
  private readonly curves = new RunCurves();
  private readonly seats = new SeatList(
    (seat, player) => this.seat(seat, player),
    (seat) => this.toggleMindOf(seat),
  );
  private readonly dial = new StrengthDial((message) => this.send(message));
  private readonly movesButton = Object.assign(
    button("Save my moves", () => this.send({ type: "saveMoves" })),
    { hidden: true, title: "As a file for evoarena train --imitate" },
  );
  private readonly controls: Controls;
  private readonly centre = el("div", "centre", this.screen.element, this.plots.element);
  private readonly inset = el("div", "details inset");
  private readonly waitButton: HTMLElement;
  private readonly playButton: HTMLElement;
  private readonly mindButton: HTMLElement;
  private readonly thoughtsButton: HTMLElement;
  private readonly hintButton: HTMLElement;
  private readonly backButton: HTMLButtonElement;
  private readonly setPace: (change: Partial<Pace>) => void;
  private pane?: MindPane;
  private game?: Game;
  private frame?: Frame;
  private isFresh = false;
  private shownSeats = "";
  /** The mouse's latest position, which is sent with the next frame of the screen. */
  private hover?: Outgoing;

  constructor(
    private readonly shell: Shell,
    private readonly address: { run?: string; example?: string },
  ) {
    this.stream = new Connection(shell, "game");
    this.choices = this.place.state ?? { seats: [], mind: false, blind: [], rests: {} };
    this.controls = new Controls(
      shell.keys,
      (message) => this.send(message),
      () => this.advise(),
    );
    this.blindness.hidden = true;
    const heading = el("header", "", this.name, this.source);
    shell.stage.append(
      el(
        "div",
        "arena",
        this.verdict.element,
        this.sides,
        this.trouble,
        this.blindness,
        this.centre,
        this.controls.element,
      ),
      el(
        "aside",
        "sidebar",
        heading,
        this.seats.element,
        this.dial.element,
        this.movesButton,
        this.thoughts.element,
        this.inset,
        this.curves.element,
      ),
    );
    this.playButton = shell.tools.appendChild(button("Play", () => this.toggleSeat()));
    this.playButton.title = "Take a seat (Enter), or leave it";
    shell.keys.bind(["enter"], "Take a seat; once you have one, the same as Space", () =>
      this.frame?.you ? this.send({ type: "go" }) : this.toggleSeat(),
    );
    this.waitButton = shell.tool("Wait for me", "t", "Step only when you move", () =>
      this.send({ type: "wait", waits: !this.frame?.waits }),
    );
    this.mindButton = shell.tool("Mind", "m", "Show or hide the mind", () => this.showMind(!this.choices.mind));
    this.thoughtsButton = shell.toggle(
      "Thoughts",
      "*",
      "Show the champion's search",
      !this.choices.hidesThoughts,
      (isOn) => {
        this.keep({ hidesThoughts: !isOn });
        this.watch();
      },
    );
    this.hintButton = shell.tool("Hint", "!", "Let the champion think about your move", () =>
      this.send({ type: "hint" }),
    );
    this.backButton = shell.tool("Take back", "backspace", "Take back your last move", () =>
      this.send({ type: "takeBack" }),
    );
    this.thoughtsButton.hidden = this.hintButton.hidden = this.backButton.hidden = true;
    shell.tool("Restart", "r", "Start another episode", () => this.send({ type: "restart" }));
    addRecording(shell, this.stream, "episode");
    this.setPace = addPacing(shell, this.stream);
    shell.keys.bind([" "], "Move with what is chosen, or go on", () => this.send({ type: "go" }));
    shell.keys.bind(["[", "]"], "The mind and plots of another seat", (key) => {
      this.keep({ watched: this.nextWatched(key === "]" ? 1 : -1) });
      this.watch();
    });
    this.showMind(this.choices.mind);
    this.followMouse();
    this.listen();
    eachFrame(() => this.draw());
  }

  private followMouse(): void {
    const { screen } = this;
    screen.element.onclick = (event) => {
      const point = screen.pointAt(event);
      if (!point || !this.game?.hasClick) return;
      if (this.frame?.you) this.advise();
      this.send({ type: "click", x: point[0], y: point[1] });
    };
    screen.element.onpointermove = (event) => {
      this.hover = { type: "hover", point: screen.pointAt(event), bounds: screen.bounds };
    };
    screen.element.onpointerleave = () => {
      this.hover = { type: "hover" };
    };
  }

  private listen(): void {
    const { stream } = this;
    stream.describeReset = () => "The episode has started again.";
    stream.onOpen = () => {
      this.verdict.say("Opening the game…");
      stream.request({ type: "open", ...this.address, seats: this.choices.seats }).then((isAccepted) => {
        if (!isAccepted) this.verdict.say("Choose a run in Home.");
      });
    };
    stream.start({
      game: (game) => this.begin(game),
      frame: (frame) => this.receive(frame),
      moves: ({ name, text }) => download(name, text, "application/jsonl"),
      network: (network) => this.pane?.setNetwork(network),
      training: (news) => this.curves.show(news),
      unplayable: ({ text, isUnnamed, examples }) => {
        [this.game, this.frame] = [undefined, undefined];
        this.verdict.say("");
        this.report(isUnnamed ? "" : text);
        if (isUnnamed) this.shell.stage.replaceChildren(welcome(game, examples));
      },
    });
  }

  private begin(game: Game): void {
    // The server has been started again, and this time with a game.
    if (!this.centre.isConnected) location.reload();
    this.game = game;
    document.title = `${game.name} · evoarena`;
    setText(this.name, game.name);
    this.source.title = game.source ?? "";
    setText(this.source, this.source.title.replace(/^.*[\\/]/, ""));
    this.plots.clear();
    this.controls.setGame(game);
    this.seats.setSides(game.sides);
    this.shownSeats = "";
    const { waits, blind, rests, dial } = this.choices;
    Object.assign(this.choices, { blind: [], rests: {}, dial: undefined });
    if (dial) this.send({ type: "strength", ...dial });
    if (waits !== undefined) this.send({ type: "wait", waits });
    if (blind.length) this.send({ type: "blind", groups: blind });
    for (const [action, option] of Object.entries(rests)) this.send({ type: "rest", action: Number(action), option });
    this.watch();
  }

  /** Send a command. If the server accepts it, keep its choice for a reload. */
  private async send(message: Outgoing): Promise<void> {
    if (!(await this.stream.request(message))) return;
    if (message.type === "seats") this.keep({ seats: message.seats });
    else if (message.type === "wait") this.keep({ waits: message.waits });
    else if (message.type === "strength") this.keep({ dial: { strength: message.strength, adapts: message.adapts } });
    else if (message.type === "blind") this.keep({ blind: message.groups });
    else if (message.type === "rest") this.keep({ rests: { ...this.choices.rests, [message.action]: message.option } });
  }

  private keep(change: Partial<Choices>): void {
    this.place.keep(Object.assign(this.choices, change), this.address);
  }

  private seat(seat: number, player: string): void {
    if (!this.frame) return;
    this.send({ type: "seats", seats: this.frame.seats.map((who, other) => (other === seat ? player : who)) });
    if (player === YOU) this.setPace({ paused: false, speed: 1 });
  }

  /** Take the first seat, or if any people play, give their seats back to the usual players. */
  private toggleSeat(): void {
    if (!this.frame) return;
    const { you, seats, players } = this.frame;
    if (!you) this.seat(0, YOU);
    else this.send({ type: "seats", seats: seats.map((who, seat) => (who === YOU ? players[seat][0] : who)) });
  }

  private advise(): void {
    if (!this.frame?.you) this.shell.notify("You have no seat. Enter gives you one.", "news");
    else if (this.stream.pace.paused) this.shell.notify("The game is paused. P lets it go on.", "news");
  }

  private watch(): void {
    const { watched = 0, mind, hidesThoughts } = this.choices;
    this.stream.send({ type: "watch", seat: watched, mind, thoughts: !hidesThoughts });
  }

  /** While the mind is shown, seats without one are skipped. */
  private nextWatched(step: number): number {
    const { seats = [], mind = null, watched = 0 } = this.frame ?? {};
    const order = seats.map((_, turn) => wrap((mind?.seat ?? watched) + step * (turn + 1), seats.length));
    return order.find((seat) => !mind || seats[seat] === CHAMPION) ?? 0;
  }

  private toggleMindOf(seat: number): void {
    this.keep({ watched: seat });
    this.showMind(this.frame?.mind?.seat !== seat);
  }

  /** The mind takes the centre, and the drawing moves to the side. */
  private showMind(isOpen: boolean): void {
    try {
      if (isOpen) this.pane ??= new MindPane((groups) => this.send({ type: "blind", groups }));
    } catch {
      this.shell.notify("The mind needs WebGL 2. Turn on hardware acceleration, or try another browser.");
    }
    const pane = isOpen ? this.pane : undefined;
    this.centre.replaceChildren(...(pane ? [pane.element] : [this.screen.element, this.plots.element]));
    this.inset.replaceChildren(...(pane ? [this.screen.element, pane.mind.panel.element] : []));
    setPressed(this.mindButton, Boolean(pane));
    this.keep({ mind: Boolean(pane) });
    this.watch();
  }

  private report(trouble: string): void {
    this.trouble.hidden = !trouble;
    setText(this.trouble, trouble);
  }

  private receive(frame: Frame): void {
    const { game } = this;
    if (!game) return;
    [this.frame, this.isFresh] = [frame, true];
    if (frame.failure) this.verdict.say("The game has failed.");
    else this.verdict.show(frame, game.sides, game);
    if (this.shownSeats !== String(frame.seats)) this.sides.replaceChildren(...ownSides(frame.seats, game.sides));
    this.shownSeats = String(frame.seats);
    const failure = frame.failure && `${frame.failure}\nR starts another episode, and a reload reads the game again.`;
    const drawing = frame.drawingFailure && `The game cannot be drawn: ${frame.drawingFailure}`;
    const click = frame.clickFailure && `The game's click fails: ${frame.clickFailure}`;
    this.report([drawing, click, failure].filter(Boolean).join("\n"));
    this.blindness.hidden = !frame.blind.length;
    setText(this.blindSenses, `The champion plays with these senses switched off: ${frame.blind.join(", ")}`);
    this.seats.show(frame, game.sides);
    this.dial.show(frame, game.sides.isContest);
    if (frame.adapts && this.choices.dial && this.choices.dial.strength !== frame.strength) {
      this.keep({ dial: { strength: frame.strength, adapts: true } });
    }
    this.movesButton.hidden = !frame.hasMoves;
    this.controls.show(frame);
    setPressed(this.playButton, Boolean(frame.you));
    setPressed(this.waitButton, frame.waits);
    this.screen.element.hidden = !frame.picture;
    this.plots.element.hidden = !frame.plots;
    this.thoughts.show(frame, game);
    this.thoughtsButton.hidden = !frame.canThink;
    this.hintButton.hidden = !(frame.canThink && frame.you);
    this.backButton.hidden = !(frame.you && frame.waits);
    this.backButton.disabled = !frame.canTakeBack;
    const labels = frame.thoughts?.steps === frame.steps ? labelsOf(frame.thoughts) : [];
    if (frame.picture) this.screen.show(frame.picture, frame.clickArea, labels);
    this.pane?.ask();
  }

  private draw(): void {
    const { game, frame } = this;
    if (!game || !frame) return;
    if (this.hover && game.hasClick) this.stream.send(this.hover);
    this.hover = undefined;
    this.screen.draw();
    if (this.choices.mind) this.pane?.draw(frame);
    else if (this.isFresh && frame.plots) this.plots.show(game, frame.plots);
    this.isFresh = false;
  }
}

function summarise({ latest }: Run): string {
  if (!latest.epoch) return "no epoch yet";
  const score = latest.champion_score ?? 0;
  const roles = roleReturns(Object.keys(latest)).map(({ column, name }) => `${name} ${figure(latest[column] ?? 0)}`);
  const returns = roles.length ? `returns: ${roles.join(", ")}` : `return ${figure(score)}`;
  const measure = "validation_wins_against_random" in latest ? `Elo ${score.toFixed(0)}` : returns;
  return `epoch ${latest.epoch} · ${measure}`;
}

export const game: World = {
  name: "game",
  title: "Your game",
  about: "Examples that are ready to play, and any game that you bring, in Python, JavaScript, Godot, C# or C.",
  colour: "#5fd4c4",
  summarise,
  open(shell, opening: Opening) {
    new GameView(shell, { run: opening.run, example: opening.example });
  },
};
