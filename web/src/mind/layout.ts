/** Where each neuron is, in a box that runs from −1 to 1 across and upward. */

import { type Vector2, Vector3 } from "three";
import { range } from "../shell/maths";
import { type PlacedBlock, placeBlock, placeInBlock, sizeOf } from "./blocks";
import type { Activity, Network } from "./protocol";

const GROUP_COLOURS = ["#4fd8ff", "#6cf09a", "#ffd75e", "#c79bff", "#ff8fc4", "#c3ccdd"];

export const groupColour = (group: number) => GROUP_COLOURS[group % GROUP_COLOURS.length];

export interface Neuron {
  name: string;
  role: "sense" | "feature" | "dense" | "lstm" | "action";
  /** −1 for the senses and the features. */
  layer: number;
  unit: number;
  place: Vector3;
  /** As a share of half the box's height. 0 for a neuron in a block, which is drawn as a cell. */
  radius: number;
  /** The group that a sense belongs to. */
  group?: string;
  colour?: string;
}

export interface Layout {
  /** In the order that edges number them. */
  neurons: Neuron[];
  blocks: PlacedBlock[];
}

/** The size of a pixel in the box's units, and the pixels to the left and to the right of the box. */
export interface Room {
  pixel: Vector2;
  left: number;
  right: number;
}

/** In pixels, where there are blocks: the tallest row for a single neuron, and the margin at the canvas's side. */
const [TALLEST_ROW, SIDE] = [{ sense: 22, feature: 0, action: 40 }, 10];

const spoken = (name: string) => name.replaceAll("_", " ");

const steps = (network: Network) => network.layers.length + Math.sign(network.blocks.feature.length);

/** A layer's x. The features, if there are any, are layer −1, and the senses come before them. */
export const layerX = (network: Network, layer: number) =>
  1 - (2 * (network.layers.length - 1 - layer)) / steps(network);

/** The sense neurons in order, with a gap wherever the group changes. */
function senses(network: Network): Neuron[] {
  const groupOf = new Map(network.groups.flatMap(({ senses }, group) => senses.map((unit) => [unit, group])));
  let row = 0;
  const rows = network.senses.map((_, unit) => {
    row += unit ? (groupOf.get(unit) === groupOf.get(unit - 1) ? 1 : 1.7) : 0.5;
    return row;
  });
  return network.senses.map((name, unit) => {
    const [group, height] = [groupOf.get(unit) ?? network.groups.length, row + 0.5];
    const [place, radius] = [new Vector3(-1, 1 - (2 * rows[unit]) / height, 0), Math.min(0.9 / height, 0.03)];
    const tint = { group: network.groups[group]?.name, colour: groupColour(group) };
    return { name: spoken(name), role: "sense", layer: -1, unit, place, radius, ...tint };
  });
}

/** A hidden layer is a plane that stands across the flow, so its columns recede in depth. */
function hidden(network: Network, layer: number): Neuron[] {
  const { hasCells, units } = network.layers[layer];
  const columns = Math.ceil(Math.sqrt(units / 8));
  const rows = Math.ceil(units / columns) + (columns > 1 ? 0.5 : 0);
  const radius = Math.min(0.84 / rows, 0.1) * (hasCells ? 1 : 0.5);
  return range(units).map((unit) => {
    const column = unit % columns;
    const [row, depth] = [Math.floor(unit / columns) + (column % 2) / 2, (column + 0.5) / columns - 0.5];
    const x = layerX(network, layer) + (0.75 * depth) / steps(network);
    const place = new Vector3(x, 0.96 * (1 - (2 * (row + 0.5)) / rows), 0.3 * depth);
    return {
      name: `${hasCells ? "LSTM cell" : "Unit"} ${layer + 1}.${unit + 1}`,
      role: hasCells ? "lstm" : "dense",
      layer,
      unit,
      place,
      radius,
    };
  });
}

function actions(network: Network): Neuron[] {
  const radius = Math.min(0.8 / network.actions.length, 0.045);
  return network.actions.map((name, unit) => {
    const place = new Vector3(1, 0.85 * (1 - (2 * (unit + 0.5)) / network.actions.length), 0);
    return { name: spoken(name), role: "action", layer: network.layers.length - 1, unit, place, radius };
  });
}

function features(network: Network): Neuron[] {
  return network.blocks.feature.flatMap((block) =>
    range(sizeOf(block)).map((index): Neuron => {
      const place = block.columns > 1 ? `${Math.floor(index / block.columns)},${index % block.columns}` : index;
      const name = `Feature of ${spoken(block.name)}[${place}]`;
      return { name, role: "feature", layer: -1, unit: block.first + index, place: new Vector3(), radius: 0 };
    }),
  );
}

/** Move a column's neurons into its blocks, which share the height that the single neurons leave. */
function arrange(network: Network, role: PlacedBlock["role"], column: Neuron[], room: Room): PlacedBlock[] {
  const [blocks, { pixel }, placed] = [network.blocks[role], room, [] as PlacedBlock[]];
  if (!blocks.length) return placed;
  const singles = blocks.reduce((count, block) => count - sizeOf(block), column.length);
  const row = Math.min(TALLEST_ROW[role] * pixel.y, 0.9 / Math.max(singles, 1));
  const height = (2 - row * singles) / blocks.length;
  const widths = { sense: room.left - SIDE, feature: 1.5 / steps(network) / pixel.x, action: room.right - SIDE };
  const width = widths[role] * pixel.x;
  const left = { sense: -1 - width, feature: layerX(network, -1) - width / 2, action: 1 }[role];
  for (let [unit, top] = [0, 1]; unit < column.length; ) {
    const next = blocks[placed.length];
    if (next?.first === unit) {
      const block = placeBlock(next, role, { left, top, width, height }, pixel);
      for (const index of range(sizeOf(block))) {
        Object.assign(column[unit++], { place: placeInBlock(block, index), radius: 0 });
      }
      placed.push(block);
      top -= height;
    } else {
      column[unit].place.y = top - row / 2;
      column[unit++].radius = Math.min(0.4 * row, 0.035);
      top -= row;
    }
  }
  return placed;
}

export function layOut(network: Network, room: Room): Layout {
  const columns = { sense: senses(network), feature: features(network), action: actions(network) };
  const inner = range(network.layers.length - 1).flatMap((layer) => hidden(network, layer));
  return {
    blocks: (["sense", "feature", "action"] as const).flatMap((role) => arrange(network, role, columns[role], room)),
    neurons: [...columns.sense, ...columns.feature, ...inner, ...columns.action],
  };
}

/** A neuron's output, and for an LSTM cell also its memory and its forget gate. */
export function stateOf({ role, layer, unit }: Neuron, activity: Activity): [number, number, number] {
  if (layer < 0) return [(role === "feature" ? activity.features : activity.senses)[unit], 0, 0];
  const { output, cell, forget } = activity.layers[layer];
  return [output[unit], cell?.[unit] ?? 0, forget?.[unit] ?? 0];
}
