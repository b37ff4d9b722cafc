import "./style.css";
import { Connection } from "../shell/connection";
import { eachFrame, el, setText } from "../shell/dom";
import { wrap } from "../shell/maths";
import { addPacing } from "../shell/pacing";
import { Playback } from "../shell/playback";
import type { Opening, Shell, World } from "../shell/shell";
import { Garage } from "./garage";
import { Minimap } from "./hud/minimap";
import { Quiz } from "./hud/quiz";
import { performer, Sequencer } from "./hud/sequencer";
import { Dashboard, Standings } from "./hud/standings";
import { Mind } from "./mind/mind";
import { firstOrder, togglingHuman } from "./orders";
import {
  type Entrant,
  type Frame,
  isHuman,
  type KartStream,
  type Order,
  type Race,
  TICKS_PER_SECOND,
} from "./protocol";
import { Stage } from "./scene/stage";
import { Sound } from "./sound";
import { percent, TrainingPanel } from "./training";
import { addWheel } from "./wheel";

const FASTEST_AUDIBLE = 2;

/** Joins the stream to the parts of the page. */
class KartView {
  readonly mind: Mind;
  private readonly stream: KartStream;
  private readonly garage: Garage;
  private readonly training: TrainingPanel;
  private readonly standings = new Standings((kart) => this.watch(kart));
  private readonly dashboard = new Dashboard();
  private readonly minimap = new Minimap();
  private readonly quiz = new Quiz((choice) => this.stream.send({ type: "answer", choice }));
  private readonly sequencer = new Sequencer();
  private readonly sound = new Sound();
  private playback = new Playback<Frame>(0);
  private race?: Race;
  private entrants: Entrant[] = [];
  private watched = 0;
  private mindIsOpen = false;
  /** The server may refuse an order, and then the last accepted one stands. */
  private asked: Order;
  private order: Order;

  constructor(
    private readonly shell: Shell,
    private readonly stage: Stage,
    opening: Opening,
  ) {
    this.asked = firstOrder(opening);
    this.order = firstOrder({});
    const stream: KartStream = new Connection(shell, "kart");
    this.stream = stream;
    this.mind = new Mind(stage, (groups) => stream.send({ type: "blind", kart: this.watched, groups }));
    this.garage = new Garage(
      () => this.order,
      (order) => this.start(order),
      (text) => shell.notify(text),
      () => stream.send({ type: "catalogue" }),
    );
    this.training = new TrainingPanel(
      stream,
      (run) => this.start({ track: this.order.track, entries: [], follow: run }),
      () => this.start({ ...this.order, entries: [], wave: (this.order.wave ?? 0) + 1 }),
    );
    this.training.element.hidden = !opening.run;
    const side = el("div", "side", this.minimap.element, this.mind.panel.element, this.training.element);
    const panels = [this.standings, this.quiz, this.dashboard, this.sequencer].map(({ element }) => element);
    shell.stage.append(
      this.mind.labels,
      el("div", "fill hud", ...panels, side),
      this.dashboard.countdown,
      this.mind.readout,
    );
    this.addControls();
    this.listen();
    eachFrame((seconds) => this.draw(seconds));
  }

  private addControls(): void {
    const { shell, stage, stream } = this;
    shell.tool("Garage", "g", "Choose the track and who races", () => this.garage.dialog.toggle());
    shell.toggle("Train", "t", "Show or hide training", !this.training.element.hidden, (isOn) => {
      this.training.element.hidden = !isOn;
      stream.send({ type: "catalogue" });
    });
    shell.toggle("Mind", "m", "Show or hide the mind", false, (isOn) => {
      this.mindIsOpen = stage.cameras.looksUp = shell.stage.classList.toggle("minded", isOn);
      this.watch(this.watched);
    });
    shell.tool("Drive", "enter", "Take the wheel, or leave it", () => {
      setPace({ paused: false, speed: 1 });
      this.start(togglingHuman(this.order));
    });
    shell.tool("Restart", "r", "Restart the race", () => this.start(this.order));
    const setPace = addPacing(shell, stream);
    const camera = shell.tool("Chase", "c", "Camera: chase, overhead, free (drag and scroll)", () => {
      stage.cameras.next();
      setText(camera, stage.cameras.mode);
    });
    shell.toggle("Rays", "v", "Show or hide the rays", true, (isOn) => Object.assign(stage, { showsRays: isOn }));
    shell.toggle("Mute", "u", "Mute or unmute", false, (isOn) => Object.assign(this.sound, { muted: isOn }));
    shell.keys.bind(["[", "]"], "Follow the previous or next kart", (key) =>
      this.watch(this.watched + (key === "]" ? 1 : -1)),
    );
    shell.keys.bind([..."12345"], "Answer the equation", (key) =>
      stream.send({ type: "answer", choice: Number(key) - 1 }),
    );
    addWheel(shell.keys, stream, () => this.playback.latest?.karts[this.order.entries.findIndex(isHuman)]);
  }

