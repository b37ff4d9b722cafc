/** Neurons that are drawn as tables: a grid as a grid, and entities as rows. */

import { type Vector2, Vector3 } from "three";
import { range } from "../shell/maths";
import type { Block } from "./protocol";

/** In the units of the mind's box, in which y points up. */
export interface Area {
  left: number;
  top: number;
  width: number;
  height: number;
}

/** A block's planes lie side by side, `across` in a row, with a gap of `GAP` cells between them. */
export interface PlacedBlock extends Block {
  role: "sense" | "feature" | "action";
  area: Area;
  across: number;
  cell: { width: number; height: number };
}

const GAP = 0.7;
const MOST_LARGE_CELLS = 400;
/** These sizes are in pixels. */
const [TITLE, FIELDS, LARGEST_CELL, WIDEST_FIELD, TALLEST_ROW] = [20, 14, 40, 56, 20];
const KIND_COLOURS = ["#182136", "#4fd8ff", "#ffd75e", "#6cf09a", "#ff8fc4", "#c79bff", "#ff9a6e", "#f2f5fb"];
const [GROUND, NEGATIVE, POSITIVE, CHANCE] = ["#182136", "#ff6b33", "#33a8ff", "#ffd75e"];

export const sizeOf = ({ rows, columns, planes }: Block) => rows * columns * planes;

export const percent = (chance: number) => `${(100 * chance).toFixed(0)}%`;

const span = (count: number, cells: number) => count * (cells + GAP) - GAP;

/** Place a block as large as the room allows, against the side that its edges leave from. */
export function placeBlock(block: Block, role: PlacedBlock["role"], room: Area, pixel: Vector2): PlacedBlock {
  const { rows, columns, planes, fields } = block;
  const heading = TITLE + (fields ? FIELDS : 0);
  const [wide, high] = [room.width / pixel.x, Math.max(room.height / pixel.y - heading - 6, 4)];
  const side = (across: number) =>
    Math.min(wide / span(across, columns), high / span(Math.ceil(planes / across), rows), LARGEST_CELL);
  const across = range(planes).reduce((best, last) => (side(last + 1) > side(best) ? last + 1 : best), 1);
  const isList = fields || columns === 1;
  const cell = {
    width: pixel.x * (isList ? Math.min(wide / span(across, columns), fields ? WIDEST_FIELD : 12) : side(across)),
    height:
      pixel.y *
      Math.min(isList ? high / span(Math.ceil(planes / across), rows) : side(across), fields ? TALLEST_ROW : 99),
  };
  const [width, height] = [cell.width * span(across, columns), cell.height * span(Math.ceil(planes / across), rows)];
  const left = room.left + (room.width - width) * { sense: 1, feature: 0.5, action: 0 }[role];
  const top = room.top - (room.height - height + heading * pixel.y) / 2;
  return { ...block, role, area: { left, top, width, height }, across, cell };
}

/** The column and row of a block's neuron, in cells from the block's top left corner. */
function cellOf({ rows, columns, planes, across }: PlacedBlock, index: number): [number, number] {
  const [plane, cell] = [index % planes, Math.floor(index / planes)];
  return [
    (plane % across) * (columns + GAP) + (cell % columns),
    Math.floor(plane / across) * (rows + GAP) + Math.floor(cell / columns),
  ];
}

export function placeInBlock(block: PlacedBlock, index: number): Vector3 {
  const [[column, row], { area, cell }] = [cellOf(block, index), block];
  return new Vector3(area.left + (column + 0.5) * cell.width, area.top - (row + 0.5) * cell.height, 0);
}

/** How a cell looks: a colour over the ground, and what is written in it if there is room. */
interface Look {
  colour: string;
  level: number;
  text: string;
}

/** What a block shows. A choice's `chances` are probabilities if the agent `samples`, or else mark its move. */
export interface Contents {
  values: number[];
  chances?: (number | null)[];
  samples: boolean;
  isBlind: boolean;
}

