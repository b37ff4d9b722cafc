/** The messages of viewer/mind.py. */

export interface Network {
  type: "network";
  shape: string;
  senses: string[];
  actions: string[];
  groups: { name: string; senses: number[] }[];
  layers: { units: number; hasCells: boolean }[];
  edgeCount: number;
  /** The strongest first. Neurons are numbered from the first input to the last output. */
  edges: Record<"from" | "to" | "weight", number[]>;
}

export interface Activity {
  senses: number[];
  layers: { output: number[]; cell?: number[]; forget?: number[] }[];
  /** The groups that are knocked out. */
  blind: string[];
}
