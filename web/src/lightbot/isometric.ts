/** The board from the south-east, with north to the upper right. */

import { el, freshContext } from "../shell/dom";
import { mix, mixAngles, range, TURN } from "../shell/maths";
import { type Board, has, type Step, type Tile } from "./protocol";

const RISE = 0.36; // the height of one level, where a tile is 2 wide
const BASE = 0.8; // levels of plinth below height 0
const FACES = {
  tile: ["#aab6d3", "#66739a", "#4d587c"],
  dark: ["#3d7dff", "#66739a", "#4d587c"],
  lit: ["#ffe14d", "#8f8a7a", "#6d6a68"],
};

type Pen = CanvasRenderingContext2D;

const project = (row: number, column: number, height: number): [number, number] => [
  column - row,
  (column + row) / 2 - RISE * height,
];

function polygon(corners: number[][]): Path2D {
  return new Path2D(`M${corners.map(([row, column, height]) => project(row, column, height)).join("L")}Z`);
}

function faces(row: number, column: number, height: number): Path2D[] {
  const [north, south, west, east] = [row - 0.5, row + 0.5, column - 0.5, column + 0.5];
  return [
    polygon([
      [north, west, height],
      [north, east, height],
      [south, east, height],
      [south, west, height],
    ]),
    polygon([
      [south, west, height],
      [south, east, height],
      [south, east, -BASE],
      [south, west, -BASE],
    ]),
    polygon([
      [north, east, height],
      [south, east, height],
      [south, east, -BASE],
      [north, east, -BASE],
    ]),
  ];
}

function drawRobot(pen: Pen, row: number, column: number, height: number, angle: number, hop: number): void {
  const ahead = (distance: number, turn = 0) => [
    row - distance * Math.cos(angle + turn),
    column + distance * Math.sin(angle + turn),
    height,
  ];
  const blob = (colour: string, x: number, y: number, width: number, tall: number) => {
    pen.fillStyle = colour;
    pen.beginPath();
    pen.roundRect(x - width / 2, y - tall / 2, width, tall, 0.45 * Math.min(width, tall));
    pen.fill();
  };
  pen.fillStyle = "#ff7a45";
  pen.fill(polygon([ahead(0.47), ahead(0.3, 0.8), ahead(0.3, -0.8)]));
  const [x, ground] = project(row, column, height);
  blob("#10131c55", x, ground, 0.62, 0.26);
  const y = ground - hop;
  for (const side of [-1, 1]) blob("#39425a", x + 0.14 * side, y - 0.1, 0.18, 0.26);
  blob("#ff7a45", x, y - 0.42, 0.56, 0.52);
  blob("#39425a", x, y - 1.2, 0.04, 0.24);
  blob("#ffe14d", x, y - 1.33, 0.14, 0.14);
  blob("#f6f8fd", x, y - 0.9, 0.66, 0.48);
  for (const turn of [-0.42, 0.42]) {
    const [across, nearness] = project(-Math.cos(angle + turn), Math.sin(angle + turn), 0);
    if (nearness > 0.05) blob("#10131c", x + 0.19 * across, y - 0.93 + 0.08 * nearness, 0.1, 0.17);
  }
}

export class Isometric {
  readonly canvas = el("canvas", "fill puzzle");
  pointed?: Tile;
  private outlines: [Tile, Path2D[]][] = [];
  private view = new DOMMatrix();

  constructor(click: (tile: Tile) => void) {
    this.canvas.onpointermove = (event) => Object.assign(this, { pointed: this.tileAt(event) });
    this.canvas.onpointerleave = () => Object.assign(this, { pointed: undefined });
    this.canvas.onclick = (event) => {
      const tile = this.tileAt(event);
      if (tile) click(tile);
    };
  }

  /** The robot is `share` of the way from one step to the next. */
  draw(board: Board, before: Step, after: Step, share: number): void {
    const pen = freshContext(this.canvas);
    this.frame(pen, board);
    const [row, column] = [0, 1].map((axis) => mix(before.pose[axis], after.pose[axis], share));
    const [from, to] = [before, after].map(({ pose }) => board.heights[pose[0]]?.[pose[1]] ?? 0);
    const robotDepth = Math.max(before.pose[0] + before.pose[1], after.pose[0] + after.pose[1]);
    Object.assign(pen, { lineWidth: 0.025, lineJoin: "round" });
    this.outlines = [];
    for (const depth of range(board.heights.length + board.heights[0].length)) {
      for (const [down, cells] of board.heights.entries()) {
        if (cells[depth - down] !== undefined)
          this.drawTile(pen, board, [down, depth - down], share > 0.4 ? after.lit : before.lit);
      }
      if (depth !== robotDepth) continue;
      const angle = mixAngles((before.pose[2] * TURN) / 4, (after.pose[2] * TURN) / 4, share);
      drawRobot(pen, row, column, mix(from, to, share), angle, from === to ? 0 : 0.55 * Math.sin(Math.PI * share));
    }
  }

  private drawTile(pen: Pen, board: Board, tile: Tile, lit: Tile[]): void {
    const height = board.heights[tile[0]][tile[1]];
    const [paths, isPointed] = [
      faces(...tile, height ?? 0).slice(0, height === null ? 1 : 3),
      this.pointed && has([this.pointed], tile),
    ];
    const colours = FACES[has(lit, tile) ? "lit" : has(board.lamps, tile) ? "dark" : "tile"];
    this.outlines.unshift([tile, paths]);
    for (const [face, path] of paths.entries()) {
      Object.assign(pen, { fillStyle: colours[face], strokeStyle: height === null ? "#ffffff12" : "#1a2138" });
      if (height !== null) pen.fill(path);
      pen.stroke(path);
    }
    pen.strokeStyle = "#1a213866";
    for (const level of range(Math.min(height ?? 0, 40))) {
      const [row, column] = tile;
      pen.stroke(
        new Path2D(
          `M${project(row + 0.5, column - 0.5, level)}L${project(row + 0.5, column + 0.5, level)}L${project(row - 0.5, column + 0.5, level)}`,
        ),
      );
    }
    Object.assign(pen, {
      shadowColor: "#ffe14d",
      shadowBlur: colours === FACES.lit ? 36 : 0,
      fillStyle: isPointed ? "#ffffff55" : "#ffe14d",
    });
    if (isPointed || colours === FACES.lit) pen.fill(paths[0]);
    pen.shadowBlur = 0;
  }

  private frame(pen: Pen, { heights }: Board): void {
    const [rows, columns, { clientWidth, clientHeight }] = [heights.length, heights[0].length, this.canvas];
    const top =
      Math.min(
        ...heights.flatMap((cells, row) => cells.map((height, column) => project(row, column, height ?? 0)[1])),
      ) - 1.7;
    const bottom = project(rows, columns, -BASE)[1];
    const scale = Math.min(clientWidth / (rows + columns + 0.6), clientHeight / (bottom - top + 0.6), 110);
    const [x, y] = [(clientWidth - scale * (columns - rows)) / 2, (clientHeight - scale * (top + bottom)) / 2];
    this.view = new DOMMatrix([scale, 0, 0, scale, x, y]);
    pen.transform(scale, 0, 0, scale, x, y);
  }

  private tileAt({ offsetX, offsetY }: MouseEvent): Tile | undefined {
    const [{ x, y }, pen] = [
      this.view.inverse().transformPoint({ x: offsetX, y: offsetY }),
      this.canvas.getContext("2d"),
    ];
    pen?.resetTransform();
    return this.outlines.find(([, paths]) => paths.some((path) => pen?.isPointInPath(path, x, y)))?.[0];
  }
}
