/** The mind's words and tables, drawn flat over it so that they stay sharp. */

import { type Vector2, Vector3 } from "three";
import { clamp } from "../shell/maths";
import { drawBlock, percent, sizeOf } from "./blocks";
import { type Layout, layerX, type Neuron, stateOf } from "./layout";
import type { Activity, Network } from "./protocol";

type Project = (place: Vector3) => Vector2;

const font = (size: number, weight = 500) => `${weight} ${size}px system-ui, sans-serif`;

/** The chance with which an agent that samples takes that option. */
export function chanceOf({ role, unit }: Neuron, network: Network, activity: Activity): number | null {
  return role === "action" && network.samples ? (activity.chances?.[unit] ?? null) : null;
}

export function drawBlocks(
  pen: CanvasRenderingContext2D,
  { samples }: Network,
  { blocks, neurons }: Layout,
  activity: Activity,
  project: Project,
): void {
  const columns = { sense: activity.senses, feature: activity.features, action: activity.layers.at(-1)?.output ?? [] };
  for (const block of blocks) {
    const own = <T>(values: T[]) => values.slice(block.first, block.first + sizeOf(block));
    const sense = block.role === "sense" ? neurons[block.first] : undefined;
    const contents = {
      values: own(columns[block.role]),
      chances: block.role === "action" && activity.chances ? own(activity.chances) : undefined,
      samples,
      isBlind: sense?.group !== undefined && activity.blind.includes(sense.group),
    };
    drawBlock(pen, block, contents, sense?.colour ?? "#c3ccdd", project);
  }
}

export function drawLabels(
  pen: CanvasRenderingContext2D,
  network: Network,
  { neurons }: Layout,
  activity: Activity,
  project: Project,
): void {
  const [senses, actions] = ["sense", "action"].map((role) => neurons.filter((one) => one.role === role && one.radius));
  const pitch = ([first, second]: Neuron[]) => (second ? project(second.place).y - project(first.place).y : 99);
  const size = clamp(pitch(senses) * 0.92, 7, 13);
  // Where names would overlap, only some are written. Pointing at a neuron gives its own.
  const every = (stride: number, column: Neuron[]) => column.filter((_, index) => index % Math.ceil(stride) === 0);
  pen.textBaseline = "middle";
  for (const neuron of every(6 / pitch(senses), senses)) {
    const [{ x, y }, [output], { name, group, colour }] = [project(neuron.place), stateOf(neuron, activity), neuron];
    Object.assign(pen, { font: font(size), textAlign: "right", fillStyle: colour });
    pen.globalAlpha = group && activity.blind.includes(group) ? 0.22 : 0.78 + 0.22 * Math.min(Math.abs(output), 1);
    pen.fillText(name, x - 4 - size, y, Math.max(x - 8 - size, 1));
  }
  for (const neuron of every((2 * size) / pitch(actions), actions)) {
    const [{ x, y }, [output]] = [project(neuron.place), stateOf(neuron, activity)];
    const chance = chanceOf(neuron, network, activity);
    Object.assign(pen, { font: font(size + 2, 700), textAlign: "left", fillStyle: "#f2f5fb", globalAlpha: 1 });
    pen.fillText(neuron.name, x + 20, y - 0.6 * size, Math.max(pen.canvas.clientWidth - x - 24, 1));
    const signed = output < 0 ? "#ff9a6e" : "#7cc6ff";
    Object.assign(pen, { font: font(size + 1), fillStyle: chance === null ? signed : "#ffd75e" });
    pen.fillText(chance === null ? output.toFixed(2) : percent(chance), x + 20, y + 0.75 * size);
  }
  Object.assign(pen, { font: font(12, 700), textAlign: "center", fillStyle: "#c3ccdd", globalAlpha: 1 });
  const hidden = network.layers.slice(0, -1).map(({ hasCells, units }) => `${hasCells ? "LSTM" : "DENSE"} ${units}`);
  const before = network.blocks.feature.length ? ["SENSES", "FEATURES"] : ["SENSES"];
  const room = (project(new Vector3(1)).x - project(new Vector3(-1)).x) / (before.length + hidden.length) - 6;
  for (const [column, title] of [...before, ...hidden, "ACTIONS"].entries()) {
    const { x, y } = project(new Vector3(layerX(network, column - before.length), 1.05, 0));
    pen.fillText(title, x, y, room);
  }
}
