import { button, el, setText } from "../../shell/dom";
import { type Entrant, type Frame, ranking } from "../protocol";
import { badge } from "./badge";
import { lapTime } from "./standings";

const ordinal = (place: number) => `${place}${["st", "nd", "rd"][place - 1] ?? "th"}`;

/** The results, shown once the person has finished, or the winner if no person races. They fill as others finish. */
export class Results {
  private readonly verdict = el("h2");
  private readonly rows = el("tbody");
  readonly element: HTMLElement;
  private shown = "";
  private isDue = false;
  private isClosed = false;

  constructor(...buttons: HTMLElement[]) {
    const heading = el("tr", "faint", ...["", "", "", "time", "best lap"].map((title) => el("th", "", title)));
    const actions = el("div", "row", ...buttons);
    const table = el("table", "", el("thead", "", heading), this.rows);
    const close = button("×", () => this.toggle(), "close");
    close.ariaLabel = "Close the results";
    this.element = el("section", "panel results", close, this.verdict, table, actions);
    this.element.hidden = true;
  }

  get isVisible(): boolean {
    return this.element.checkVisibility();
  }

  /** Close the results, or show them again. */
  toggle(): void {
    if (this.isDue) this.element.hidden = this.isClosed = !this.isClosed;
  }

  /** For a new race. */
  clear(): void {
    this.isDue = this.isClosed = false;
    this.element.hidden = true;
    this.shown = "";
  }

  show({ karts }: Frame, entrants: Entrant[]): void {
    const [order, person] = [ranking(karts), entrants.findIndex(({ kind }) => kind === "human")];
    const winner = order[0];
    this.isDue = karts[person < 0 ? winner : person].finish > 0;
    this.element.hidden = !this.isDue || this.isClosed;
    const state = JSON.stringify([order, karts.map(({ finish }) => finish)]);
    if (!this.isDue || state === this.shown) return;
    this.shown = state;
    const place = order.indexOf(person) + 1;
    setText(
      this.verdict,
      person < 0 ? `${entrants[winner].name} wins` : place > 1 ? `You finished ${ordinal(place)}` : "You win!",
    );
    this.rows.replaceChildren(
      ...order.map((kart, rank) => {
        const { finish, bestLap } = karts[kart];
        const time = !finish ? "racing" : rank ? `+${(finish - karts[winner].finish).toFixed(2)}` : lapTime(finish);
        const cells = [String(rank + 1), badge(kart), entrants[kart].name, time, lapTime(finish && bestLap)];
        return el("tr", kart === person ? "own" : "", ...cells.map((cell) => el("td", "", cell)));
      }),
    );
  }
}
