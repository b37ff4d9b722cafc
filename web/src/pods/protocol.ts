/** The messages of viewer/pods/session.py. The field is 16000 × 9000, with y downwards. */

import type { Connection } from "../shell/connection";
import type { Upload } from "../shell/upload";

export const POD_RADIUS = 400;
export const CHECKPOINT_RADIUS = 600;
export const POD_COLOURS = ["#ff5d5d", "#ffa94d", "#3fb6ff", "#5eead4"];
export const BOTS = ["champion", "policy", "genetic", "heuristic"];
export const ONE_POD_BOTS = ["heuristic", "starter"];
export const TWO_POD_LEAGUES = ["legend", "gold"];
export const LEAGUES = [...TWO_POD_LEAGUES, "silver", "bronze"];

/** A pod's colour. With one pod in each team, each pod has its team's first colour. */
export const colourOf = (pod: number, { pods }: Turn) => POD_COLOURS[(pod * POD_COLOURS.length) / pods.length];

export type Point = [x: number, y: number];
type Pod = [x: number, y: number, vx: number, vy: number, degrees: number, progress: number];

export interface Game {
  type: "game";
  names: string[];
  human: boolean;
  hasShields: boolean;
  checkpoints: Point[];
  laps: number;
  turnSeconds: number;
  replays: string[];
  /** Runs of `pods train`, each of which is a bot. */
  teams: string[];
  /** The number of races in the replay's file; 0 for a live game. */
  races: number;
  /** The seed of a live game. */
  seed: number | null;
}

/** What an outside bot read and wrote on a turn. */
export interface Log {
  team: number;
  input: string;
  output: string[];
  stderr: string;
}

/** The state after a turn, with the moves that led to it and the plans that they began. */
export interface Turn {
  pods: Pod[];
  clocks: number[];
  shields: number[];
  impacts: [x: number, y: number, impulse: number][];
  powers: string[];
  plans: Point[][];
  logs?: Log[];
}

export interface Ending {
  winner: number | null;
  end: "finish" | "timeout" | "limit" | "forfeit" | null;
  reason?: string;
  /** The logs of the turn on which a bot forfeited. */
  logs?: Log[];
}

export interface Play {
  type: "play";
  bots: string[];
  human: boolean;
  map: number | Upload | null;
  think_ms: number;
  collisions: boolean;
  league?: string;
  /** An earlier game's seed, to get the same map again. */
  seed?: number | null;
}

export type Order = Play | { type: "watch"; replay: string | Upload; race: number };

interface Fly {
  type: "fly";
  target?: Point;
  turn: number;
  thrust: number;
  special?: "boost" | "shield";
}

export type PodsStream = Connection<
  | Game
  | { type: "replays"; replays: string[]; summaries: Record<string, string>; teams: string[] }
  | { type: "frame"; turns: Turn[]; ending: Ending | null; countdown: number },
  Order | Fly | { type: "replays" }
>;
