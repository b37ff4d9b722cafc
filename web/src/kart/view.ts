import "./style.css";
import type { Mind } from "../mind/mind";
import { percent } from "../shell/chart";
import { Connection, type Pace } from "../shell/connection";
import { openDialog } from "../shell/dialog";
import { button, eachFrame, el, setPressed, setText } from "../shell/dom";
import { wrap } from "../shell/maths";
import { addPacing } from "../shell/pacing";
import { Playback } from "../shell/playback";
import { addRecording } from "../shell/recording";
import type { Opening, Shell, World } from "../shell/shell";
import { Garage } from "./garage";
import { Hologram } from "./hologram";
import { Minimap } from "./hud/minimap";
import { Quiz } from "./hud/quiz";
import { Results } from "./hud/results";
import { performers, Sequencer } from "./hud/sequencer";
import { Dashboard, Standings } from "./hud/standings";
import { togglingHuman } from "./orders";
import { Organiser, type Switches } from "./organiser";
import {
  type Entrant,
  type Frame,
  isRacing,
  type KartStream,
  type Order,
  type Race,
  TICKS_PER_SECOND,
} from "./protocol";
import { RaceMenu } from "./race-menu";
import { Redraws } from "./scene/redraws";
import { Stage } from "./scene/stage";
import { Sound } from "./sound";
import { TrainingPanel } from "./training";
import { addWheel } from "./wheel";

const FASTEST_AUDIBLE = 2;
const USUAL_PACE: Pace = { paused: false, speed: 1 };

const kinds = (entrants: Entrant[]) => entrants.map(({ kind }) => kind);

/** Joins the stream to the parts of the page. */
class KartView {
  readonly mind: Mind;
  private readonly hologram: Hologram;
  private readonly stream: KartStream;
  private readonly garage: Garage;
  private readonly menu: RaceMenu;
  private readonly results = new Results(
    button("Race again", () => this.shell.keys.act("r"), "primary"),
    button("Another race", () => this.shell.keys.act("n")),
  );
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
  private readonly organiser: Organiser;
  private readonly setPace: (change: Partial<Pace>) => void;
  private readonly trainButton: HTMLElement;
  private readonly redraws: Redraws;

  constructor(
    private readonly shell: Shell,
    private readonly stage: Stage,
    opening: Opening,
  ) {
    const stream: KartStream = new Connection(shell, "kart");
    const organiser = new Organiser(stream, opening);
    [this.stream, this.organiser] = [stream, organiser];
    this.redraws = new Redraws(stage);
    this.hologram = new Hologram(stage, (groups) => stream.send({ type: "blind", kart: this.watched, groups }));
    this.mind = this.hologram.mind;
    const current = () => ({ track: this.race?.track.name, ...organiser.order });
    const refresh = () => stream.send({ type: "catalogue" });
    this.garage = new Garage(shell, current, (order) => this.start(order), refresh);
    const startAtUsualPace = (order: Order) => {
      this.setPace(USUAL_PACE);
      return this.start(order);
    };
    this.menu = new RaceMenu(organiser.racer, current, startAtUsualPace, refresh);
    this.training = new TrainingPanel(stream, {
      follow: (run) => organiser.go({ track: organiser.order.track, entries: [], follow: run }),
      train: (training) => organiser.train(training),
      nextWave: () => {
        if (organiser.order.entries.length) organiser.go({ ...organiser.order, entries: [] });
        else organiser.change((order) => ({ ...order, wave: (order.wave ?? 0) + 1 }));
      },
    });
    const side = el("div", "side", this.minimap.element, this.mind.panel.element, this.training.element);
    const panels = [this.standings, this.quiz, this.dashboard, this.sequencer].map(({ element }) => element);
    shell.stage.append(
      this.mind.labels,
      el("div", "fill hud", ...panels, side),
      this.dashboard.countdown,
      this.dashboard.sign,
      this.results.element,
      this.mind.readout,
    );
    shell.tool("New race", "n", "Race seven racers", () => this.menu.dialog.toggle());
    shell.tool("Garage", "g", "Choose the track and who races", () => this.garage.dialog.toggle());
    this.trainButton = this.addSwitch("training", "Train", "t", "Show or hide training");
    this.addSwitch("mind", "Mind", "m", "Show or hide the mind");
    shell.tool("Drive", "enter", "Take the wheel, or leave it", () => organiser.change(togglingHuman));
    shell.tool("Restart", "r", "Restart the race", () => this.restart());
    addRecording(shell, stream, "race so far");
    this.setPace = addPacing(shell, stream);
    this.addControls();
    this.addResultsKeys();
    this.applySwitches();
    this.listen();
    this.mind.panel.threshold.addEventListener("input", () => this.redraws.ask());
    eachFrame((seconds) => this.draw(seconds));
    if (opening.world === "racer" && !opening.run && !organiser.isRestored) shell.keys.act("n");
  }

