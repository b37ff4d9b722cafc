/** Where each neuron is, in a box that runs from −1 to 1 across and upward. */

import { Vector3 } from "three";
import { range } from "../shell/maths";
import type { Activity, Network } from "./protocol";

const GROUP_COLOURS = ["#4fd8ff", "#6cf09a", "#ffd75e", "#c79bff", "#ff8fc4", "#c3ccdd"];

export const groupColour = (group: number) => GROUP_COLOURS[group % GROUP_COLOURS.length];

export interface Neuron {
  name: string;
  role: "sense" | "dense" | "lstm" | "action";
  /** −1 for the senses. */
  layer: number;
  unit: number;
  place: Vector3;
  /** As a share of half the box's height. */
  radius: number;
  /** Of a sense. */
  group?: string;
  colour?: string;
}

const spoken = (name: string) => name.replaceAll("_", " ");

export const layerX = (network: Network, layer: number) => (2 * (layer + 1)) / network.layers.length - 1;

/** In their order, with a gap wherever the group changes. */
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
    const x = layerX(network, layer) + (0.75 * depth) / network.layers.length;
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

/** In the order that edges number them. */
export function layOut(network: Network): Neuron[] {
  const inner = range(network.layers.length - 1).flatMap((layer) => hidden(network, layer));
  return [...senses(network), ...inner, ...actions(network)];
}

/** A neuron's output, and for an LSTM cell also its memory and its forget gate. */
export function stateOf({ layer, unit }: Neuron, activity: Activity): [number, number, number] {
  if (layer < 0) return [activity.senses[unit], 0, 0];
  const { output, cell, forget } = activity.layers[layer];
  return [output[unit], cell?.[unit] ?? 0, forget?.[unit] ?? 0];
}
