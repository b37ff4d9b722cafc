import "./style.css";
import { Connection, type Pace } from "../shell/connection";
import { button, eachFrame, el, setPressed, setText } from "../shell/dom";
import type { Run } from "../shell/home";
import { wrap } from "../shell/maths";
import { addPacing } from "../shell/pacing";
import { Place } from "../shell/place";
import { addRecording } from "../shell/recording";
import type { Opening, Shell, World } from "../shell/shell";
import { RunCurves, StepPlots } from "./charts";
import { Controls } from "./controls";
import { MindPane } from "./mind-pane";
import { type Frame, figure, type Game, type GameStream, type Outgoing, YOU } from "./protocol";
import { Screen } from "./screen";
import { Seats, seating, verdict } from "./seats";
import { welcome } from "./welcome";

/** What outlasts a reload. */
interface Choices {
  seats: string[];
  waits?: boolean;
  mind: boolean;
  blind: string[];
  rests: Record<number, number | null>;
}

/** Joins the stream to the parts of the page. */
class GameView {
  private readonly stream: GameStream;
  private readonly place = new Place<Choices>("game", () => location.reload());
  private readonly choices: Choices;
  private readonly name = el("h1", "", "Your game");
  private readonly source = el("p", "faint source");
  private readonly verdict = el("p", "outcome");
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
  private readonly curves = new RunCurves();
  private readonly seats = new Seats((seat, player) => this.seat(seat, player));
  private readonly controls: Controls;
  private readonly centre = el("div", "centre", this.screen.element, this.plots.element);
  private readonly inset = el("div", "details inset");
  private readonly waitButton: HTMLElement;
  private readonly playButton: HTMLElement;
  private readonly mindButton: HTMLElement;
  private readonly setPace: (change: Partial<Pace>) => void;
  private pane?: MindPane;
  private game?: Game;
  private frame?: Frame;
  private isFresh = false;
  private watched = 0;

