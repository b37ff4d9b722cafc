/** The messages of viewer/life. Long lists of numbers come as base64. */

import type { Curves } from "../shell/chart";
import type { Connection } from "../shell/connection";

export const LAYERS = ["species", "energy", "food", "signals", "actions"] as const;
export type Layer = (typeof LAYERS)[number];

type Marks = "intact" | "own" | "swapped" | "blank";

export interface WorldScene {
  type: "world";
  width: number;
  height: number;
  preset: string;
  seed: number;
  marks: Marks;
  hidesFood: boolean;
  /** Whether signals reach the cells around, and are never negative. */
  hasCalls: boolean;
  ground: string;
  senses: string[];
  outputs: string[];
}

type Link = [from: number, to: number, weight: number];

export interface Creature
  extends Record<"id" | "cell" | "facing" | "energy" | "generation" | "species" | "links" | "age" | "choice", number> {
  view: Record<"food" | "cost" | "energy" | "signal_a" | "signal_b", number[]>;
  inputs: number[];
  middles: number[];
  outputs: number[];
  sensing: Link[];
  driving: Link[];
  ancestors: Record<"id" | "generation" | "born" | "died" | "species" | "mate" | "shade", number>[];
}

/** The mean energy gathered a tick, from `since` to `tick`, by the scrambled world and by an intact copy. */
export type Scrambling = Record<"since" | "tick" | "intact" | "scrambled", number>;

export interface Frame {
  type: "frame";
  tick: number;
  status: string;
  population: number;
  followed: Creature | "died" | null;
  followedId: number | null;
  layer: Layer;
  cells: string;
  facings: string;
  shades: string;
  marks: string | null;
  marksRead: Marks;
  reseedings: number;
  gathering: Curves;
  scrambling: Scrambling | null;
  /** The ground, in a world where it changes. */
  ground: string | null;
}

export interface Census {
  type: "census";
  curves: Curves;
  species: { id: number; members: number; diet: string; shade: number }[];
}

export interface Create {
  type: "create";
  preset: string;
  terrain: string | null;
  seed: number | string | null;
}

export type Order = Create | { type: "open"; run: string };

export type LifeStream = Connection<
  WorldScene | Frame | Census | { type: "file"; name: string; text: string; count: number },
  | Order
  | { type: "look"; layer: Layer; hurries: boolean }
  | { type: "pick"; at: number[] | null }
  | { type: "scramble"; is_on: boolean }
  | { type: "keep"; whole_species: boolean }
>;

export function unpack(base64: string): Uint8Array<ArrayBuffer> {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes;
}
