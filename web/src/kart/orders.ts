/** Who races. */

import type { Opening } from "../shell/shell";
import { type Entry, isHuman, type Order, SEATS } from "./protocol";

const TEACHER: Entry = { agent: "teacher" };

/** The teacher starts in front, so that there is someone to pass. */
const againstTeacher = (entry: Entry): Entry[] => [TEACHER, TEACHER, ...Array(SEATS - 2).fill(entry)];

export function firstOrder({ run, agent = "champion", track }: Opening): Order {
  return run ? { track, entries: [], follow: run } : { track, entries: againstTeacher({ agent }) };
}

export const hasHuman = (order: Order) => Boolean(order.human) || order.entries.some(isHuman);

/** The grid as it races. It is empty where a population does. */
export function seated({ entries, human }: Order): Entry[] {
  return human && entries.length ? [...entries.slice(0, SEATS - 1), {}] : entries;
}

/** With the person at the back of the grid, or without them if they were in it. */
export function togglingHuman(order: Order): Order {
  const others = order.entries.filter((entry) => !isHuman(entry));
  return {
    ...order,
    entries: others.length || order.follow ? others : firstOrder({}).entries,
    human: !hasHuman(order),
  };
}
