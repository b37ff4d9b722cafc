import { button, el, input, setText } from "../shell/dom";
import { range } from "../shell/maths";
import type { Step } from "./protocol";

const ROUTINES = ["main", "f1", "f2"];

export const COMMANDS: Record<string, [sign: string, job: string]> = {
  F: ["↑", "Add: forward"],
  J: ["⤴", "Add: jump"],
  L: ["↶", "Add: turn left"],
  R: ["↷", "Add: turn right"],
  X: ["✦", "Add: light"],
  1: ["f1", "Add: call f1"],
  2: ["f2", "Add: call f2"],
};

/** The three routines as rows of slots. A command goes in before the marked slot. */
export class ProgramEditor {
  readonly element = el("div", "details");
  readonly text = input({ type: "text", ariaLabel: "Program as text", spellcheck: false });
  private routines: string[][] = [[], [], []];
  private buttons: HTMLElement[][] = [];
  private cursor = { routine: 0, slot: 0 };

  constructor(private readonly changed: () => void) {}

  get program(): string {
    return this.routines.map((body, routine) => [`${ROUTINES[routine]}:`, ...body].join(" ")).join(" | ");
  }

  /** As the server writes it. */
  set program(text: string) {
    if (text === this.program) return;
    this.routines = text.split("|").map((section) => section.trim().split(" ").slice(1));
    this.point(0, this.routines[0].length);
  }

  get length(): number {
    return this.routines.flat().length;
  }

  setSlots(slots: number[]): void {
    this.buttons = slots.map((count, routine) =>
      range(count).map((slot) => button("", () => this.point(routine, slot), "slot")),
    );
    this.element.replaceChildren(
      ...this.buttons.flatMap((row, routine) => [el("h3", "", ROUTINES[routine]), el("div", "slots", ...row)]),
    );
    this.point(0, 0);
  }

  add(command: string): void {
    const { routine, slot } = this.cursor;
    if (this.routines[routine].length === this.buttons[routine]?.length) return;
    this.routines[routine].splice(slot, 0, command);
    this.point(routine, slot + 1);
    this.changed();
  }

  /** The marked command, or at the end of a routine its last. */
  remove(): void {
    const { routine, slot } = this.cursor;
    this.routines[routine].splice(Math.min(slot, this.routines[routine].length - 1), 1);
    this.point(routine, slot);
    this.changed();
  }

  nextRoutine(): void {
    this.point((this.cursor.routine + 1) % ROUTINES.length, Number.POSITIVE_INFINITY);
  }

  light(running: Step["slots"]): void {
    for (const [routine, row] of this.buttons.entries()) {
      for (const [slot, element] of row.entries()) {
        const depth = running.findLastIndex((place) => place[0] === routine && place[1] === slot);
        element.classList.toggle("running", depth >= 0 && depth === running.length - 1);
        element.classList.toggle("calling", depth >= 0);
      }
    }
  }

  private point(routine: number, slot: number): void {
    this.cursor = { routine, slot: Math.min(slot, this.routines[routine].length) };
    this.text.value = this.program;
    for (const [number, row] of this.buttons.entries()) {
      for (const [place, element] of row.entries()) {
        const command = this.routines[number][place];
        setText(element, command ? COMMANDS[command][0] : "");
        element.ariaLabel = `${ROUTINES[number]} slot ${place + 1}: ${command ?? "empty"}`;
        element.dataset.letter = Number(command) ? "" : (command ?? "");
        element.classList.toggle("marked", number === routine && place === Math.min(this.cursor.slot, row.length - 1));
      }
    }
  }
}
