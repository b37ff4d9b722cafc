import { type Curves, short } from "./chart";

/** How a followed run is doing: the message of viewer/following.py. */
export interface Training {
  type: "training";
  run: string;
  state: "training" | "elsewhere" | "stopped";
  stopping: boolean;
  failure: string | null;
  curves: Curves;
}

const STATES = { training: "Training", elsewhere: "Training in a terminal", stopped: "Stopped" };

export function describe({ state, stopping, failure, curves }: Training): string {
  const [epoch, steps] = [curves.epoch.at(-1), curves.agent_steps.at(-1) ?? 0];
  const reached = epoch ? `epoch ${epoch} · ${short(steps)} steps` : "no epoch yet";
  return failure ?? `${stopping ? "Saving and stopping" : STATES[state]} · ${reached}`;
}