  /** Start a race. If it has chosen drivers, close the Train panel, which would cover it. */
  private async start(order: Order): Promise<boolean> {
    const isAccepted = await this.organiser.go(order);
    if (isAccepted && order.entries.length && this.organiser.switches.training) this.shell.keys.act("t");
    return isAccepted;
  }

  private restart(): void {
    if (this.results.isVisible) this.setPace(USUAL_PACE);
    this.organiser.change((order) => order);
  }

  /** Enter closes the results too, ahead of its usual job, which would start another race. */
  private addResultsKeys(): void {
    this.shell.keys.bind(["escape"], "Close the results, or show them again", () => this.results.toggle());
    const closeOnEnter = (event: KeyboardEvent) => {
      const isForControl = (event.target as Element).matches("button, input, select");
      if (event.key !== "Enter" || isForControl || openDialog() || !this.results.isVisible) return;
      event.stopPropagation();
      this.results.toggle();
    };
    addEventListener("keydown", closeOnEnter, { capture: true });
  }

  private addSwitch(name: keyof Switches, label: string, key: string, job: string): HTMLElement {
    return this.shell.toggle(label, key, job, this.organiser.switches[name], (isOn) => {
      this.organiser.flip(name, isOn);
      this.applySwitches();
    });
  }

  private applySwitches(): void {
    const { training, mind, rays, muted } = this.organiser.switches;
    this.training.element.hidden = !training;
    this.stage.cameras.looksUp = this.shell.stage.classList.toggle("minded", mind);
    [this.stage.showsRays, this.sound.muted] = [rays, muted];
    this.watch(this.watched);
    this.redraws.ask();
  }

  private addControls(): void {
    const { shell, stage, stream } = this;
    const camera = shell.tool("Chase", "c", "Camera: chase, overhead, free (drag and scroll)", () => {
      stage.cameras.next();
      setText(camera, stage.cameras.mode);
      this.redraws.ask();
    });
    this.addSwitch("rays", "Rays", "v", "Show or hide the rays");
    this.addSwitch("muted", "Mute", "u", "Mute or unmute");
    shell.keys.bind(["[", "]"], "Follow the previous or next kart", (key) =>
      this.watch(this.watched + (key === "]" ? 1 : -1)),
    );
    shell.keys.bind([..."12345"], "Answer the equation", (key) =>
      stream.send({ type: "answer", choice: Number(key) - 1 }),
    );
    addWheel(shell.keys, stream, () => this.playback.latest?.karts[kinds(this.entrants).indexOf("human")]);
  }

  private listen(): void {
    const { stream, organiser } = this;
    stream.describeReset = () => "The race has started again.";
    organiser.onTakingWheel = () => this.setPace(USUAL_PACE);
    stream.start({
      race: (race) => this.begin(race),
      frame: (frame) => this.receive(frame),
      entrants: ({ entrants }) => this.seat(entrants),
      network: (network) => {
        this.hologram.setNetwork(network);
        this.redraws.ask();
      },
      training: (news) => this.training.show(news),
      catalogue: (catalogue) => {
        this.garage.stock(catalogue);
        this.menu.stock(catalogue);
        this.training.stock(catalogue);
        if (organiser.joins(catalogue.training)) {
          setPressed(this.trainButton, true);
          this.applySwitches();
        }
      },
      order: ({ order }) => {
        organiser.confirm(order);
        this.training.follow(order.follow);
      },
      following: ({ run }) => this.training.follow(run),
      gone: ({ run }) => organiser.abandon(run),
    });
  }

