/** The messages of viewer/kart/scenes.py and commands.py. Units are metres, seconds and radians. */

import type { Activity, Network } from "../mind/protocol";
import type { Connection } from "../shell/connection";
import type { Run } from "../shell/home";
import type { Training } from "../shell/progress";
import type { Upload } from "../shell/upload";

export const TICKS_PER_SECOND = 60;
export const SEATS = 8;
export const LIVERIES = ["#ff4d4d", "#3fa2ff", "#ffd23f", "#3ddc84", "#c77dff", "#ff9335", "#35e0e0", "#ff7eb9"];

export interface Track {
  name: string;
  length: number;
  verge: number;
  x: number[];
  y: number[];
  left: number[];
  right: number[];
}

export interface Voice {
  name: string;
  root: number;
  scale: number[];
}

export interface Race {
  type: "race";
  track: Track;
  bpm: number;
  stepSeconds: number;
  voices: Voice[];
  rayDegrees: number[];
  laps: number | null;
  car: { width: number; length: number };
}

export interface Entrant {
  name: string;
  kind: "human" | "network" | "racer" | "teacher";
  dials: { pace?: number; aggression?: number };
  epoch: number | null;
  wave: number | null;
}

type Motion = "x" | "y" | "vx" | "vy" | "heading" | "steer" | "brake" | "acceleration" | "slip" | "impact" | "inverted";
type Standing = "onRoad" | "station" | "distance" | "deaths" | "laps" | "lapTime" | "lastLap" | "bestLap";
/** `finish` is the kart's time for the race, or 0 until it finishes. */
export type Kart = Record<Motion | Standing | "finish" | "choice" | "correct" | "wrong", number>;

export interface Question {
  number: number;
  text: string;
  choices: number[];
  answer: number | null;
  left: number;
  /** The person's answer, until the race moves on and marks it. */
  pending: number | null;
}

interface KartActivity extends Activity {
  kart: number;
  fitness: Record<"drive" | "algebra" | "beat", number>;
}

export type Note = [time: number, kart: number, pitch: number];

export interface Frame {
  type: "frame";
  tick: number;
  countdown: number;
  watched: number;
  karts: Kart[];
  rays: number[];
  question: Question;
  notes: Note[];
  /** Whether the person should brake. */
  tooFast: boolean;
  mind: KartActivity | null;
}

export type KartNetwork = Network & { kart: number };

export interface Catalogue {
  type: "catalogue";
  tracks: string[];
  agents: string[];
  /** The names in `agents` that are racers. */
  racers: string[];
  runs: Run[];
  /** The run that the server is training. */
  training: string | null;
}

/** One driver. An entry with neither an agent nor a run is the person at the page. */
export interface Entry {
  agent?: string;
  run?: string;
  epoch?: number;
}

export type TrackFile = Upload & { scale: number };

/** A request for a race. Without entries, eight members of the followed run's newest population race. */
export interface Order {
  track?: string | TrackFile;
  entries: Entry[];
  follow?: string;
  wave?: number;
  /** The person joins at the back. On a full grid, the last kart sits out for them. */
  human?: boolean;
  /** Without laps, the race has no end. */
  laps?: number;
  difficulty?: string;
}

/** Resume `run`, or start a new one of `preset`. */
export interface TrainingOrder {
  run?: string;
  preset?: string;
  minutes: number;
}

export type Controls = Record<"steer" | "throttle" | "brake" | "handbrake", number>;

type Incoming =
  | Race
  | Frame
  | KartNetwork
  | Catalogue
  | Training
  | { type: "entrants"; entrants: Entrant[] }
  | { type: "order"; order: Order }
  | { type: "following"; run: string }
  | { type: "gone"; run: string };

type Outgoing =
  | ({ type: "race" } & Order)
  | ({ type: "drive" } & Controls)
  | { type: "watch"; kart: number; mind: boolean }
  | { type: "blind"; kart: number; groups: string[] }
  | { type: "answer"; choice: number }
  | ({ type: "train" } & TrainingOrder)
  | { type: "stop" | "catalogue" };

export type KartStream = Connection<Incoming, Outgoing>;

export const isHuman = (entry: Entry) => !entry.agent && !entry.run;
/** Whether the race has racers and no other networks, so that nobody answers questions or plays beats. */
export const isRacing = (entrants: Entrant[]) =>
  entrants.some(({ kind }) => kind === "racer") && !entrants.some(({ kind }) => kind === "network");
export const speedOf = (kart: Kart) => Math.hypot(kart.vx, kart.vy);

/** The karts' numbers, the leader first. */
export function ranking(karts: Kart[]): number[] {
  const finish = (kart: number) => karts[kart].finish || Number.MAX_VALUE;
  return [...karts.keys()].sort((a, b) => finish(a) - finish(b) || karts[b].distance - karts[a].distance);
}