  constructor(
    private readonly shell: Shell,
    private readonly run: string | undefined,
  ) {
    this.stream = new Connection(shell, "game");
    this.choices = this.place.state ?? { seats: [], mind: false, blind: [], rests: {} };
    this.controls = new Controls(
      shell.keys,
      (message) => this.send(message),
      () => this.advise(),
    );
    this.controls.show(null);
    this.blindness.hidden = true;
    const heading = el("header", "", this.name, this.source);
    shell.stage.append(
      el("div", "arena", this.verdict, this.trouble, this.blindness, this.centre, this.controls.element),
      el("aside", "sidebar", heading, this.seats.element, this.inset, this.curves.element),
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
    shell.tool("Restart", "r", "Start another episode", () => this.send({ type: "restart" }));
    addRecording(shell, this.stream, "episode");
    this.setPace = addPacing(shell, this.stream);
    shell.keys.bind([" "], "Move with what is chosen, or go on", () => this.send({ type: "go" }));
    shell.keys.bind(["[", "]"], "The mind and plots of another seat", (key) => {
      this.watched = wrap(this.watched + (key === "]" ? 1 : -1), this.frame?.seats.length ?? 1);
      this.watch();
    });
    this.showMind(this.choices.mind);
    this.listen();
    eachFrame(() => this.draw());
  }

  private listen(): void {
    const { stream } = this;
    stream.describeReset = () => "The episode has started again.";
    stream.onOpen = () => {
      setText(this.verdict, "Opening the game…");
      stream.request({ type: "open", run: this.run, seats: this.choices.seats }).then((isAccepted) => {
        if (!isAccepted) setText(this.verdict, "Choose a run in Home.");
      });
    };
    stream.start({
      game: (game) => this.begin(game),
      frame: (frame) => this.receive(frame),
      network: (network) => this.pane?.setNetwork(network),
      training: (news) => this.curves.show(news),
      unplayable: ({ text, isUnnamed }) => {
        [this.game, this.frame] = [undefined, undefined];
        setText(this.verdict, "");
        this.report(isUnnamed ? "" : text);
        if (isUnnamed) this.shell.stage.replaceChildren(welcome(game));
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
    const { waits, blind, rests } = this.choices;
    Object.assign(this.choices, { blind: [], rests: {} });
    if (waits !== undefined) this.send({ type: "wait", waits });
    if (blind.length) this.send({ type: "blind", groups: blind });
    for (const [action, option] of Object.entries(rests)) this.send({ type: "rest", action: Number(action), option });
    this.watch();
  }

  /** What the server accepts is kept for a reload. */
  private async send(message: Outgoing): Promise<void> {
    if (!(await this.stream.request(message))) return;
    if (message.type === "seats") this.keep({ seats: message.seats });
    else if (message.type === "wait") this.keep({ waits: message.waits });
    else if (message.type === "blind") this.keep({ blind: message.groups });
    else if (message.type === "rest") this.keep({ rests: { ...this.choices.rests, [message.action]: message.option } });
  }

  private keep(change: Partial<Choices>): void {
    this.place.keep(Object.assign(this.choices, change), { run: this.run });
  }

  private seat(seat: number, player: string): void {
    if (!this.frame) return;
    this.send({ type: "seats", seats: seating(this.frame.seats, seat, player) });
    if (player === YOU) this.setPace({ paused: false, speed: 1 });
  }

  private toggleSeat(): void {
    const mine = this.frame?.seats.indexOf(YOU) ?? -1;
    if (this.frame) this.seat(Math.max(mine, 0), mine < 0 ? YOU : this.frame.players[0]);
  }

  private advise(): void {
    if (!this.frame?.you) this.shell.notify("You have no seat. Enter gives you one.", "news");
    else if (this.stream.pace.paused) this.shell.notify("The game is paused. P lets it go on.", "news");
  }

  private watch(): void {
    this.stream.send({ type: "watch", seat: this.watched, mind: this.choices.mind });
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
    [this.frame, this.isFresh] = [frame, true];
    setText(this.verdict, frame.failure ? "The game has failed." : verdict(frame, Boolean(this.game?.confirms)));
    this.verdict.classList.toggle("news", frame.isOver || Boolean(frame.you?.isAwaited));
    const failure = frame.failure && `${frame.failure}\nR starts another episode, and a reload reads the game again.`;
    const drawing = frame.drawingFailure && `The game cannot be drawn: ${frame.drawingFailure}`;
    this.report([drawing, failure].filter(Boolean).join("\n"));
    this.blindness.hidden = !frame.blind.length;
    setText(this.blindSenses, `The champion plays with these senses switched off: ${frame.blind.join(", ")}`);
    this.seats.show(frame);
    this.controls.show(frame.you);
    this.controls.element.classList.toggle("waits", frame.waits && !this.game?.confirms);
    setPressed(this.playButton, Boolean(frame.you));
    setPressed(this.waitButton, frame.waits);
    this.screen.element.hidden = !frame.picture;
    this.plots.element.hidden = !frame.plots;
    if (frame.picture) this.screen.show(frame.picture);
    this.pane?.ask();
  }

  private draw(): void {
    const { game, frame } = this;
    if (!game || !frame) return;
    this.screen.draw();
    if (this.choices.mind) this.pane?.draw(frame);
    else if (this.isFresh && frame.plots) this.plots.show(game, frame.plots);
    this.isFresh = false;
  }
}

function summarise({ latest }: Run): string {
  if (!latest.epoch) return "no epoch yet";
  const score = latest.champion_score ?? 0;
  const measure = "validation_wins_against_random" in latest ? `Elo ${score.toFixed(0)}` : `return ${figure(score)}`;
  return `epoch ${latest.epoch} · ${measure}`;
}

export const game: World = {
  name: "game",
  title: "Your game",
  about: "Any game that you bring, in Python, C or Gymnasium. Watch its champion, and play against it.",
  colour: "#5fd4c4",
  summarise,
  open(shell, opening: Opening) {
    new GameView(shell, opening.run);
  },
};
