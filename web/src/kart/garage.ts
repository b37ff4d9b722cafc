import { Dialog } from "../shell/dialog";
import { button, el, field, input, setOptions } from "../shell/dom";
import type { Run } from "../shell/home";
import { range } from "../shell/maths";
import { readUpload } from "../shell/upload";
import { badge } from "./hud/badge";
import { type Catalogue, type Entry, type Order, SEATS } from "./protocol";

const option = (label: string, entry: Entry) => new Option(label, JSON.stringify(entry));

/** A run's history as a field: the teacher, then epochs from its first to its last. */
function history({ id, epochs }: Run): Entry[] {
  const count = Math.min(epochs.length, SEATS - 1);
  const picks = range(count).map((n) => epochs[Math.round((n * (epochs.length - 1)) / Math.max(count - 1, 1))]);
  return [{ agent: "teacher" }, ...picks.reverse().map((epoch) => ({ run: id, epoch }))];
}

/** Choosing the track and who races. */
export class Garage {
  readonly dialog: Dialog;
  private readonly track = el("select");
  private readonly file = input({ type: "file" });
  private readonly seats = range(SEATS).map((seat) => Object.assign(el("select"), { ariaLabel: `Kart ${seat + 1}` }));
  private readonly run = el("select");
  private readonly histories: HTMLElement;
  private runs: Run[] = [];

  constructor(
    private readonly current: () => Order,
    private readonly start: (order: Order) => void,
    private readonly notify: (text: string) => void,
    refresh: () => void,
  ) {
    this.dialog = new Dialog("Garage", "garage", () => {
      this.seat(current().entries);
      refresh();
    });
    const fill = button("Fill the grid", () => this.seat(history(this.runs[this.run.selectedIndex])));
    this.histories = el("div", "row", field("Race the epochs of a run against the teacher", this.run), fill);
    this.track.onchange = () => {
      this.file.value = "";
    };
    this.dialog.body.append(
      el("div", "row", field("Track", this.track), field("Or upload one: CSV of x, y and widths", this.file)),
      el("div", "seats", ...this.seats.map((list, seat) => el("label", "spread", badge(seat), list))),
      el("p", "faint", "While a run is followed, an empty grid races its newest population."),
      this.histories,
      button("Race", () => this.race(), "primary"),
    );
  }

  stock({ tracks, agents, runs }: Catalogue): void {
    this.runs = runs.filter(({ epochs }) => epochs.length);
    this.histories.hidden = !this.runs.length;
    setOptions(
      this.track,
      tracks.map((name) => new Option(name, name)),
    );
    setOptions(
      this.run,
      this.runs.map(({ id }) => new Option(id, id)),
    );
    for (const list of this.seats) {
      const groups = this.runs.map(({ id, epochs }) => {
        const choices = epochs.map((epoch) => option(`Epoch ${epoch}`, { run: id, epoch }));
        return Object.assign(el("optgroup", "", option(`Best of ${id}`, { run: id }), ...choices), { label: id });
      });
      const named = agents.map((agent) => option(agent, { agent }));
      setOptions(list, [new Option("empty", ""), option("you", {}), ...named, ...groups]);
    }
  }

  private seat(entries: Entry[]): void {
    for (const [seat, list] of this.seats.entries()) list.value = entries[seat] ? JSON.stringify(entries[seat]) : "";
  }

  private async race(): Promise<void> {
    const entries: Entry[] = this.seats.filter(({ value }) => value).map(({ value }) => JSON.parse(value));
    const file = this.file.files?.[0];
    this.dialog.element.close();
    try {
      if (!entries.length && !this.current().follow) throw new Error("A race needs at least one kart.");
      this.start({
        ...this.current(),
        entries,
        track: file ? await readUpload(file) : this.track.value,
      });
    } catch (error) {
      this.notify((error as Error).message);
    }
  }
}
