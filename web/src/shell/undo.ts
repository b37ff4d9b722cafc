import type { Shell } from "./shell";

const DEPTH = 100;

/** The undo and redo stacks, with the nearest version last. They are plain data, so that a `Place` can keep them. */
export interface Versions<Work> {
  past: Work[];
  future: Work[];
}

/** Undo and Redo in the top bar, for work that is plain data. */
export class Undo<Work> {
  private kept: Versions<Work> = { past: [], future: [] };
  private readonly buttons: Record<keyof Versions<Work>, HTMLButtonElement>;

  constructor(
    shell: Shell,
    private readonly current: () => Work,
    private readonly restore: (work: Work) => void,
  ) {
    this.buttons = {
      past: shell.tool("Undo", "z", "Undo, also with Ctrl", () => this.move("past", "future")),
      future: shell.tool("Redo", "y", "Redo, also with Ctrl", () => this.move("future", "past")),
    };
    shell.keys.allowWithControl("z", "y");
    this.versions = this.kept;
  }

  get versions(): Versions<Work> {
    return this.kept;
  }

  set versions(versions: Versions<Work>) {
    this.kept = versions;
    for (const side of ["past", "future"] as const) this.buttons[side].disabled = !versions[side].length;
  }

  /** `work` is being replaced, and Undo will bring it back. */
  remember(work: Work): void {
    this.versions = { past: [...this.kept.past, work].slice(-DEPTH), future: [] };
  }

  private move(from: keyof Versions<Work>, to: keyof Versions<Work>): void {
    const work = this.kept[from].at(-1);
    if (work === undefined) return;
    this.versions = { ...this.kept, [from]: this.kept[from].slice(0, -1), [to]: [...this.kept[to], this.current()] };
    this.restore(work);
  }
}
