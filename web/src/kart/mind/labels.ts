/** The mind's words, drawn flat over it so that they stay sharp. */

import type { Vector2, Vector3 } from "three";
import { clamp } from "../../shell/maths";
import type { Network } from "../protocol";
import { GROUP_COLOURS, layerX, type Neuron } from "./layout";

export type Project = (place: Vector3) => Vector2;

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
  const size = clamp((spots[1].y - spots[0].y) * 0.92, 7, 13);
  pen.textBaseline = "middle";
  for (const [index, { role, name, group }] of neurons.entries()) {
    const { x, y } = spots[index];
    if (group) {
      Object.assign(pen, { font: font(size), textAlign: "right", fillStyle: GROUP_COLOURS[group] });
      pen.globalAlpha = blind.includes(group) ? 0.22 : 0.78 + 0.22 * Math.min(Math.abs(outputs[index]), 1);
      pen.fillText(name, x - 11, y);
    } else if (role === "action") {
      Object.assign(pen, { font: font(size + 2, 700), textAlign: "left", fillStyle: "#f2f5fb", globalAlpha: 1 });
      pen.fillText(name, x + 20, y - 0.6 * size);
      Object.assign(pen, { font: font(size + 1), fillStyle: outputs[index] < 0 ? "#ff9a6e" : "#7cc6ff" });
      pen.fillText(outputs[index].toFixed(2), x + 20, y + 0.75 * size);
    }
  }
  Object.assign(pen, { font: font(12, 700), textAlign: "center", fillStyle: "#c3ccdd", globalAlpha: 1 });
  const hidden = network.layers.slice(0, -1).map(({ kind, units }) => `${kind.toUpperCase()} ${units}`);
  for (const [column, title] of ["SENSES", ...hidden, "ACTIONS"].entries()) {
    const { x, y } = project(neurons[0].place.clone().set(layerX(network, column - 1), 1.05, 0));
    pen.fillText(title, x, y);
  }
}

/** A beam from the kart up to the mind's lower edge. */
export function drawTether(pen: CanvasRenderingContext2D, kart: Vector2, ends: Vector2[], colour: string): void {
  const fade = pen.createLinearGradient(0, kart.y, 0, Math.min(...ends.map(({ y }) => y)));
  fade.addColorStop(0, `${colour}88`);
  fade.addColorStop(1, `${colour}00`);
  pen.fillStyle = fade;
  for (const { x, y } of [kart, ...ends]) pen.lineTo(x, y);
  pen.fill();
}
