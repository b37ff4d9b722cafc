import { Dialog } from "../shell/dialog";
import { button, el, field, onEnter, optionsOf, setOptions } from "../shell/dom";
import { FormatFields } from "./format";
import { againstRacers, USUAL_FORMAT } from "./orders";
import type { Catalogue, Entry, Order } from "./protocol";

const CURRENT = "/current";

/** The short way to a race against seven racers. */
export class RaceMenu {
  readonly dialog: Dialog;
  private readonly track = el("select");
  private readonly format = new FormatFields(false);
  private tracks: string[] = [];

  constructor(
    private readonly racer: Entry,
    private readonly current: () => Order,
    private readonly start: (order: Order) => Promise<boolean>,
  ) {
    this.dialog = new Dialog("New race", "race-menu", () => {
      const { laps = USUAL_FORMAT.laps, difficulty = USUAL_FORMAT.difficulty } = current();
      this.format.show({ laps, difficulty });
      this.listTracks(false);
    });
    this.format.element.prepend(field("Circuit", this.track));
    const help = "You start last. Drive with the arrows, WASD or a gamepad, and brake when the sign says so.";
    onEnter(this.dialog.body, () => this.race(true)).append(
      this.format.element,
      el("p", "faint", help),
      el(
        "div",
        "row",
        button("Start the race", () => this.race(true), "primary"),
        button("Just watch", () => this.race(false)),
      ),
    );
  }

  stock({ tracks }: Catalogue): void {
    this.tracks = tracks;
    this.listTracks(this.dialog.element.open);
  }

  private listTracks(keepsChoice: boolean): void {
    const { track } = this.current();
    const options = optionsOf(this.tracks);
    if (typeof track === "object") options.push(new Option(`${track.name} (uploaded)`, CURRENT));
    setOptions(this.track, options, (keepsChoice && this.track.value) || (typeof track === "object" ? CURRENT : track));
  }

  private async race(human: boolean): Promise<void> {
    const track = this.track.value === CURRENT ? this.current().track : this.track.value || undefined;
    if (await this.start({ ...againstRacers(this.racer), ...this.format.chosen, track, human }))
      this.dialog.element.close();
  }
}
