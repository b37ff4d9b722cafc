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

export interface Outcome {
  solved: boolean;
  length: number;
  program: string;
  dark: number;
  loops: boolean;
}

export interface News extends Outcome {
  type: "frame";
  search: "evolve" | "solve";
  done: boolean;
  steps: Step[];
  seconds: number;
  proven?: boolean;
  lower_bound?: number;
}

export type Question = "run" | "evolve" | "solve" | "stop";

export type LightbotStream = Connection<
  | { type: "board"; board: Board; names: string[]; slots: number[] }
  | ({ type: "ran"; asked: string; steps: Step[] } & Outcome)
  | { type: "unfit"; text: string }
  | News,
  | { type: "load"; board: string | Upload; entry?: number }
  | { type: Question; board: string; program: string; recursion: boolean }
>;

export const has = (tiles: Tile[], [row, column]: number[]) =>
  tiles.some((tile) => tile[0] === row && tile[1] === column);
