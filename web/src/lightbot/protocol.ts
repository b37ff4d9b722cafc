/** The messages of viewer/lightbot/session.py. */

import type { Connection } from "../shell/connection";
import type { Upload } from "../shell/upload";

export type Tile = [row: number, column: number];

export interface Board {
  name: string;
  heights: (number | null)[][];
  lamps: Tile[];
  start: Tile;
  /** Quarter turns clockwise from north. */
  facing: number;
}

export interface Step {
  slots: [routine: number, slot: number][];
  pose: [row: number, column: number, facing: number];
  lit: Tile[];
}

/** What a program does. */
export interface Trace {
  solved: boolean;
  length: number;
  program: string;
  dark: number;
  loops: boolean;
  steps: Step[];
  /** Whether the program goes on beyond `steps`. */
  cut: boolean;
}

export interface Unfit {
  type: "unfit";
  about: "board" | "program";
  text: string;
  /** The board and the program as parsed, or null for a text that cannot be read. */
  board: Board | null;
  program: string | null;
}

export type Search = "evolve" | "solve";

export interface News extends Trace {
  type: "frame";
  search: Search;
  done: boolean;
  interrupted: boolean;
  seconds: number;
  proven?: boolean;
  lower_bound?: number;
}

export type Question = "run" | Search | "stop";

export type LightbotStream = Connection<
  | { type: "board"; board: Board; names: string[]; slots: number[] }
  | ({ type: "ran"; board: Board } & Trace)
  | Unfit
  | News,
  | { type: "load"; board: string | Upload; entry?: number }
  | { type: Question; board: string; program: string; recursion: boolean }
>;

export const has = (tiles: Tile[], [row, column]: number[]) =>
  tiles.some((tile) => tile[0] === row && tile[1] === column);
