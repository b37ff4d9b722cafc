import type { Pace } from "./connection";
import { el, setPressed } from "./dom";
import { clamp } from "./maths";
import { note, noted } from "./place";
import type { Shell } from "./shell";

interface Paced {
  pace: Pace;
  setPace(change: Partial<Pace>): void;
  send(message: { type: "step" }): void;
}

/**
 * Pause, step and speed, in the top bar. They outlast a reload. Gives a function that changes the pace and the buttons
 * together.
 */
export function addPacing(
  shell: Shell,
  stream: Paced,
  takeStep = () => stream.send({ type: "step" }),
): (change: Partial<Pace>) => void {
  const speed = el("output", "speed");
  const set = (change: Partial<Pace>) => {
    stream.setPace(change);
    setPressed(pause, stream.pace.paused);
    speed.value = `${stream.pace.speed}×`;
    note({ pace: stream.pace });
  };
  const scale = (factor: number) => () => set({ speed: clamp(stream.pace.speed * factor, 0.25, 16) });
  const pause = shell.command("Pause", "p", "Pause or go on", () => set({ paused: !stream.pace.paused }));
  const step = shell.command("Step", ".", "Take one step", () => {
    set({ paused: true });
    takeStep();
  });
  const slower = shell.command("−", "-", "Slower", scale(0.5));
  const faster = shell.command("+", "+", "Faster, up to 16×", scale(2), "=");
  shell.tools.append(el("div", "group", pause, step, slower, speed, faster));
  set(noted().pace ?? {});
  return set;
}
