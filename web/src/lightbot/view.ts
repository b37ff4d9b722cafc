import "./style.css";
import { Connection } from "../shell/connection";
import { button, eachFrame, el, input, onEnter, setText } from "../shell/dom";
import { addPacing } from "../shell/pacing";
import { Place } from "../shell/place";
import type { Opening, Shell, World } from "../shell/shell";
import { Undo, type Versions } from "../shell/undo";
import type { Upload } from "../shell/upload";
import { applyTool } from "./board";
import { BoardPanel } from "./board-panel";
import { ProgramEditor } from "./editor";
import { Isometric } from "./isometric";
import type { Board, LightbotStream, News, Question, Search, Step, Trace, Unfit } from "./protocol";
import { describePlayback, describeRun, describeSearch } from "./verdicts";
import { built, builtInName, drawn, isSame, pictured, routinesOf, type Work } from "./work";

const STEPS_PER_SECOND = 3.5;
const FIRST_BOARD = "tower";
const STORAGE_KEY = "lightbot";
const SEARCH_NAMES = { evolve: "Evolve", solve: "The proof" };

interface Saved {
  work: Work;
  versions: Versions<Work>;
}

/** Every change ends in `rerun`, which drops the old results and asks the server again. */
class LightbotView {
  private readonly stream: LightbotStream;
  private readonly place = new Place<Saved>("lightbot", (saved) => this.restore(saved));
  private readonly undo: Undo<Work>;
  private readonly boards: BoardPanel;
  private readonly editor: ProgramEditor;
  private readonly picture = new Isometric((tile) => this.edit((board) => applyTool(board, this.boards.tool, tile)));
  private readonly recursion = input({ type: "checkbox" });
  private readonly verdict = el("p", "verdict");
  private readonly playback = el("p", "faint playback");
  private readonly advice = el("p", "advice");
  private readonly reveal = button("Show it", () => this.change(built(routinesOf(this.shorter))));
  private readonly stop = button("Stop", () => this.work && this.stream.send(this.question("stop", this.work)));
  private work?: Work;
  private trace?: Trace;
  private search?: Search;
  private shorter = "";
  private time = 0;
  /** Changes in a row by the same author, such as a field that is typed in, are one step for Undo. */
  private author?: object;
  /** Answers count only once the server has reached the newest question. */
  private questions = { asked: 0, reached: 0 };
  private onBoard: (board: Board) => void = () => {};

  constructor(
    private readonly shell: Shell,
    opening: Opening,
  ) {
    const stream: LightbotStream = new Connection(shell, "lightbot");
    this.stream = stream;
    const run = () => {
      setPace({ paused: false });
      this.time = 0;
      if (!this.trace && !this.search) this.ask("run");
    };
    shell.tool("Run", "enter", "Run the program from the start", run);
    shell.tool("Skip", "end", "Skip to the end of the run", () => {
      this.time = this.trace?.steps.length ?? 0;
    });
    this.undo = new Undo(
      shell,
      () => this.work as Work,
      (work) => this.restore({ work, versions: this.undo.versions }),
    );
    const setPace = addPacing(shell, stream, () => Object.assign(this, { time: Math.floor(this.time) + 1 }));
    this.boards = new BoardPanel(shell, {
      load: (board, entry) => this.load(board, entry),
      edit: (change) => this.edit(change),
      type: (boardText) => this.change({ boardText, isBoardStale: true }, this.boards.text),
      run,
    });
    this.editor = new ProgramEditor(shell, (routines) => this.change(built(routines)));
    const centre = el("div", "centre", this.picture.canvas, el("div", "run-report", this.verdict, this.playback));
    shell.stage.append(this.boards.element, centre, onEnter(this.programPanel(), run));
    this.listen(opening);
    eachFrame((seconds) => this.draw(seconds));
  }

