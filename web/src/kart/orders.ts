/** Who races. */

import type { Opening } from "../shell/shell";
import { type Entry, isHuman, type Order, SEATS } from "./protocol";

const TEACHER: Entry = { agent: "teacher" };

/** The teacher starts in front, so that there is someone to pass. */
const againstTeacher = (entry: Entry): Entry[] => [TEACHER, TEACHER, ...Array(SEATS - 2).fill(entry)];

export function firstOrder({ run, agent = "champion", track }: Opening): Order {
  return run ? { track, entries: [], follow: run } : { track, entries: againstTeacher({ agent }) };
}

/** With the person at the back of the grid, or without them if they were in it. */
export function togglingHuman(order: Order): Order {
  const others = order.entries.filter((entry) => !isHuman(entry));
  const field = others.length ? others : againstTeacher(order.follow ? { run: order.follow } : { agent: "champion" });
  return { ...order, entries: order.entries.some(isHuman) ? field : [...field.slice(0, SEATS - 1), {}] };
}
