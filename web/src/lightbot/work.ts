/** What the person has made. */

import { boardText } from "./board";
import type { Board } from "./protocol";

export const ROUTINES = ["main", "f1", "f2"];

/** The commands of each routine. */
export type Routines = string[][];

/**
 * The two texts are what is run, just as they stand in their fields. `board` and `routines` are their pictures, and
 * stay as they were while a text cannot be read.
 */
export interface Work {
  boardText: string;
  programText: string;
  recursion: boolean;
  board: Board;
  routines: Routines;
  /** Where the board came from. */
  origin: { name: string; isBuiltIn: boolean; text: string };
}

export const drawn = (board: Board) => ({ board, boardText: boardText(board) });

export const built = (routines: Routines) => ({
  routines,
  programText: routines.map((body, routine) => [`${ROUTINES[routine]}:`, ...body].join(" ")).join(" | "),
});

/** Of a program as the server writes it. */
export const routinesOf = (program: string): Routines =>
  program.split("|").map((section) => section.trim().split(" ").slice(1));

export const isEdited = (work: Work) => work.boardText !== work.origin.text;

/** The built-in board that it is, if any. */
export const builtInName = (work: Work) => (work.origin.isBuiltIn && !isEdited(work) ? work.origin.name : undefined);

export const isSame = (one: unknown, other: unknown) => JSON.stringify(one) === JSON.stringify(other);