  private programPanel(): HTMLElement {
    const { shell, editor } = this;
    editor.text.oninput = () => this.change({ programText: editor.text.value, isProgramStale: true }, editor.text);
    this.recursion.onchange = () => this.change({ recursion: this.recursion.checked });
    const evolve = shell.command("Evolve", "e", "Evolve a program", () => this.ask("evolve"));
    const prove = shell.command("Is mine the shortest?", "s", "Prove whether a shorter program wins", () =>
      this.ask("solve"),
    );
    evolve.className = prove.className = "primary";
    this.setSearch(undefined);
    return el(
      "section",
      "sidebar",
      editor.palette,
      editor.element,
      editor.text,
      el("label", "faint", this.recursion, " Allow recursion"),
      el("div", "row", evolve, prove, this.stop),
      el("div", "spread", this.advice, this.reveal),
    );
  }

  private listen(opening: Opening): void {
    const { stream, questions } = this;
    const isCurrent = () => questions.reached === questions.asked;
    stream.onOpen = () => (this.work ? this.ask("run") : this.begin(opening));
    stream.onClose = () => this.search && this.setSearch(undefined, "The search was lost with the connection.");
    stream.describeReset = () => "Your board and program are kept; any search has stopped.";
    stream.start({
      board: ({ board, names, slots }) => {
        this.boards.builtIn = names;
        this.editor.setSlots(slots);
        this.onBoard(board);
      },
      ran: (trace) => {
        if (!isCurrent()) return;
        [this.trace, this.time] = [trace, 0];
        this.redraw(pictured(trace.board, trace.program));
      },
      unfit: (unfit) => isCurrent() && this.refuse(unfit),
      frame: (news) => isCurrent() && this.hear(news),
    });
  }

