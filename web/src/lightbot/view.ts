import "./style.css";
import { Connection } from "../shell/connection";
import { button, eachFrame, el, field, input, setOptions, setPressed, setText } from "../shell/dom";
import { addPacing } from "../shell/pacing";
import type { Opening, Shell, World } from "../shell/shell";
import { readUpload } from "../shell/upload";
import { applyTool, boardText, resize, TOOLS, type Tool } from "./board";
import { COMMANDS, ProgramEditor } from "./editor";
import { Isometric } from "./isometric";
import type { Board, LightbotStream, Outcome, Question, Step } from "./protocol";
import { describeRun, describeSearch } from "./verdicts";

const STEPS_PER_SECOND = 3.5;
const EMPTY_PROGRAM = "main: | f1: | f2:";

class LightbotView {
  private readonly stream: LightbotStream;
  private readonly editor = new ProgramEditor(() => this.ask("run"));
  private readonly picture = new Isometric((tile) => this.edit((board) => applyTool(board, this.tool, tile)));
  private readonly names = el("select");
  private readonly text = Object.assign(el("textarea", "board-text"), { spellcheck: false, wrap: "off" });
  private readonly recursion = input({ type: "checkbox" });
  private readonly verdict = el("p", "verdict");
  private readonly advice = el("p", "advice");
  private readonly reveal = button("Show it", () => this.ask("run", this.shorter));
  private readonly stop = button("Stop", () => this.ask("stop"));
  private board?: Board;
  private tool: Tool = "raise";
  private steps: Step[] = [];
  private outcome?: Outcome;
  private shorter = "";
  private asked = "";
  private time = 0;

  constructor(
    private readonly shell: Shell,
    opening: Opening,
  ) {
    const stream: LightbotStream = new Connection(shell, "lightbot");
    this.stream = stream;
    shell.tool("Run", "enter", "Run the program from the start", () => {
      setPace({ paused: false });
      this.ask("run");
    });
    const setPace = addPacing(shell, stream, () => Object.assign(this, { time: Math.floor(this.time) + 1 }));
    shell.stage.append(this.boardPanel(), el("div", "centre", this.picture.canvas, this.verdict), this.programPanel());
    stream.onOpen = () =>
      this.board ? this.ask("run") : stream.send({ type: "load", board: opening.board ?? "tower" });
    stream.start({
      board: ({ board, names, slots }) => {
        setOptions(
          this.names,
          [...new Set([...names, board.name])].map((name) => new Option(name, name)),
          board.name,
        );
        [this.board, this.editor.program] = [
          board,
          this.board && !names.includes(board.name) ? this.editor.program : EMPTY_PROGRAM,
        ];
        this.editor.setSlots(slots);
        this.edit(() => {});
      },
      ran: (run) => {
        if (run.asked !== this.asked) return; // more has been typed since
        [this.steps, this.outcome, this.time, this.editor.program] = [run.steps, run, 0, run.program];
      },
      unfit: ({ text }) => {
        [this.steps, this.outcome, this.stop.hidden] = [[], undefined, true];
        setText(this.verdict, text[0].toUpperCase() + text.slice(1));
      },
      frame: (news) => {
        setText(this.advice, describeSearch(news, this.outcome));
        const isBetter = news.solved && (!this.outcome?.solved || news.length < this.outcome.length);
        [this.shorter, this.stop.hidden, this.reveal.hidden] = [
          news.program,
          news.done,
          news.search === "evolve" || !isBetter,
        ];
        if (news.search === "evolve")
          [this.steps, this.outcome, this.time, this.editor.program] = [
            news.steps,
            news,
            news.program === this.editor.program ? this.time : 0,
            news.program,
          ];
      },
    });
    eachFrame((seconds) => this.draw(seconds));
  }

