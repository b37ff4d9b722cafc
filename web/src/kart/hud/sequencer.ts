import { el, freshContext } from "../../shell/dom";
import { range } from "../../shell/maths";
import { type Entrant, LIVERIES, type Note, type Race } from "../protocol";

const STEPS = 16;
const LABEL_WIDTH = 74;

/**
 * The kart that is heard for each voice, or −1. Karts take the voices in turn, and only networks play. The followed
 * kart comes first.
 */
export function performers(voices: number, entrants: Entrant[], watched: number): number[] {
  const players = [watched, ...entrants.keys()].filter((kart) => entrants[kart]?.kind === "network");
  return range(voices).map((voice) => players.find((kart) => kart % voices === voice) ?? -1);
}

/** A piano roll of the last bar of each voice. */
export class Sequencer {
  private readonly canvas = el("canvas");
  readonly element = el("section", "panel sequencer", this.canvas);
  private notes: Note[] = [];

  clear(): void {
    this.notes = [];
  }

  add(notes: Note[]): void {
    this.notes = [...this.notes, ...notes].slice(-300);
  }

  show({ bpm, voices }: Race, time: number, heard: number[]): void {
    const [pen, stepsPerSecond] = [freshContext(this.canvas), (bpm * 4) / 60];
    const [width, height] = [(this.canvas.clientWidth - LABEL_WIDTH) / STEPS, this.canvas.clientHeight / voices.length];
    const now = time * stepsPerSecond;
    Object.assign(pen, { font: "600 11px system-ui, sans-serif", textBaseline: "middle" });
    for (const [row, { name }] of voices.entries()) {
      const [kart, top] = [heard[row], row * height];
      for (const step of range(STEPS)) {
        pen.fillStyle = step === Math.floor(now) % STEPS ? "#ffffff4d" : step % 4 ? "#ffffff0f" : "#ffffff1f";
        pen.fillRect(LABEL_WIDTH + step * width, top + 1, width - 1, height - 3);
      }
      pen.fillStyle = LIVERIES[kart] ?? "#77839e";
      pen.fillText(name, 0, top + height / 2, LABEL_WIDTH - 5);
      for (const [at, player, pitch] of this.notes) {
        const age = now - at * stepsPerSecond;
        if (player !== kart || age < 0 || age > STEPS - 1) continue;
        pen.globalAlpha = 1 - (0.7 * age) / STEPS;
        const step = Math.round(at * stepsPerSecond) % STEPS;
        pen.fillRect(LABEL_WIDTH + step * width, top + 1 + (height - 9) * (1 - pitch / 12), width - 1, 6);
      }
      pen.globalAlpha = 1;
    }
  }
}
