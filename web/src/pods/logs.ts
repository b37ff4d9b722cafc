import { el, tinted } from "../shell/dom";
import { type Game, type Log, POD_COLOURS } from "./protocol";

/** What each outside bot was told on a turn, and what it said. */
export class Logs {
  readonly element = Object.assign(el("div", "logs"), { hidden: true });
  private shown = "";

  /** The logs of a `forfeit` are of the turn after, which was never played. */
  show({ names }: Game, turn: number, logs: Log[], forfeit: Log[]): void {
    if (this.shown === JSON.stringify([logs, forfeit])) return;
    this.shown = JSON.stringify([logs, forfeit]);
    this.element.hidden = !logs.length && !forfeit.length;
    const part = (title: string, text: string) => el("div", "", el("h3", "", title), el("pre", "", text));
    const section = ({ team, input, output, stderr }: Log, when: string) => {
      const parts = [part(`Input${when}`, input), part("Output", output.join("\n")), part("Stderr", stderr)];
      return tinted(el("section", "", el("b", "clipped", names[team]), ...parts), POD_COLOURS[2 * team]);
    };
    this.element.replaceChildren(
      ...forfeit.map((log) => section(log, ` of turn ${turn + 1}`)),
      ...logs.map((log) => section(log, forfeit.length ? ` of turn ${turn}` : "")),
    );
  }
}
