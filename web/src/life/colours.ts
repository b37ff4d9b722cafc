import { mix, range } from "../shell/maths";
import type { Layer, WorldScene } from "./protocol";

type Rgb = number[];

export const css = (colour: Rgb) => `rgb(${colour.join(" ")})`;
const blend = (from: Rgb, to: Rgb, share: number) =>
  from.map((value, channel) => Math.round(mix(value, to[channel], share)));

/** Far apart in hue or lightness. viewer/life/colouring.py gives them to the largest species, and grey to the rest. */
const SPECIES: Rgb[] = [
  [255, 214, 10],
  [40, 120, 255],
  [245, 50, 60],
  [40, 200, 70],
  [235, 70, 235],
  [70, 235, 240],
  [255, 135, 20],
  [255, 255, 255],
  [255, 175, 195],
  [135, 70, 200],
];
const OTHERS: Rgb = [118, 126, 140];
const NEWBORN: Rgb = [255, 255, 255];

export const WALL: Rgb = [58, 64, 84];
export const ACTION_COLOURS = {
  move: [94, 184, 255],
  turn: [186, 150, 255],
  attack: [255, 72, 88],
  birth: [255, 224, 102],
  grow: [74, 200, 120],
};

const { move, turn, attack, birth, grow } = ACTION_COLOURS;
const heat = (share: number) =>
  share < 0.5 ? blend([90, 70, 220], [255, 100, 90], 2 * share) : blend([255, 100, 90], [255, 250, 170], 2 * share - 1);

/** A creature's colour, by its shade. */
export const PALETTES: Record<Layer, Rgb[]> = {
  species: range(256).map((shade) => SPECIES[shade] ?? OTHERS),
  energy: range(256).map((shade) => heat(shade / 255)),
  food: range(256).map(() => [235, 240, 250]),
  signals: range(256).map(() => [235, 240, 250]),
  actions: [move, move, move, turn, turn, attack, birth, birth, grow, NEWBORN],
};

export const POISON: Rgb = [74, 22, 66];

export const speciesColour = (shade: number) => css(PALETTES.species[shade]);
export const soil = (food: number, isVivid: boolean) =>
  blend([12, 17, 26], isVivid ? [96, 220, 96] : [24, 50, 38], food);

/** Signal A is red to cyan, and B adds blue; a faint mark is grey. */
export const mark = (a: number, b: number): Rgb => [20 + 0.7 * a, 150 - 0.45 * a, 20 + 0.75 * b].map(Math.round);

type Legend = [name: string, colour: Rgb][];

const CALLS: Legend = [
  ["A", mark(255, 128)],
  ["B", mark(128, 255)],
  ["A and B", mark(255, 255)],
];
const QUIET: Legend = [
  ["faint", mark(128, 128)],
  ["silent", soil(1, false)],
  ["silent poison", POISON],
  ["wall", WALL],
];

const LEGENDS: Record<Layer, Legend> = {
  species: [["not among the largest species", OTHERS]],
  energy: [
    ["little", heat(0)],
    ["some", heat(0.5)],
    ["the most", heat(1)],
  ],
  food: [
    ["barren", soil(0, true)],
    ["rich", soil(1, true)],
    ["poison", POISON],
    ["wall", WALL],
  ],
  signals: [
    ["A+ B+", mark(255, 255)],
    ["A+ B−", mark(255, 0)],
    ["A− B+", mark(0, 255)],
    ["A− B−", mark(0, 0)],
  ],
  actions: [...Object.entries(ACTION_COLOURS), ["new", NEWBORN]],
};

export function legendOf(layer: Layer, world: WorldScene | undefined): Legend {
  if (layer !== "signals") return LEGENDS[layer];
  return [...(world?.hasCalls ? CALLS : LEGENDS.signals), ...QUIET];
}