  private listen(): void {
    const { stream } = this;
    stream.onOpen = () => this.start(this.asked);
    stream.onError = () => {
      const wasRefused = this.asked !== this.order;
      this.asked = this.order;
      if (wasRefused && !this.race) this.start(this.order);
    };
    stream.start({
      race: (race) => this.begin(race),
      frame: (frame) => this.receive(frame),
      entrants: ({ entrants }) => this.seat(entrants),
      network: (network) => this.mind.setNetwork(network),
      training: (news) => this.training.show(news),
      catalogue: (catalogue) => {
        this.garage.stock(catalogue);
        this.training.stock(catalogue, this.asked.follow);
      },
      following: ({ run }) => {
        this.asked = this.order = { track: this.order.track, entries: [], follow: run };
        stream.send({ type: "catalogue" });
      },
    });
  }

  private start(order: Order): void {
    this.asked = order;
    this.stream.send({ type: "race", ...order });
  }

  private begin(race: Race): void {
    [this.race, this.order, this.playback] = [race, this.asked, new Playback(race.stepSeconds)];
    this.stage.begin(race);
    this.minimap.setTrack(race.track);
    this.sequencer.clear();
  }

  private seat(entrants: Entrant[]): void {
    this.entrants = entrants;
    this.standings.setEntrants(entrants);
    if (this.playback.latest) return;
    const kinds = entrants.map(({ kind }) => kind);
    this.watch(kinds.includes("human") ? kinds.indexOf("human") : Math.max(kinds.lastIndexOf("network"), 0));
  }

  private watch(kart: number): void {
    this.watched = wrap(kart, this.entrants.length || 1);
    this.stream.send({ type: "watch", kart: this.watched, mind: this.mindIsOpen });
  }

  private receive(frame: Frame): void {
    const [{ speed }, voices] = [this.stream.pace, this.race?.voices ?? []];
    this.playback.add(frame.tick / TICKS_PER_SECOND, frame);
    this.sequencer.add(frame.notes);
    for (const [time, kart, pitch] of speed <= FASTEST_AUDIBLE ? frame.notes : []) {
      const voice = kart % voices.length;
      if (kart !== performer(voice, voices.length, frame.watched)) continue;
      this.sound.play(voices[voice], pitch, Math.min((time - this.playback.time) / speed + 0.05, 0.3));
    }
  }

  private draw(seconds: number): void {
    const { playback, race, stream } = this;
    const [moment, frame] = [playback.advance(seconds, stream.pace), playback.latest];
    if (!moment || !frame || !race) return;
    this.stage.draw(moment, playback.time, seconds, stream.pace.speed);
    for (const part of [this.standings, this.dashboard, this.minimap, this.quiz]) part.show(frame);
    this.sequencer.show(race, playback.time, frame.watched);
    if (this.mindIsOpen) this.mind.draw(frame, this.entrants[frame.watched], playback.time, seconds);
  }
}

export const kart: World = {
  name: "kart",
  title: "Kart",
  about: "One LSTM drives, answers algebra and plays beats. Race it, train one, and look inside its mind.",
  colour: "#ffc93c",
  summarise: ({ latest }) =>
    latest.epoch
      ? `epoch ${latest.epoch} · ${latest.champion_speed?.toFixed(1)} m/s · algebra ${percent(latest.champion_algebra ?? 0)}`
      : "no epoch yet",
  open(shell, opening) {
    const canvas = shell.stage.appendChild(el("canvas", "fill scene"));
    let stage: Stage;
    try {
      stage = new Stage(canvas, opening.detail === "full");
    } catch {
      const advice = "Turn on hardware acceleration in the browser's settings, or try another browser.";
      shell.giveUp("The race needs WebGL 2", `${advice} Training and measuring still work from the command line.`);
      return;
    }
    const view = new KartView(shell, stage, opening);
    // A canvas has no elements to find, so tests ask where to point.
    Object.assign(window, { neuronSpots: () => view.mind.spots() });
  },
};
