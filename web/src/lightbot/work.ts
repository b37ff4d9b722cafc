/** What the person has made. */

import { boardText } from "./board";
import type { Board } from "./protocol";

export const ROUTINES = ["main", "f1", "f2"];

/** The commands of each routine. */
export type Routines = string[][];

/**
 * The two texts are what is run, exactly as typed. `board` and `routines` are their parsed forms, or "pictures". A
 * picture keeps its old value while its text cannot be read.
 */
export interface Work {
  boardText: string;
  programText: string;
  recursion: boolean;
  board: Board;
  routines: Routines;
  /** Whether a picture is of an older text. A click on it would then overwrite what was typed. */
  isBoardStale: boolean;
  isProgramStale: boolean;
  /** Where the board came from. */
  origin: { name: string; isBuiltIn: boolean; text: string };
}

export const drawn = (board: Board) => ({ board, boardText: boardText(board), isBoardStale: false });

export const built = (routines: Routines) => ({
  routines,
  isProgramStale: false,
  programText: routines.map((body, routine) => [`${ROUTINES[routine]}:`, ...body].join(" ")).join(" | "),
});

/** The routines of a program, in the format that the server writes. */
export const routinesOf = (program: string): Routines =>
  program.split("|").map((section) => section.trim().split(" ").slice(1));

/** The pictures that the server has made of the texts. */
export const pictured = (board: Board | null, program: string | null): Partial<Work> => ({
  ...(board && { board, isBoardStale: false }),
  ...(program && { routines: routinesOf(program), isProgramStale: false }),
});

export const isEdited = (work: Work) => work.boardText !== work.origin.text;

/** The name of the built-in board, if the work is one and is unedited. */
export const builtInName = (work: Work) => (work.origin.isBuiltIn && !isEdited(work) ? work.origin.name : undefined);

export const isSame = (one: unknown, other: unknown) => JSON.stringify(one) === JSON.stringify(other);
