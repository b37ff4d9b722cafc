import { el, tinted } from "../shell/dom";
import { type Game, type Log, POD_COLOURS } from "./protocol";

/** What each outside bot was told on a turn, and what it said. */
export class Logs {
  readonly element = Object.assign(el("div", "logs"), { hidden: true });
  private shown = "";

  show({ names }: Game, logs: Log[]): void {
    if (this.shown === JSON.stringify(logs)) return;
    this.shown = JSON.stringify(logs);
    this.element.hidden = !logs.length;
    const part = (title: string, text: string) => el("div", "", el("h3", "", title), el("pre", "", text));
    this.element.replaceChildren(
      ...logs.map(({ team, input, output, stderr }) => {
        const parts = [part("Input", input), part("Output", output.join("\n")), part("Stderr", stderr)];
        return tinted(el("section", "", el("b", "clipped", names[team]), ...parts), POD_COLOURS[2 * team]);
      }),
    );
  }
}
