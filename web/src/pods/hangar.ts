import { Dialog } from "../shell/dialog";
import { button, choice, el, field, input, setOptions } from "../shell/dom";
import { range } from "../shell/maths";
import { readUpload } from "../shell/upload";
import { BOTS, type Game, type Order, type Play } from "./protocol";

/** Setting up a game, or choosing a replay. */
export class Hangar {
  readonly dialog = new Dialog("Hangar", "hangar", () => {});
  private readonly bots = [choice(BOTS), choice(BOTS, "genetic")];
  private readonly map = choice(["any", ...range(13).map((number) => String(number + 1))]);
  private readonly mapFile = input({ type: "file" });
  private readonly think = choice(["1", "5", "20", "75"], "20");
  private readonly mode = choice(["race", "time attack"]);
  private readonly replay = el("select");
  private readonly saved: HTMLElement;

  constructor(
    private readonly start: (order: Order) => void,
    private readonly notify: (text: string) => void,
  ) {
    const replayFile = input({ type: "file" });
    const watch = (replay: () => Promise<Extract<Order, { type: "watch" }>["replay"]>) =>
      this.order(async () => ({ type: "watch", replay: await replay(), race: 0 }));
    replayFile.onchange = () => replayFile.files?.[0] && watch(() => readUpload((replayFile.files as FileList)[0]));
    this.map.onchange = () => Object.assign(this.mapFile, { value: "" });
    this.saved = el(
      "div",
      "row",
      field("Saved game", this.replay),
      button("Watch", () => watch(async () => this.replay.value)),
    );
    this.dialog.body.append(
      el(
        "div",
        "row",
        field("Red", this.bots[0]),
        field("Blue", this.bots[1]),
        field("Thinking, ms", this.think),
        field("Mode", this.mode),
      ),
      el("div", "row", field("Map", this.map), field("Or upload one: a line of x y for each checkpoint", this.mapFile)),
      el(
        "div",
        "row",
        button("Play", () => this.play(false), "primary"),
        button("Fly a red pod yourself", () => this.play(true)),
      ),
      el("h3", "", "Replays"),
      this.saved,
      field("Open a replay or a trace file", replayFile),
    );
  }

  stock({ replays }: Game): void {
    setOptions(
      this.replay,
      replays.map((id) => new Option(id, id)),
    );
    this.saved.hidden = !replays.length;
  }

  play(human: boolean): void {
    const file = this.mapFile.files?.[0];
    this.order(async () => ({ ...this.settings(human), ...(file && { map: await readUpload(file) }) }));
  }

  settings(human: boolean): Play {
    const [bots, map] = [this.bots.map(({ value }) => value), Number(this.map.value) || null];
    return {
      type: "play",
      bots,
      human,
      map,
      think_ms: Number(this.think.value),
      collisions: this.mode.value === "race",
    };
  }

  private order(make: () => Promise<Order>): void {
    this.dialog.element.close();
    make().then(this.start, (error) => this.notify(error.message));
  }
}
