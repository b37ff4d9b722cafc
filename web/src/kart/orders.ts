/** Orders: the page's requests for a race, which say who drives. */

import type { Opening } from "../shell/shell";
import { type Entry, isHuman, type Order, SEATS } from "./protocol";

const TEACHER: Entry = { agent: "teacher" };

/** The teacher starts in front, so that there is someone to pass. */
const againstTeacher = (entry: Entry): Entry[] => [TEACHER, TEACHER, ...Array(SEATS - 2).fill(entry)];

export const USUAL_FORMAT = { laps: 2, difficulty: "medium" };

export const againstRacers = (racer: Entry): Order => ({ entries: Array(SEATS).fill(racer), ...USUAL_FORMAT });

/** The racer that the page was opened on, or else the one that ships. */
export function racerOf({ world, run, agent = "racer" }: Opening): Entry {
  return world !== "racer" ? { agent: "racer" } : run ? { run } : { agent };
}

export function firstOrder(opening: Opening): Order {
  const { world, run, agent = "champion", track } = opening;
  if (run) return { track, entries: [], follow: run };
  return world === "racer"
    ? { track, ...againstRacers(racerOf(opening)) }
    : { track, entries: againstTeacher({ agent }) };
}

export function optionOf(entry: Entry): HTMLOptionElement {
  const { agent, run, epoch } = entry;
  const label = run ? `${epoch === undefined ? "Best" : `Epoch ${epoch}`} of ${run}` : (agent ?? "you");
  return new Option(label, JSON.stringify(entry));
}

export const hasHuman = (order: Order) => Boolean(order.human) || order.entries.some(isHuman);

/** The entries as they race, with the person among them. The list is empty when a population races. */
export function seated({ entries, human }: Order): Entry[] {
  return human && entries.length ? [...entries.slice(0, SEATS - 1), {}] : entries;
}

/** The order with the person added at the back of the grid, or removed if they were in it. */
export function togglingHuman(order: Order): Order {
  const others = order.entries.filter((entry) => !isHuman(entry));
  return {
    ...order,
    entries: others.length || order.follow ? others : firstOrder({}).entries,
    human: !hasHuman(order),
  };
}
