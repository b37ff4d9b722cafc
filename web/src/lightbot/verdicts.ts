import type { News, Trace } from "./protocol";

const count = (number: number, thing: string) => `${number} ${thing}${number === 1 ? "" : "s"}`;

export function describeRun({ solved, length, dark, loops }: Trace): string {
  if (!length) return "Build a program that lights every blue tile, or press Evolve.";
  const end = solved ? `Solved, with ${count(length, "command")}.` : `Lamps left dark: ${dark}.`;
  return loops ? `${end} It loops for ever.` : end;
}

/** How far the robot has got in showing a run. `time` is in steps. */
export function describePlayback({ steps, cut }: Trace, time: number, paused: boolean): string {
  if (time < steps.length) return `${paused ? "Paused at step" : "Step"} ${Math.ceil(time)} of ${steps.length}`;
  return cut ? `Only its first ${steps.length} steps were shown.` : "";
}

export function describeSearch(news: News, own: Trace | undefined): string {
  const best = news.solved ? count(news.length, "command") : `none wins yet, and the best leaves ${news.dark} dark`;
  if (news.search === "evolve") return `${news.done ? "Evolved" : "Evolving"}: ${best}. Undo brings yours back.`;
  if (!news.proven) {
    const state = !news.done ? "Proving" : news.interrupted ? "Stopped before a proof" : "Not proven in time";
    return `${state}: none is shorter than ${news.lower_bound}. Best known: ${best}.`;
  }
  if (!news.solved) return "Proven: no program that fits the slots wins.";
  if (!own?.solved) return `Yours does not win yet. The shortest has ${best}, and that is proven.`;
  return own.length === news.length
    ? `Yes: proven, none is shorter than your ${best}.`
    : `No: ${best} ${news.length === 1 ? "is" : "are"} enough, and that is proven.`;
}