  private boardPanel(): HTMLElement {
    const [file, entry] = [input({ type: "file" }), input({ type: "number", min: "0", value: "0" })];
    const upload = (chosen?: File) =>
      chosen &&
      readUpload(chosen).then(
        (board) => this.stream.send({ type: "load", board, entry: entry.valueAsNumber || 0 }),
        (error) => this.shell.notify(error.message),
      );
    file.onchange = entry.onchange = () => upload(file.files?.[0]);
    this.text.onchange = () => {
      entry.value = "0";
      upload(new File([this.text.value], "typed"));
    };
    this.names.onchange = () => {
      this.names.blur();
      this.stream.send({ type: "load", board: this.names.value });
    };
    const tools = TOOLS.map((tool) =>
      button(tool, () => {
        this.tool = tool;
        for (const [index, other] of TOOLS.entries()) setPressed(tools[index], other === tool);
      }),
    );
    setPressed(tools[0], true);
    const sizes = { "+ row": [1, 0], "− row": [-1, 0], "+ column": [0, 1], "− column": [0, -1] };
    const sizers = Object.entries(sizes).map(([name, [rows, columns]]) =>
      button(name, () => this.edit((board) => resize(board, rows, columns))),
    );
    return el(
      "section",
      "sidebar",
      field("Board", this.names),
      el("h3", "", "Click a tile to"),
      el("div", "pairs", ...tools),
      el("h3", "", "Size"),
      el("div", "pairs", ...sizers),
      field("As text, to copy or change", this.text),
      field("Open a board or a JSON map file", file),
      field("Which map of the file", entry),
    );
  }

  private programPanel(): HTMLElement {
    const { shell, editor } = this;
    const palette = [..."FJLRX12"].map((letter) => {
      const [sign, job] = COMMANDS[letter];
      const element = shell.command(sign, letter.toLowerCase(), job, () => editor.add(letter));
      element.dataset.letter = Number(letter) ? "" : letter;
      return element;
    });
    palette.push(shell.command("⌫", "backspace", "Remove a command", () => editor.remove(), "delete"));
    for (const element of palette) element.className = "slot";
    shell.keys.bind(["n"], "Go to the next routine", () => editor.nextRoutine());
    editor.text.onchange = () => this.ask("run", editor.text.value);
    this.recursion.onchange = () => this.ask("run");
    this.stop.hidden = this.reveal.hidden = true;
    const evolve = shell.command("Evolve", "e", "Evolve a program", () => this.ask("evolve"));
    const prove = shell.command("Is mine the shortest?", "s", "Prove whether a shorter program wins", () =>
      this.ask("solve"),
    );
    evolve.className = prove.className = "primary";
    return el(
      "section",
      "sidebar",
      el("div", "slots palette", ...palette),
      editor.element,
      editor.text,
      el("label", "faint", this.recursion, " Allow recursion"),
      el("div", "row", evolve, prove, this.stop),
      el("div", "spread", this.advice, this.reveal),
    );
  }

  private edit(change: (board: Board) => void): void {
    if (!this.board) return;
    change(this.board);
    [this.text.value, this.steps] = [boardText(this.board), []];
    this.ask("run");
  }

  private ask(type: Question, program = this.editor.program): void {
    if (!this.board) return;
    this.asked = program;
    const searches = type === "evolve" || type === "solve";
    if (type !== "stop") setText(this.advice, searches ? "Searching…" : "");
    [this.stop.hidden, this.reveal.hidden] = [!searches, true];
    this.stream.send({ type, board: boardText(this.board), program, recursion: this.recursion.checked });
  }

  private draw(seconds: number): void {
    const [{ board, steps, outcome }, { paused, speed }] = [this, this.stream.pace];
    if (!board) return;
    this.time = Math.min(this.time + (paused ? 0 : seconds * speed * STEPS_PER_SECOND), steps.length);
    const at = (number: number): Step =>
      steps[number - 1] ?? { slots: [], pose: [...board.start, board.facing], lit: [] };
    const number = Math.ceil(this.time);
    this.picture.draw(board, at(number - 1), at(number), 1 - (number - this.time));
    this.editor.light(at(number).slots);
    if (!outcome) return;
    const hint = "Build a program that lights every blue tile, or press Evolve.";
    setText(
      this.verdict,
      !outcome.length ? hint : this.time < steps.length ? `Running ${outcome.length} commands…` : describeRun(outcome),
    );
  }
}

export const lightbot: World = {
  name: "lightbot",
  title: "Lightbot",
  about: "Program a robot to light every lamp. Evolve a short program, and prove that none is shorter.",
  colour: "#ff9a62",
  open: (shell, opening) => new LightbotView(shell, opening),
};
