import { button, el, input, setText } from "../shell/dom";
import { range } from "../shell/maths";
import type { Shell } from "../shell/shell";
import type { Step } from "./protocol";
import { isSame, ROUTINES, type Routines, type Work } from "./work";

const COMMANDS: Record<string, [sign: string, job: string]> = {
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
  readonly palette = el("div", "slots palette");
  readonly text = input({ type: "text", ariaLabel: "Program as text", spellcheck: false });
  private routines: Routines = [[], [], []];
  private buttons: HTMLElement[][] = [];
  private isStale = false;
  private cursor = { routine: 0, slot: 0 };

  constructor(
    private readonly shell: Shell,
    private readonly changed: (routines: Routines) => void,
  ) {
    const commands = [..."FJLRX12"].map((letter) => {
      const [sign, job] = COMMANDS[letter];
      const element = shell.command(sign, letter.toLowerCase(), job, () => this.add(letter));
      element.dataset.letter = Number(letter) ? "" : letter;
      return element;
    });
    commands.push(shell.command("⌫", "backspace", "Remove a command", () => this.remove(), "delete"));
    for (const element of commands) element.className = "slot";
    this.palette.append(...commands);
    shell.keys.bind(["n"], "Go to the next routine", () =>
      this.point((this.cursor.routine + 1) % ROUTINES.length, Number.POSITIVE_INFINITY),
    );
  }

  /** Show the program. The cursor stays in its routine, at the same distance from the routine's end. */
  show({ programText, routines, isProgramStale }: Work): void {
    if (this.text.value !== programText) this.text.value = programText;
    this.isStale = isProgramStale;
    if (isSame(routines, this.routines)) return;
    const { routine, slot } = this.cursor;
    const growth = routines[routine].length - this.routines[routine].length;
    this.routines = routines;
    this.point(routine, Math.max(slot + growth, 0));
  }

  setSlots(slots: number[]): void {
    this.buttons = slots.map((count, routine) =>
      range(count).map((slot) => button("", () => this.point(routine, slot), "slot")),
    );
    this.element.replaceChildren(
      ...this.buttons.flatMap((row, routine) => [el("h3", "", ROUTINES[routine]), el("div", "slots", ...row)]),
    );
    this.point(0, this.routines[0].length);
  }

  private add(command: string): void {
    const { routine, slot } = this.cursor;
    if (this.routines[routine].length < this.buttons[routine]?.length) this.splice(slot, 0, command);
    else this.shell.notify(`${ROUTINES[routine]} is full. Remove a command, or click a slot of another routine.`);
  }

  /** Remove the marked command, or the routine's last command if the cursor is at the end. */
  private remove(): void {
    const { routine, slot } = this.cursor;
    this.splice(Math.min(slot, this.routines[routine].length - 1), 1);
  }

  private splice(slot: number, removed: number, ...added: string[]): void {
    if (this.isStale) {
      this.shell.notify("The slots do not show the program that you typed. Mend its text first, or press Undo.");
      return;
    }
    const { routine } = this.cursor;
    this.routines = structuredClone(this.routines);
    this.routines[routine].splice(slot, removed, ...added);
    this.point(routine, this.cursor.slot + added.length);
    this.changed(this.routines);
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
