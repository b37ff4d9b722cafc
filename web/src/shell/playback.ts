import type { Pace } from "./connection";
import { clamp, ease } from "./maths";

const KEPT = 64;
const JITTER_SECONDS = 0.035;

/** A jitter buffer. Frames arrive unevenly, so it plays them a little late to keep motion smooth. */
export class Playback<Frame> {
  time = 0;
  private frames: { time: number; frame: Frame }[] = [];

  /** `stepSeconds` is the simulated time between frames at 1×. */
  constructor(private readonly stepSeconds: number) {}

  get latest(): Frame | undefined {
    return this.frames.at(-1)?.frame;
  }

  add(time: number, frame: Frame): void {
    this.frames = [...this.frames.filter((older) => older.time < time).slice(-KEPT), { time, frame }];
  }

  /** Move on by a frame of the screen. Gives the frames on either side of now, and how far it is between them. */
  advance(seconds: number, pace: Pace): [Frame, Frame, number] | undefined {
    const [first, last] = [this.frames[0], this.frames.at(-1)];
    if (!last) return undefined;
    const due = last.time - this.stepSeconds / 2 - JITTER_SECONDS * pace.speed;
    const ahead = this.time + seconds * pace.speed;
    this.time = pace.paused ? last.time : clamp(ahead + (due - ahead) * ease(3, seconds), first.time, last.time);
    const next = this.frames.findIndex(({ time }) => time >= this.time);
    const [before, after] = [this.frames[Math.max(next - 1, 0)], this.frames[next]];
    return [before.frame, after.frame, next ? (this.time - before.time) / (after.time - before.time) : 1];
  }
}
