import type { Pace } from "../shell/connection";
import { button, eachFrame, el, input, setPressed, setText } from "../shell/dom";
import { Keys, keyName } from "../shell/keys";
import { clamp } from "../shell/maths";

export interface Recording<Frame> {
  view: string;
  title: string;
  frames: (Frame & { time: number })[];
}

const clock = (seconds: number) => `${Math.floor(seconds / 60)}:${(seconds % 60).toFixed(1).padStart(4, "0")}`;

/** What every recording has: a title, tools with keys, a stage, and a scrubber under it. */
export class Theatre {
  readonly stage = el("main");
  readonly pace: Pace = { paused: false, speed: 1 };
  time: number;
  onSeek = () => {};
  private readonly keys = new Keys();
  private readonly tools = el("div", "tools");
  private readonly times: number[];
  private readonly reading = el("output");
  private readonly scrubber: HTMLInputElement;
  private readonly pause: HTMLElement;

  constructor({ view, title, frames }: Recording<unknown>) {
    this.times = frames.map(({ time }) => time);
    this.time = this.times[0];
    this.stage.className = view;
    document.body.style.setProperty("--accent", "#ffc93c");
    this.scrubber = input({ type: "range", min: `${this.time}`, max: `${this.end}`, step: "any", ariaLabel: "Time" });
    this.scrubber.oninput = () => this.seek(this.scrubber.valueAsNumber);
    this.scrubber.onpointerup = () => this.scrubber.blur();
    this.pause = this.command("Pause", " ", "Pause or play", () => {
      if (this.time === this.end) this.seek(0);
      this.pace.paused = !this.pace.paused;
    });
    const speed = el("output", "speed", "1×");
    const scale = (factor: number) => () => {
      this.pace.speed = clamp(this.pace.speed * factor, 0.25, 16);
      setText(speed, `${this.pace.speed}×`);
    };
    const step = (by: number) => () => {
      const from = by > 0 ? this.index : Math.ceil(this.position);
      this.pace.paused = true;
      this.seek(this.times[clamp(from + by, 0, this.times.length - 1)]);
    };
    const steps = [
      this.command("‹", "arrowleft", "Back a frame", step(-1)),
      this.command("›", "arrowright", "On a frame", step(1)),
    ];
    const speeds = [this.command("−", "-", "Slower", scale(0.5)), speed, this.command("+", "+", "Faster", scale(2))];
    document.body.append(
      el("nav", "", el("h1", "clipped", title), this.tools),
      this.stage,
      el("footer", "transport", this.pause, ...steps, this.reading, this.scrubber, ...speeds),
    );
    // The first frame may be slow to come, and a reading that appeared with it would shift the scrubber.
    this.showTransport();
  }

  private get end(): number {
    return this.times[this.times.length - 1];
  }

  /** The index of the last frame that is not in the future. */
  get index(): number {
    const next = this.times.findIndex((time) => time > this.time);
    return (next < 0 ? this.times.length : next) - 1;
  }

  /** `index`, plus the share of the way to the next frame. */
  get position(): number {
    const [before, after] = this.times.slice(this.index);
    return this.index + (after === undefined ? 0 : (this.time - before) / (after - before));
  }

  tool(label: string, key: string, job: string, action: (tool: HTMLElement) => void): void {
    const tool: HTMLElement = this.tools.appendChild(this.command(label, key, job, () => action(tool)));
  }

  /** `draw` is called on each frame of the screen, with the seconds since the last. */
  play(draw: (seconds: number) => void): void {
    eachFrame((seconds) => {
      if (!this.pace.paused) this.time = Math.min(this.time + seconds * this.pace.speed, this.end);
      this.pace.paused ||= this.time === this.end;
      this.showTransport();
      draw(seconds);
    });
  }

  private showTransport(): void {
    setPressed(this.pause, this.pace.paused);
    this.scrubber.valueAsNumber = this.time;
    setText(this.reading, `${clock(this.time)} of ${clock(this.end)}`);
  }

  private seek(time: number): void {
    this.time = clamp(time, this.times[0], this.end);
    this.onSeek();
  }

  private command(label: string, key: string, job: string, action: () => void): HTMLElement {
    this.keys.bind([key], job, action);
    return Object.assign(button(label, action), { title: `${job} (${keyName(key)})` });
  }
}
