import { el, setText, tinted } from "../shell/dom";
import { type Game, type Log, POD_COLOURS } from "./protocol";

/** A titled text that keeps its scroll position from turn to turn. If scrolled to the end, it stays at the end. */
class Pane {
  private readonly title = el("h3", "clipped");
  private readonly text = el("pre");
  readonly element = el("div", "", this.title, this.text);
  private wantedTop: number;
  /** The scroll position that `show` reached, which is less than `wantedTop` if the text is too short. */
  private shownTop = 0;

  constructor(startsAtEnd = false) {
    const { text } = this;
    this.wantedTop = startsAtEnd ? Infinity : 0;
    text.onscroll = () => {
      if (text.scrollTop === this.shownTop) return;
      const isAtEnd = text.scrollTop + text.clientHeight >= text.scrollHeight - 1;
      this.wantedTop = isAtEnd ? Infinity : text.scrollTop;
      this.shownTop = text.scrollTop;
    };
  }

  show(title: string, text: string): void {
    setText(this.title, title);
    setText(this.text, text);
    this.text.scrollTop = Math.min(this.wantedTop, this.text.scrollHeight);
    this.shownTop = this.text.scrollTop;
  }
}

/** One team's log. A forfeit's stderr starts at its end, where a traceback names the error. */
class Section {
  private readonly name = el("b", "clipped");
  private readonly input = new Pane();
  private readonly output = new Pane();
  private readonly stderr: Pane;
  readonly element: HTMLElement;

  constructor(team: number, isForfeit: boolean) {
    this.stderr = new Pane(isForfeit);
    const panes = el("div", "panes", this.input.element, this.output.element, this.stderr.element);
    this.element = tinted(el("section", "", this.name, panes), POD_COLOURS[2 * team]);
  }

  show(name: string, { input, output, stderr }: Log, when: string): void {
    setText(this.name, `${name}${when}`);
    this.input.show("Input", input);
    this.output.show("Output", output.join("\n"));
    this.stderr.show("Stderr", stderr);
  }
}

/** What each outside bot was told on a turn, and what it said. */
export class Logs {
  readonly element = Object.assign(el("div", "logs"), { hidden: true });
  private readonly ofTurn = [0, 1].map((team) => new Section(team, false));
  private readonly ofForfeit = [0, 1].map((team) => new Section(team, true));
  private shown = "";

  /** Show a turn's logs. `forfeit` has the logs of the following turn, which was never played. */
  show({ names }: Game, turn: number, logs: Log[], forfeit: Log[]): void {
    if (this.shown === JSON.stringify([names, logs, forfeit])) return;
    this.shown = JSON.stringify([names, logs, forfeit]);
    const parts = [
      ...forfeit.map((log) => ({ log, section: this.ofForfeit[log.team], when: `, turn ${turn + 1}` })),
      ...logs.map((log) => ({ log, section: this.ofTurn[log.team], when: forfeit.length ? `, turn ${turn}` : "" })),
    ];
    this.element.hidden = !parts.length;
    const elements = parts.map(({ section }) => section.element);
    const { children } = this.element;
    // Putting an element back would take its scroll bar from someone who is dragging it.
    if (elements.length !== children.length || elements.some((element, index) => element !== children[index]))
      this.element.replaceChildren(...elements);
    for (const { log, section, when } of parts) section.show(names[log.team], log, when);
  }
}
