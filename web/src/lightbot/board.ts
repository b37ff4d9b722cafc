/** Editing a board, and its text. */

import { type Board, has, type Tile } from "./protocol";

export const TOOLS = ["raise", "lower", "lamp", "robot"] as const;
export type Tool = (typeof TOOLS)[number];

const FACINGS = ["north", "east", "south", "west"];
const MOST_TILES = 64;

export function boardText({ heights, lamps, start, facing }: Board): string {
  const cell = (height: number | null, tile: Tile) =>
    height === null ? "." : `${height}${has(lamps, tile) ? "*" : ""}${has([start], tile) ? "@" : ""}`;
  const rows = heights.map((cells, row) =>
    cells
      .map((height, column) => cell(height, [row, column]).padEnd(3))
      .join(" ")
      .trimEnd(),
  );
  return `facing: ${FACINGS[facing]}\n${rows.join("\n")}\n`;
}

/** Lowering the floor makes a hole, and a second click on the robot turns it. */
export function applyTool(board: Board, tool: Tool, tile: Tile): void {
  const [[row, column], isStart] = [tile, has([board.start], tile)];
  const [height, others] = [board.heights[row][column], board.lamps.filter((lamp) => !has([tile], lamp))];
  if (tool === "raise") board.heights[row][column] = height === null ? 0 : height + 1;
  else if (height === null) return;
  else if (tool === "lamp") board.lamps = has(board.lamps, tile) ? others : [...others, tile];
  else if (tool === "robot") Object.assign(board, { start: tile, facing: (board.facing + Number(isStart)) % 4 });
  else if (height > 0) board.heights[row][column] = height - 1;
  else if (!isStart) [board.heights[row][column], board.lamps] = [null, others];
}

/** Add or remove rows and columns at the south and east edges. Gives the reason if that cannot be done. */
export function resize(board: Board, rows: number, columns: number): string | undefined {
  const [down, across] = [board.heights.length + rows, board.heights[0].length + columns];
  if (down <= board.start[0] || across <= board.start[1]) return "The robot stands there. Move it first.";
  if (Math.max(down, across) > MOST_TILES) return `A board has at most ${MOST_TILES} × ${MOST_TILES} tiles.`;
  board.heights = Array.from({ length: down }, (_, row) =>
    Array.from({ length: across }, (_, column) =>
      board.heights[row]?.[column] === undefined ? 0 : board.heights[row][column],
    ),
  );
  board.lamps = board.lamps.filter(([row, column]) => row < down && column < across);
}
