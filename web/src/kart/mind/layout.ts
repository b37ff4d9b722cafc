/** Where each neuron is, in a box that runs from −1 to 1 across and upward. */

import { Vector3 } from "three";
import { range } from "../../shell/maths";
import type { Activity, Network } from "../protocol";

export const GROUP_COLOURS: Record<string, string> = {
  exteroception: "#4fd8ff",
  proprioception: "#6cf09a",
  navigation: "#ffd75e",
  algebra: "#c79bff",
  beat: "#ff8fc4",
  clock: "#c3ccdd",
};

export interface Neuron {
  name: string;
  role: "sense" | "dense" | "lstm" | "action";
  /** −1 for the senses. */
  layer: number;
  unit: number;
  place: Vector3;
  /** As a share of half the box's height. */
  radius: number;
  group?: string;
}

const spoken = (name: string) => name.replaceAll("_", " ");

export const layerX = (network: Network, layer: number) => (2 * (layer + 1)) / network.layers.length - 1;

function senses(network: Network): Neuron[] {
  const groups = Object.entries(network.groups);
  const rows = network.senses.length + 0.7 * (groups.length - 1);
  return groups.flatMap(([group, members], gaps) =>
    members.map((unit): Neuron => {
      const place = new Vector3(-1, 1 - (2 * (unit + 0.7 * gaps + 0.5)) / rows, 0);
      return { name: spoken(network.senses[unit]), role: "sense", layer: -1, unit, place, radius: 0.9 / rows, group };
    }),
  );
}

/** A hidden layer is a plane that stands across the flow, so its columns recede in depth. */
function hidden(network: Network, layer: number): Neuron[] {
  const { kind, units } = network.layers[layer];
  const columns = Math.ceil(Math.sqrt(units / 8));
  const rows = Math.ceil(units / columns) + (columns > 1 ? 0.5 : 0);
  const radius = Math.min(0.84 / rows, 0.1) * (kind === "lstm" ? 1 : 0.5);
  return range(units).map((unit) => {
    const column = unit % columns;
    const [row, depth] = [Math.floor(unit / columns) + (column % 2) / 2, (column + 0.5) / columns - 0.5];
    const x = layerX(network, layer) + (0.75 * depth) / network.layers.length;
    const place = new Vector3(x, 0.96 * (1 - (2 * (row + 0.5)) / rows), 0.3 * depth);
    return {
      name: `${kind === "lstm" ? "LSTM cell" : "Unit"} ${layer + 1}.${unit + 1}`,
      role: kind,
      layer,
      unit,
      place,
      radius,
    };
  });
}

function actions(network: Network): Neuron[] {
  return network.actions.map((name, unit) => {
    const place = new Vector3(1, 0.85 * (1 - (2 * (unit + 0.5)) / network.actions.length), 0);
    return { name: spoken(name), role: "action", layer: network.layers.length - 1, unit, place, radius: 0.045 };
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
