/** The messages of viewer/game/scenes.py and commands.py. */

import type { Activity, Network } from "../mind/protocol";
import type { Connection } from "../shell/connection";
import type { Training } from "../shell/progress";

export const YOU = "you";
export const CHAMPION = "champion";

export interface Action {
  name: string;
  /** Null for a continuous action, which is from −1 to 1. */
  options: string[] | null;
  /** The keys for each option, or for −1 and 1. */
  keys: string[][];
}

/** The seats' teams, roles and colours, with an entry for each seat. `roles` is empty in a game without roles. */
export interface Sides {
  teams: number[];
  roles: string[];
  /** The colour that the seat has in the drawing, where the server could tell. */
  colours: (string | null)[];
  /** Whether episodes are won and lost. */
  isContest: boolean;
}

export interface Game {
  type: "game";
  name: string;
  source: string | null;
  senses: string[];
  actions: Action[];
  /** Whether a move has several parts, which Space confirms if the game waits. */
  confirms: boolean;
  hasClick: boolean;
  sides: Sides;
}

export type Shape =
  | ["rect", colour: string, x: number, y: number, width: number, height: number]
  | ["circle", colour: string, x: number, y: number, radius: number]
  | ["line", colour: string, x1: number, y1: number, x2: number, y2: number, width: number]
  | ["text", colour: string, x: number, y: number, size: number, text: string];

export type Point = [x: number, y: number];
export type Bounds = [x: number, y: number, width: number, height: number];
export type Picture = { shapes: Shape[]; bounds: Bounds | null } | { png: string };

export interface Plots {
  steps: number[];
  senses: number[][];
  actions: number[][];
  reward: number[];
}

/** A person who plays. Apart from `unchosen`, each list has an entry for each action. */
export interface Person {
  seat: number;
  /** The person's own keys, in place of those of the actions. */
  keys: string[][][] | null;
  isAwaited: boolean;
  canAct: boolean;
  allowed: (boolean[] | null)[];
  /** The numbers of the actions that the next move still lacks. */
  unchosen: number[];
  upcoming: number[];
  rests: (number | null)[];
}

/** The area in which a click chooses the same option as at the mouse. */
export interface ClickArea {
  box: Bounds;
  isAllowed: boolean;
}

/** Where an option is clicked, and how wide that place is. */
export type OptionPlace = [x: number, y: number, width: number];

/** What a search has found for a seat, at the step `steps`. */
export interface Thoughts {
  seat: number;
  steps: number;
  positions: number;
  isHint: boolean;
  /** Whether values run from −1 for a loss to 1 for a win. Otherwise they are returns. */
  isForWins: boolean;
  /** The allowed options, the chosen one first. */
  options: { option: number; value: number; place: OptionPlace | null }[];
  line: { seat: number; option: number }[];
}

export interface Label {
  text: string;
  place: OptionPlace;
  isBest: boolean;
}

export interface Frame {
  type: "frame";
  steps: number;
  isOver: boolean;
  returns: number[];
  teamReturns: number[];
  /** The winning team. */
  winner: number | null;
  acting: boolean[];
  /** For each seat, `players` has all who can take it, the default first, and `seats` has who does. */
  players: string[][];
  seats: string[];
  watched: number;
  epoch: number | null;
  /** The results of the episodes that these players have finished. `wins` is by team. */
  episodes: number;
  wins: number[];
  meanReturns: number[] | null;
  waits: boolean;
  /** The groups of senses that are switched off. */
  blind: string[];
  /** The person whose turn it is, or else the first; and any others who play at the same time. */
  you: Person | null;
  others: Person[];
  clickArea: ClickArea | null;
  /** The champion's strength, and whether it follows the person's results. */
  strength: number;
  adapts: boolean;
  /** Whether a person has made any move that could be saved. */
  hasMoves: boolean;
  canThink: boolean;
  canTakeBack: boolean;
  thoughts: Thoughts | null;
  picture: Picture | null;
  plots: Plots | null;
  failure: string | null;
  drawingFailure: string | null;
  clickFailure: string | null;
  mind: (Activity & { seat: number }) | null;
}

type Unplayable = { type: "unplayable"; text: string; isUnnamed: boolean; examples: Record<string, string> };
type Moves = { type: "moves"; name: string; text: string };
type Incoming = Game | Frame | Network | Training | Unplayable | Moves;

export type Outgoing =
  | { type: "open"; run?: string; example?: string; seats: string[] }
  | { type: "seats"; seats: string[] }
  | { type: "wait"; waits: boolean }
  | { type: "watch"; seat: number; mind: boolean; thoughts: boolean }
  | { type: "blind"; groups: string[] }
  | { type: "press"; action: number; value: number; seat?: number }
  | { type: "release"; action: number; seat?: number }
  | { type: "click"; x: number; y: number }
  | { type: "hover"; point?: Point; bounds?: Bounds }
  | { type: "rest"; action: number; option: number | null }
  | { type: "strength"; strength: number; adapts: boolean }
  | { type: "restart" | "go" | "hint" | "takeBack" | "saveMoves" };

export type GameStream = Connection<Incoming, Outgoing>;

export const figure: (value: number) => string = new Intl.NumberFormat("en", { maximumFractionDigits: 2 }).format;

export function playerName(player: string): string {
  return player.startsWith("script:") ? player.slice("script:".length) : player[0].toUpperCase() + player.slice(1);
}