  /** Start with the work in this history entry, or else that of the tab's last visit if the address names no board. */
  private async begin({ board }: Opening): Promise<void> {
    const saved = this.place.state ?? (board ? undefined : JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? "null"));
    if (!saved) {
      if (!(board && (await this.load(board)))) await this.load(FIRST_BOARD);
    } else if (await this.stream.request({ type: "load", board: FIRST_BOARD })) {
      this.onBoard = () => this.restore(saved);
    }
  }

  /** Load a board. Opening a file keeps the program, since the file is often an edit of the same board. */
  private async load(source: string | Upload, entry?: number): Promise<boolean> {
    if (!(await this.stream.request({ type: "load", board: source, entry }))) {
      if (this.work) this.boards.show(this.work);
      return false;
    }
    this.onBoard = (board) => {
      const [before, isBuiltIn, picture] = [this.work, typeof source === "string", drawn(board)];
      const origin = { name: isBuiltIn ? String(source) : board.name, isBuiltIn, text: picture.boardText };
      const program = before && !isBuiltIn ? before : built([[], [], []]);
      const work = { recursion: before?.recursion ?? false, ...program, ...picture, origin };
      if (before && !isSame(before, work)) this.undo.remember(before);
      const saved = { work, versions: this.undo.versions };
      this.place.go(saved, { board: builtInName(work) });
      this.restore(saved);
    };
    return true;
  }

  private edit(change: (board: Board) => void): void {
    if (!this.work) return;
    if (this.work.isBoardStale) {
      this.shell.notify("The picture does not show the board that you typed. Mend its text first, or press Undo.");
      return;
    }
    const board = structuredClone(this.work.board);
    change(board);
    if (!isSame(board, this.work.board)) this.change(drawn(board));
  }

  private change(parts: Partial<Work>, author?: object): void {
    this.replace(parts, author);
    this.rerun();
  }

  private replace(parts: Partial<Work>, author?: object): void {
    if (!this.work || isSame(this.work, { ...this.work, ...parts })) return;
    if (!author || author !== this.author) this.undo.remember(this.work);
    this.author = author;
    this.redraw(parts);
  }

  private restore({ work, versions }: Saved): void {
    [this.work, this.undo.versions, this.author] = [work, versions, undefined];
    this.redraw({});
    this.rerun();
  }

  private redraw(parts: Partial<Work>): void {
    if (!this.work) return;
    const saved = { work: { ...this.work, ...parts }, versions: this.undo.versions };
    this.work = saved.work;
    this.boards.show(this.work);
    this.editor.show(this.work);
    this.recursion.checked = this.work.recursion;
    this.picture.canvas.classList.toggle("stale", this.work.isBoardStale);
    this.editor.element.classList.toggle("stale", this.work.isProgramStale);
    this.place.keep(saved, { board: builtInName(this.work) });
    sessionStorage.setItem(STORAGE_KEY, JSON.stringify({ ...saved, versions: { past: [], future: [] } }));
  }

  private rerun(): void {
    this.trace = undefined;
    this.ask("run");
  }

  private question(type: Question, { boardText, programText, recursion }: Work) {
    return { type, board: boardText, program: programText, recursion };
  }

  private async ask(type: "run" | Search): Promise<void> {
    const { work, stream, questions } = this;
    if (!work) return;
    if (type === this.search) return;
    if (this.search) {
      const cause = type === "run" ? "the board or the program has changed" : "one search runs at a time";
      this.shell.notify(`${SEARCH_NAMES[this.search]} has stopped, since ${cause}.`, "news");
    }
    const number = ++questions.asked;
    this.mark(undefined);
    if (!this.trace) setText(this.verdict, "");
    this.setSearch(type === "run" || !stream.isOpen ? undefined : type);
    if (!stream.isOpen) return;
    if (type !== "run") this.author = undefined;
    // A search's result is compared with the current program's, so run that program first if needed.
    const types = type === "run" || this.trace ? [type] : (["run", type] as const);
    const [first] = types.map((each) => stream.request(this.question(each, work)));
    if (await first) questions.reached = number;
    else if (number === questions.asked) this.setSearch(undefined);
  }

  private setSearch(search: Search | undefined, advice = search ? "Searching…" : ""): void {
    [this.search, this.stop.hidden, this.reveal.hidden] = [search, !search, true];
    setText(this.advice, advice);
  }

  private refuse({ text, about, board, program }: Unfit): void {
    this.trace = undefined;
    this.redraw(pictured(board, program));
    if (about === "board" || this.search !== "evolve") this.setSearch(undefined);
    this.mark(about);
    setText(this.verdict, `This ${about} cannot run: ${text}`);
  }

  private mark(unfit: Unfit["about"] | undefined): void {
    this.boards.text.ariaInvalid = String(unfit === "board");
    this.editor.text.ariaInvalid = String(unfit === "program");
  }

  private hear(news: News): void {
    this.setSearch(news.done ? undefined : news.search, describeSearch(news, this.trace));
    if (news.search === "evolve") {
      if (news.program !== this.trace?.program) this.time = 0;
      this.trace = news;
      this.mark(undefined);
      this.replace(built(routinesOf(news.program)), this.stop);
    } else if (news.solved && !(this.trace?.solved && this.trace.length <= news.length)) {
      [this.shorter, this.reveal.hidden] = [news.program, false];
    }
  }

  private draw(seconds: number): void {
    const [{ work, trace }, { paused, speed }] = [this, this.stream.pace];
    if (!work) return;
    const [{ board }, steps] = [work, trace?.steps ?? []];
    this.time = Math.min(this.time + (paused ? 0 : seconds * speed * STEPS_PER_SECOND), steps.length);
    const at = (number: number): Step =>
      steps[number - 1] ?? { slots: [], pose: [...board.start, board.facing], lit: [] };
    const number = Math.ceil(this.time);
    this.picture.draw(board, at(number - 1), at(number), 1 - (number - this.time));
    this.editor.light(at(number).slots);
    if (trace) setText(this.verdict, describeRun(trace));
    setText(this.playback, trace ? describePlayback(trace, this.time, paused) : "");
  }
}

export const lightbot: World = {
  name: "lightbot",
  title: "Lightbot",
  about: "Program a robot to light every lamp. Evolve a short program, and prove that none is shorter.",
  colour: "#ff9a62",
  open: (shell, opening) => new LightbotView(shell, opening),
};
