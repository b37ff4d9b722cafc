import { Dialog } from "../shell/dialog";
import { button, el, field, onEnter, optionsOf, setOptions } from "../shell/dom";
import type { Run } from "../shell/home";
import { range } from "../shell/maths";
import type { Shell } from "../shell/shell";
import { FormatFields } from "./format";
import { badge } from "./hud/badge";
import { optionOf, seated } from "./orders";
import { type Catalogue, type Entry, type Order, SEATS } from "./protocol";
import { TrackFields } from "./track-fields";

const HUMAN = JSON.stringify({});
const PACES =
  "With a difficulty, copies of one racer get a pace each, by seat. Different racers or epochs all get the same pace.";

/** The entries that show a run's history: the teacher, then epochs from the run's first to its last. */
function history({ id, epochs }: Run): Entry[] {
  const count = Math.min(epochs.length, SEATS - 1);
  const picks = range(count).map((n) => epochs[Math.round((n * (epochs.length - 1)) / Math.max(count - 1, 1))]);
  return [{ agent: "teacher" }, ...picks.reverse().map((epoch) => ({ run: id, epoch }))];
}

/** The dialog for choosing the track and drivers. It starts from the current race, and closes once the next starts. */
export class Garage {
  readonly dialog: Dialog;
  private readonly track: TrackFields;
  private readonly seats = range(SEATS).map((seat) => Object.assign(el("select"), { ariaLabel: `Kart ${seat + 1}` }));
  private readonly format = new FormatFields(true);
  private readonly run = el("select");
  private readonly histories: HTMLElement;
  private readonly hint = el("p", "faint");
  private catalogue: Pick<Catalogue, "agents" | "runs"> = { agents: [], runs: [] };

  constructor(
    private readonly shell: Shell,
    private readonly current: () => Order,
    private readonly start: (order: Order) => Promise<boolean>,
    refresh: () => void,
  ) {
    this.track = new TrackFields(shell);
    this.dialog = new Dialog("Garage", "garage", () => {
      const order = current();
      this.hint.textContent = order.follow ? `An empty grid races the newest population of ${order.follow}.` : "";
      this.hint.hidden = !order.follow;
      this.track.show(order.track);
      this.seat(seated(order));
      this.format.show(order);
      refresh();
    });
    const fill = () => this.seat(history(this.catalogue.runs[this.run.selectedIndex]));
    this.histories = el("div", "row", field("Race the epochs of a run against the teacher", this.run));
    onEnter(this.histories, fill).append(button("Fill the grid", fill));
    for (const list of this.seats) {
      list.onchange = () => {
        for (const other of this.seats)
          if (other !== list && other.value === HUMAN && list.value === HUMAN) other.value = "";
      };
    }
    onEnter(this.dialog.body, () => this.race()).append(
      this.track.element,
      el("div", "seats", ...this.seats.map((list, seat) => el("label", "spread", badge(seat), list))),
      this.hint,
      this.format.element,
      el("p", "faint", PACES),
      this.histories,
      button("Race", () => this.race(), "primary"),
    );
  }

  /** Refill the lists from the catalogue, and keep what is selected. */
  stock({ tracks, agents, runs }: Catalogue): void {
    this.track.stock(tracks);
    this.catalogue = { agents, runs: runs.filter(({ epochs }) => epochs.length) };
    this.histories.hidden = !this.catalogue.runs.length;
    setOptions(this.run, optionsOf(this.catalogue.runs.map(({ id }) => id)));
    if (!this.dialog.element.open) return;
    this.seat(this.seats.map(({ value }) => (value ? JSON.parse(value) : undefined)));
  }

  private seat(entries: (Entry | undefined)[]): void {
    const { agents, runs } = this.catalogue;
    for (const [seat, list] of this.seats.entries()) {
      const groups = runs.map(({ id, epochs }) => {
        const choices = [{ run: id }, ...epochs.map((epoch) => ({ run: id, epoch }))].map(optionOf);
        return Object.assign(el("optgroup", "", ...choices), { label: id });
      });
      const [entry, named] = [entries[seat], agents.map((agent) => optionOf({ agent }))];
      list.replaceChildren(new Option("empty", ""), optionOf({}), ...named, ...groups);
      list.value = entry ? JSON.stringify(entry) : "";
      // An epoch may race on after its checkpoint is thinned.
      if (entry && list.selectedIndex < 0) list.appendChild(optionOf(entry)).selected = true;
    }
  }

  private async race(): Promise<void> {
    if (!this.track.reportValidity()) return;
    const order = this.current();
    const entries: Entry[] = this.seats.filter(({ value }) => value).map(({ value }) => JSON.parse(value));
    // If the grid is unchanged, keep the order's entries, which include the kart that sits out for the person.
    const grid = JSON.stringify(entries) === JSON.stringify(seated(order)) ? {} : { entries, human: false };
    if (!entries.length && !order.follow) this.shell.notify("A race needs at least one kart.");
    else if (await this.start({ ...order, ...grid, ...this.format.chosen, track: this.track.chosen }))
      this.dialog.element.close();
  }
}