  private begin(race: Race): void {
    [this.race, this.playback] = [race, new Playback(race.stepSeconds)];
    this.stage.begin(race);
    this.minimap.setTrack(race.track);
    this.sequencer.clear();
    this.results.clear();
  }

  /** Show new entrants. The camera stays on its kart if the kinds of driver are unchanged and no person drives. */
  private seat(entrants: Entrant[]): void {
    const [before, now] = [kinds(this.entrants), kinds(entrants)];
    this.entrants = entrants;
    this.standings.setEntrants(entrants);
    this.shell.stage.classList.toggle("racing", isRacing(entrants));
    const lastNetwork = Math.max(now.lastIndexOf("network"), now.lastIndexOf("racer"), 0);
    const favourite = now.includes("human") ? now.indexOf("human") : lastNetwork;
    if (!this.playback.latest)
      this.watch(String(before) === String(now) && !now.includes("human") ? this.watched : favourite);
  }

  private watch(kart: number): void {
    this.watched = wrap(kart, this.entrants.length || 1);
    this.stream.send({ type: "watch", kart: this.watched, mind: this.organiser.switches.mind });
  }

  private receive(frame: Frame): void {
    const [{ speed }, voices] = [this.stream.pace, this.race?.voices ?? []];
    this.playback.add(frame.tick / TICKS_PER_SECOND, frame);
    this.sequencer.add(frame.notes);
    this.redraws.ask();
    const heard = performers(voices.length, this.entrants, frame.watched);
    for (const [time, kart, pitch] of speed <= FASTEST_AUDIBLE ? frame.notes : []) {
      const voice = heard.indexOf(kart);
      if (voice < 0) continue;
      this.sound.play(voices[voice], pitch, Math.min((time - this.playback.time) / speed + 0.05, 0.3));
    }
  }

  private draw(passed: number): void {
    const { playback, race, stream } = this;
    const [moment, frame] = [playback.advance(passed, stream.pace), playback.latest];
    if (!moment || !frame || !race) return;
    const seconds = this.redraws.due(passed, stream.pace.paused);
    if (seconds === undefined) return;
    this.stage.draw(moment, playback.time, seconds, stream.pace.speed);
    for (const part of [this.standings, this.minimap, this.quiz]) part.show(frame);
    this.dashboard.show(frame, race);
    this.results.show(frame, this.entrants);
    this.sequencer.show(race, playback.time, performers(race.voices.length, this.entrants, frame.watched));
    if (this.organiser.switches.mind) this.hologram.draw(frame, this.entrants[frame.watched], playback.time, seconds);
  }
}

export const kart: World = {
  name: "kart",
  title: "Kart",
  about: "A kart drives, answers algebra and plays beats. Race it, train one, and look inside its mind.",
  colour: "#ffc93c",
  summarise: ({ latest }) =>
    latest.epoch
      ? `epoch ${latest.epoch} · ${latest.champion_speed?.toFixed(1)} m/s · algebra ${percent(latest.champion_algebra ?? 0)}`
      : "no epoch yet",
  open(shell, opening) {
    shell.stage.classList.add("kart");
    const canvas = shell.stage.appendChild(el("canvas", "fill scene"));
    let stage: Stage;
    try {
      stage = new Stage(canvas, opening.detail === "full");
    } catch {
      const advice = "Turn on hardware acceleration in the browser's settings, or try another browser.";
      shell.giveUp("The race needs WebGL 2", `${advice} Training and measuring still work from the command line.`);
      return;
    }
    const view = new KartView(shell, stage, { ...opening, world: this.name });
    // A canvas has no elements to find, so tests ask where to point.
    Object.assign(window, { neuronSpots: () => view.mind.spots() });
  },
};

export const racer: World = {
  ...kart,
  name: "racer",
  title: "Racers",
  about: "Choose a difficulty, and race seven rivals that overtake, leave room, and back out of barriers.",
  colour: "#ff6b5e",
  summarise: ({ latest }) =>
    latest.epoch
      ? `epoch ${latest.epoch} · ${latest.champion_speed?.toFixed(1)} m/s · passes ${latest.champion_passed?.toFixed(1)} of 7`
      : "no epoch yet",
};