function looks(block: PlacedBlock, { values, chances, samples }: Contents): (index: number) => Look {
  const most = (numbers: (number | null)[]) =>
    numbers.reduce<number>((top, n) => Math.max(top, Math.abs(n ?? 0)), 1e-9);
  const scale = block.role === "sense" ? 1 : most(samples && chances ? chances : values);
  return (index) => {
    const [value, chance] = [values[index], chances?.[index] ?? 0];
    if (block.kinds) {
      const colour = value ? KIND_COLOURS[1 + ((value - 1) % (KIND_COLOURS.length - 1))] : KIND_COLOURS[0];
      return { colour: colour ?? NEGATIVE, level: 0.8, text: value ? String(value) : "" };
    }
    if (chances && (samples || chance)) {
      const text = samples && chance >= 0.005 ? percent(chance) : "";
      return { colour: CHANCE, level: samples ? Math.sqrt(chance / scale) : 1, text };
    }
    const isShown = block.fields && values[index - (index % block.columns)] > 0;
    const level = block.fields && !isShown ? 0 : 0.8 * Math.min(Math.abs(value) / scale, 1);
    return { colour: value < 0 ? NEGATIVE : POSITIVE, level, text: isShown ? value.toFixed(2) : "" };
  };
}

/** Where a block is on the canvas, and the size of a cell, in pixels. */
type Cells = Record<"x" | "y" | "width" | "height", number>;

function drawLargeCells(
  pen: CanvasRenderingContext2D,
  block: PlacedBlock,
  cells: Cells,
  look: (index: number) => Look,
): void {
  const [{ width, height }, light] = [cells, pen.globalAlpha];
  const hasText = height >= 11 && width >= (block.kinds ? 11 : 22);
  for (const index of range(sizeOf(block))) {
    const [[column, row], { colour, level, text }] = [cellOf(block, index), look(index)];
    const [x, y] = [cells.x + column * width, cells.y + row * height];
    Object.assign(pen, { fillStyle: GROUND, globalAlpha: light }).fillRect(x, y, width - 1, height - 1);
    Object.assign(pen, { fillStyle: colour, globalAlpha: level * light }).fillRect(x, y, width - 1, height - 1);
    Object.assign(pen, { fillStyle: level > 0.6 ? "#0a0e19" : "#f2f5fb", globalAlpha: light });
    if (hasText && text) pen.fillText(text, x + width / 2, y + height / 2, width - 2);
  }
}

/** Draw a block as an image with a pixel per cell, since thousands of rectangles are slow. Planes are stacked. */
function drawSmallCells(
  pen: CanvasRenderingContext2D,
  block: PlacedBlock,
  cells: Cells,
  look: (index: number) => Look,
): void {
  const { rows, columns, planes } = block;
  const image = new ImageData(columns, rows * planes);
  const pixels = new DataView(image.data.buffer);
  for (const index of range(sizeOf(block))) {
    const { colour, level } = look(index);
    const pixel = (index % planes) * rows * columns + Math.floor(index / planes);
    pixels.setUint32(4 * pixel, 256 * Number.parseInt(colour.slice(1), 16) + Math.round(255 * level));
  }
  const picture = new OffscreenCanvas(image.width, image.height);
  picture.getContext("2d", { willReadFrequently: true })?.putImageData(image, 0, 0);
  Object.assign(pen, { fillStyle: GROUND, imageSmoothingEnabled: false });
  for (const plane of range(planes)) {
    const [column, row] = cellOf(block, plane);
    const corner = [cells.x + column * cells.width, cells.y + row * cells.height] as const;
    const size = [columns * cells.width, rows * cells.height] as const;
    pen.fillRect(...corner, ...size);
    pen.drawImage(picture, 0, plane * rows, columns, rows, ...corner, ...size);
  }
}

export function drawBlock(
  pen: CanvasRenderingContext2D,
  block: PlacedBlock,
  contents: Contents,
  colour: string,
  project: (place: Vector3) => Vector2,
): void {
  const { area, cell } = block;
  const corner = project(new Vector3(area.left, area.top, 0));
  const { x: width, y: height } = project(new Vector3(area.left + cell.width, area.top - cell.height, 0)).sub(corner);
  Object.assign(pen, { font: "600 10px system-ui, sans-serif", textAlign: "center", textBaseline: "middle" });
  pen.globalAlpha = contents.isBlind ? 0.3 : 1;
  const drawCells = Math.min(width, height) > 5 && sizeOf(block) <= MOST_LARGE_CELLS ? drawLargeCells : drawSmallCells;
  drawCells(pen, block, { x: corner.x, y: corner.y, width, height }, looks(block, contents));
  pen.fillStyle = colour;
  for (const [column, field] of (width >= 16 && block.fields ? block.fields : []).entries()) {
    pen.fillText(field, corner.x + (column + 0.5) * width, corner.y - FIELDS / 2, width - 2);
  }
  const whole = (width * area.width) / cell.width;
  pen.font = "700 12px system-ui, sans-serif";
  pen.fillText(
    block.name,
    corner.x + whole / 2,
    corner.y - TITLE / 2 - (block.fields ? FIELDS : 0),
    Math.max(whole, 70),
  );
}
