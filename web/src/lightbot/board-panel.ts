import { button, el, field, input, onEnter, optionsOf, setOptions, setPressed } from "../shell/dom";
import type { Shell } from "../shell/shell";
import { fileChooser, type Upload } from "../shell/upload";
import { resize, TOOLS, type Tool } from "./board";
import type { Board } from "./protocol";
import { builtInName, isEdited, type Work } from "./work";

const SIZES = { "+ row": [1, 0], "− row": [-1, 0], "+ column": [0, 1], "− column": [0, -1] };

interface Actions {
  /** Gives whether the server accepted the board. */
  load(board: string | Upload, entry?: number): Promise<boolean>;
  edit(change: (board: Board) => void): void;
  type(text: string): void;
  run(): void;
}

/** Choosing, opening, typing and resizing a board. */
export class BoardPanel {
  readonly element: HTMLElement;
  readonly text = Object.assign(el("textarea", "board-text"), { spellcheck: false, wrap: "off" });
  tool: Tool = "raise";
  builtIn: string[] = [];
  private readonly names = el("select");
  private readonly entry = input({ type: "number", min: "0", max: "1000000", value: "0", required: true });
  private file?: Upload;
  private loadedEntry = 0;

  constructor(shell: Shell, actions: Actions) {
    const open = async (file: Upload) => {
      if (!this.entry.reportValidity()) return;
      const entry = this.entry.valueAsNumber;
      this.file = file;
      if (await actions.load(file, entry)) this.loadedEntry = entry;
      this.entry.valueAsNumber = this.loadedEntry;
    };
    const chooser = fileChooser(shell, "Open a board or a JSON map file", (file) => {
      if (this.file && this.file.name !== file.name) this.forgetFile();
      open(file);
    });
    this.entry.onchange = () =>
      this.file ? open(this.file) : shell.notify("That map will be taken from the next file that you open.", "news");
    this.names.onchange = () => {
      this.names.blur();
      this.forgetFile();
      actions.load(this.names.value);
    };
    this.text.oninput = () => actions.type(this.text.value);
    const tools = TOOLS.map((tool) =>
      button(tool, () => {
        this.tool = tool;
        for (const [index, other] of TOOLS.entries()) setPressed(tools[index], other === tool);
      }),
    );
    setPressed(tools[0], true);
    const sizers = Object.entries(SIZES).map(([name, [rows, columns]]) =>
      button(name, () =>
        actions.edit((board) => {
          const obstacle = resize(board, rows, columns);
          if (obstacle) shell.notify(obstacle);
        }),
      ),
    );
    this.element = el(
      "section",
      "sidebar",
      field("Board", this.names),
      el("h3", "", "Click a tile to"),
      el("div", "pairs", ...tools),
      el("h3", "", "Size"),
      el("div", "pairs", ...sizers),
      field("As text, to copy or change", onEnter(this.text, actions.run)),
      chooser,
      field("Which map of the file, from 0", this.entry),
    );
  }

  show(work: Work): void {
    const [options, name] = [optionsOf(this.builtIn), builtInName(work)];
    const own = new Option(`${work.origin.name} (${isEdited(work) ? "edited" : "file"})`, "");
    setOptions(this.names, name ? options : [...options, own], name ?? "");
    if (this.text.value !== work.boardText) this.text.value = work.boardText;
  }

  private forgetFile(): void {
    [this.file, this.loadedEntry, this.entry.value] = [undefined, 0, "0"];
  }
}
