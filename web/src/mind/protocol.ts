/** The messages of viewer/mind.py. */

/** A table of neurons, ordered by row, column and plane. `first` indexes the senses, the features or the actions. */
export interface Block {
  name: string;
  first: number;
  rows: number;
  columns: number;
  planes: number;
  /** If set, a cell's value is a whole number below `kinds`. */
  kinds: number | null;
  /** The columns' names, for entities. Each entity has a row. */
  fields: string[] | null;
}

export interface Network {
  type: "network";
  shape: string;
  senses: string[];
  actions: string[];
  groups: { name: string; senses: number[] }[];
  layers: { units: number; hasCells: boolean }[];
  /** Grids and entities, what the encoders make of them, and a choice among a grid's cells. */
  blocks: Record<"sense" | "feature" | "action", Block[]>;
  /** Whether the agent draws its choices at random. */
  samples: boolean;
  edgeCount: number;
  /** The strongest first. Neurons are numbered from the first sense, through the features, to the last output. */
  edges: Record<"from" | "to" | "weight", number[]>;
}

export interface Activity {
  senses: number[];
  features: number[];
  /** For each output, the probability of its option, or null for a continuous action. */
  chances?: (number | null)[] | null;
  layers: { output: number[]; cell?: number[]; forget?: number[] }[];
  /** The groups that are knocked out. */
  blind: string[];
}
