import "./style.css";
import { Connection, type Pace } from "../shell/connection";
import { button, eachFrame, el, input, setText } from "../shell/dom";
import { clamp } from "../shell/maths";
import { addPacing } from "../shell/pacing";
import { Place } from "../shell/place";
import { addRecording } from "../shell/recording";
import type { Opening, Shell, World } from "../shell/shell";
import { Field } from "./field";
import { Hangar } from "./hangar";
import { Logs } from "./logs";
import type { Ending, Game, Order, Play, PodsStream, Turn } from "./protocol";
import { Scoreboard } from "./scoreboard";
import { addStick } from "./stick";

const FIRST_GAME: Play = {
  type: "play",
  bots: ["champion", "genetic"],
  human: false,
  map: null,
  think_ms: 20,
  collisions: true,
};
const KEEP_TURN_MS = 1000;

/** What the server has accepted: the game that is on, the last live one, and where in a replay the person is. */
interface Spot {
  order: Order;
  play: Play;
  turn: number;
  paused: boolean;
}

function describe(order: Order, { races }: Game): string {
  if (order.type === "watch") {
    const name = typeof order.replay === "string" ? order.replay : order.replay.name;
    return races > 1 ? `${name} · race ${(order.race % races) + 1} of ${races}` : name;
  }
  const map = typeof order.map === "number" ? `Map ${order.map}` : (order.map?.name ?? "A random map");
  return [map, order.league !== "legend" && order.league, !order.collisions && "time attack"]
    .filter(Boolean)
    .join(" · ");
}

class PodsView {
  private readonly stream: PodsStream;
  private readonly place = new Place<Spot>("pods", (spot) => this.resume(spot));
  private readonly hangar: Hangar;
  private readonly field = new Field();
  private readonly scoreboard = new Scoreboard();
  private readonly logs = new Logs();
  private readonly clock = el("output");
  private readonly caption = el("span", "faint caption");
  private readonly scrubber = input({ type: "range", min: "0", max: "0", step: "1", ariaLabel: "Turn" });
  private readonly nextRace = button("Next race in the file", () => {
    const { order } = this.spot;
    if (order.type === "watch") this.start({ ...order, race: order.race + 1 });
  });
  private readonly setPace: (change: Partial<Pace>) => void;
  private spot: Spot = { order: FIRST_GAME, play: FIRST_GAME, turn: 0, paused: false };
  private isNewPlace = false;
  private keptAt = 0;
  private game?: Game;
  private turns: Turn[] = [];
  private ending: Ending | null = null;
  private time = 0;
  private goal = 0;
  private countdown = 0;

  constructor(shell: Shell, opening: Opening) {
    const stream: PodsStream = new Connection(shell, "pods");
    const { field, scoreboard, scrubber } = this;
    this.stream = stream;
    this.hangar = new Hangar(shell, {
      current: () => this.spot,
      start: (order) => this.start(order),
      listReplays: () => stream.send({ type: "replays" }),
    });
    shell.tool("Hangar", "g", "Choose bots, a map or a replay", () => this.hangar.dialog.toggle());
    shell.tool("Fly", "enter", "Fly a pod yourself, or stop", () =>
      this.start({ ...this.spot.play, human: !this.game?.human }),
    );
    shell.tool("Restart", "r", "Start again", () => this.start(this.spot.order, false));
    addRecording(shell, stream, "game so far");
    this.setPace = addPacing(shell, stream, () => this.step());
    shell.keys.bind([","], "Go back one turn", () => this.seek(Math.ceil(this.time) - 1));
    shell.toggle("Plans", "v", "Show or hide the planners' plans", true, (isOn) =>
      Object.assign(field, { showsPlans: isOn }),
    );
    addStick(shell.keys, field, stream, () => Boolean(this.game?.human && !this.ending));
    scrubber.oninput = () => this.seek(scrubber.valueAsNumber);
    scrubber.onpointerup = () => scrubber.blur();
    const bar = el("div", "panel scrubber", this.clock, scrubber, this.caption, this.nextRace, this.logs.element);
    shell.stage.append(field.canvas, el("div", "scores", scoreboard.element, scoreboard.banner), bar);
    scoreboard.banner.hidden = this.nextRace.hidden = true;
    this.listen(opening);
    eachFrame((seconds) => this.draw(seconds));
  }

