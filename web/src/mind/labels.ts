/** The mind's words, drawn flat over it so that they stay sharp. */

import type { Vector2, Vector3 } from "three";
import { clamp } from "../shell/maths";
import { layerX, type Neuron } from "./layout";
import type { Network } from "./protocol";

type Project = (place: Vector3) => Vector2;

const font = (size: number, weight = 500) => `${weight} ${size}px system-ui, sans-serif`;

export function drawLabels(
  pen: CanvasRenderingContext2D,
  network: Network,
  neurons: Neuron[],
  outputs: number[],
  blind: string[],
  project: Project,
): void {
  const spots = neurons.map(({ place }) => project(place));
  const pitch = (first: number, count: number) => (count > 1 ? spots[first + 1].y - spots[first].y : 99);
  const size = clamp(pitch(0, network.senses.length) * 0.92, 7, 13);
  // Where names would overlap, only some are written. Pointing at a neuron gives its own.
  const senseStride = Math.ceil(6 / pitch(0, network.senses.length));
  const actionStride = Math.ceil((2 * size) / pitch(neurons.length - network.actions.length, network.actions.length));
  pen.textBaseline = "middle";
  for (const [index, { role, name, unit, group, colour }] of neurons.entries()) {
    const { x, y } = spots[index];
    if (role === "sense" && unit % senseStride === 0) {
      Object.assign(pen, { font: font(size), textAlign: "right", fillStyle: colour });
      pen.globalAlpha = group && blind.includes(group) ? 0.22 : 0.78 + 0.22 * Math.min(Math.abs(outputs[index]), 1);
      pen.fillText(name, x - 4 - size, y, Math.max(x - 8 - size, 1));
    } else if (role === "action" && unit % actionStride === 0) {
      Object.assign(pen, { font: font(size + 2, 700), textAlign: "left", fillStyle: "#f2f5fb", globalAlpha: 1 });
      pen.fillText(name, x + 20, y - 0.6 * size, Math.max(pen.canvas.clientWidth - x - 24, 1));
      Object.assign(pen, { font: font(size + 1), fillStyle: outputs[index] < 0 ? "#ff9a6e" : "#7cc6ff" });
      pen.fillText(outputs[index].toFixed(2), x + 20, y + 0.75 * size);
    }
  }
  Object.assign(pen, { font: font(12, 700), textAlign: "center", fillStyle: "#c3ccdd", globalAlpha: 1 });
  const hidden = network.layers.slice(0, -1).map(({ hasCells, units }) => `${hasCells ? "LSTM" : "DENSE"} ${units}`);
  for (const [column, title] of ["SENSES", ...hidden, "ACTIONS"].entries()) {
    const { x, y } = project(neurons[0].place.clone().set(layerX(network, column - 1), 1.05, 0));
    pen.fillText(title, x, y);
  }
}
