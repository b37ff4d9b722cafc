import { Dialog } from "../shell/dialog";
import { button, el, field, onEnter, optionsOf, setOptions } from "../shell/dom";
import { FormatFields } from "./format";
import { againstRacers, optionOf, USUAL_FORMAT } from "./orders";
import type { Catalogue, Entry, Order } from "./protocol";

const CURRENT = "/current";

/** The dialog that starts a race against seven racers. */
export class RaceMenu {
  readonly dialog: Dialog;
  private readonly track = el("select");
  private readonly rivals = el("select");
  private readonly format = new FormatFields(false);
  private tracks: string[] = [];
  private racers: Entry[] = [];
  private hasChosenRivals = false;

  constructor(
    private readonly racer: Entry,
    private readonly current: () => Order,
    private readonly start: (order: Order) => Promise<boolean>,
    refresh: () => void,
  ) {
    this.dialog = new Dialog("New race", "race-menu", () => {
      const { laps = USUAL_FORMAT.laps, difficulty = USUAL_FORMAT.difficulty } = current();
      this.format.show({ laps, difficulty });
      this.listTracks(false);
      this.hasChosenRivals = false;
      this.listRivals();
      refresh();
    });
    this.format.element.prepend(field("Circuit", this.track));
    this.rivals.onchange = () => {
      this.hasChosenRivals = true;
    };
    const help = "You start last. Drive with the arrows, WASD or a gamepad, and brake when the sign says so.";
    onEnter(this.dialog.body, () => this.race(true)).append(
      this.format.element,
      field("Rivals", this.rivals),
      el("p", "faint", help),
      el(
        "div",
        "row",
        button("Start the race", () => this.race(true), "primary"),
        button("Just watch", () => this.race(false)),
      ),
    );
  }

  stock({ tracks, racers, runs }: Catalogue): void {
    const trained = runs.filter(({ world, epochs }) => world === "racer" && epochs.length);
    this.tracks = tracks;
    this.racers = [...racers.map((agent) => ({ agent })), ...trained.map(({ id }) => ({ run: id }))];
    this.listTracks(this.dialog.element.open);
    this.listRivals();
  }

  /** List the racers. The default is one from the current race, or else the one that the page was opened on. */
  private listRivals(): void {
    const { entries, follow } = this.current();
    const likely = [...entries, { run: follow }, this.racer]
      .map((entry) => this.racers.find(({ agent, run }) => agent === entry.agent && run === entry.run))
      .find(Boolean);
    setOptions(
      this.rivals,
      this.racers.map(optionOf),
      this.hasChosenRivals ? this.rivals.value : JSON.stringify(likely),
    );
  }

  private listTracks(keepsChoice: boolean): void {
    const { track } = this.current();
    const options = optionsOf(this.tracks);
    if (typeof track === "object") options.push(new Option(`${track.name} (uploaded)`, CURRENT));
    setOptions(this.track, options, (keepsChoice && this.track.value) || (typeof track === "object" ? CURRENT : track));
  }

  private async race(human: boolean): Promise<void> {
    const track = this.track.value === CURRENT ? this.current().track : this.track.value || undefined;
    const racer = this.rivals.value ? JSON.parse(this.rivals.value) : this.racer;
    if (await this.start({ ...againstRacers(racer), ...this.format.chosen, track, human })) this.dialog.element.close();
  }
}