  private listen({ replay }: Opening): void {
    const { stream } = this;
    const first: Spot = replay ? { ...this.spot, order: { type: "watch", replay, race: 0 } } : this.spot;
    stream.onOpen = () =>
      this.resume({ ...(this.game ? this.spot : (this.place.state ?? first)), paused: stream.pace.paused });
    stream.describeReset = () =>
      this.spot.order.type === "watch" ? "The replay is where it was." : "The game has started again.";
    stream.start({
      game: (game) => this.begin(game),
      replays: ({ replays, teams, summaries }) => this.hangar.stock(replays, teams, summaries),
      frame: ({ turns, ending, countdown }) => {
        this.turns.push(...turns);
        [this.ending, this.countdown] = [ending, countdown];
      },
    });
  }

  private start(order: Order, isNewPlace = true): Promise<boolean> {
    return this.request({ order, play: this.spot.play, turn: 0, paused: false }, isNewPlace);
  }

  /** Return to a saved game. If the server refuses it, keep the current game, or else start the default one. */
  private async resume(spot: Spot): Promise<void> {
    if (await this.request(spot, false)) return;
    if (this.game) this.save("keep");
    else if (this.stream.isOpen) this.start(FIRST_GAME, false);
  }

  private async request(spot: Spot, isNewPlace: boolean): Promise<boolean> {
    const isAccepted = await this.stream.request(spot.order);
    if (isAccepted) [this.spot, this.isNewPlace, this.turns] = [spot, isNewPlace, []];
    return isAccepted;
  }

  private begin(game: Game): void {
    const { order, turn, paused } = this.spot;
    if (order.type === "play") {
      const play = { ...order, seed: game.seed };
      this.spot = { ...this.spot, order: play, play };
    }
    [this.game, this.turns, this.ending, this.time, this.goal] = [game, [], null, turn, turn];
    this.save(this.isNewPlace ? "go" : "keep");
    this.hangar.stock(game.replays, game.teams);
    this.nextRace.hidden = game.races < 2;
    setText(this.caption, describe(order, game));
    this.setPace(game.human ? { paused, speed: 1 } : { paused });
  }

  private save(how: "go" | "keep"): void {
    const { order } = this.spot;
    const replay = order.type === "watch" && typeof order.replay === "string" ? order.replay : undefined;
    this.place[how](this.spot, { replay });
    this.keptAt = performance.now();
  }

  private seek(turn: number): void {
    this.setPace({ paused: true });
    this.time = this.goal = clamp(turn, 0, Math.max(this.turns.length - 1, 0));
  }

  private step(): void {
    // A live game's next turn may not be here yet, so the goal can lie beyond the last.
    this.goal = Math.ceil(Math.max(this.time, Math.min(this.goal, this.turns.length))) + 1;
    if (this.goal >= this.turns.length) this.stream.send({ type: "step" });
  }

  private draw(seconds: number): void {
    const { game, turns, ending, spot } = this;
    if (!game || !turns.length) return;
    const [last, { paused, speed }] = [turns.length - 1, this.stream.pace];
    // Someone who is flying must not fall behind the game.
    const behind = game.human && !ending ? last - 1.2 : 0;
    const ahead = this.time + (seconds * speed) / game.turnSeconds;
    this.time = Math.min(paused ? Math.max(this.time, this.goal) : Math.max(ahead, behind), last);
    const turn = Math.ceil(this.time);
    this.logs.show(game, turn, turns[turn].logs ?? [], (this.time === last && ending?.logs) || []);
    this.field.covered = this.logs.element.offsetHeight;
    this.field.draw(game, turns, this.time, seconds);
    this.scoreboard.show(game, turns[turn], this.time === last ? ending : null, this.countdown);
    Object.assign(this.scrubber, { max: last, value: turn });
    setText(this.clock, `Turn ${turn} of ${last}`);
    if (spot.order.type !== "watch" || (turn === spot.turn && paused === spot.paused)) return;
    if (!paused && performance.now() - this.keptAt < KEEP_TURN_MS) return;
    this.spot = { ...spot, turn, paused };
    this.save("keep");
  }
}

export const pods: World = {
  name: "pods",
  title: "Pods",
  about: "Two teams race and ram, planning anew each turn. Watch their plans, scrub a replay, or fly one yourself.",
  colour: "#6cc4ff",
  open: (shell, opening) => new PodsView(shell, opening),
};
