import { Dialog } from "../shell/dialog";
import { button, choice, el, field, onEnter, optionsOf, setOptions } from "../shell/dom";
import { range } from "../shell/maths";
import type { Shell } from "../shell/shell";
import { fileChooser, type Upload } from "../shell/upload";
import { BOTS, LEAGUES, ONE_POD_BOTS, type Order, type Play, TWO_POD_LEAGUES } from "./protocol";

const MAPS = ["any", ...range(13).map((number) => String(number + 1))];
const UPLOADED = "file";
const REFRESH_MS = 2000;

/** A group of options for each folder of saved games. */
function byMatch(replays: string[], summaries: Record<string, string>): HTMLElement[] {
  const groups = new Map<string, HTMLElement>();
  for (const replay of replays) {
    const slash = replay.lastIndexOf("/");
    const label = replay.slice(0, slash);
    const name = replay.slice(slash + 1).replace(/\.jsonl(\.gz)?$/, "");
    const group = groups.get(label) ?? Object.assign(el("optgroup"), { label });
    group.append(new Option(summaries[replay] ? `${name}: ${summaries[replay]}` : name, replay));
    groups.set(label, group);
  }
  return [...groups.values()];
}

interface Actions {
  /** The current game, and the last game that was played live. */
  current(): { order: Order; play: Play };
  /** Gives whether the server accepted the order. */
  start(order: Order): Promise<boolean>;
  listReplays(): void;
}

/** The dialog for a new game or a replay. It starts from the current choices, and stays open if one is refused. */
export class Hangar {
  readonly dialog = new Dialog("Hangar", "hangar", () => this.fill());
  private readonly bots = [choice(BOTS), choice(BOTS)];
  private readonly league = choice(LEAGUES);
  private readonly map = el("select");
  private readonly think = choice(["1", "5", "20", "75"]);
  private readonly mode = choice(["race", "time attack"]);
  private readonly replay = el("select");
  private readonly saved: HTMLElement;
  private mapFile?: Upload;
  private replays: string[] = [];
  private summaries: Record<string, string> = {};
  private teams: string[] = [];

  constructor(
    shell: Shell,
    private readonly actions: Actions,
  ) {
    const watch = (replay: string | Upload) => this.order({ type: "watch", replay, race: 0 });
    const watchSaved = () => watch(this.replay.value);
    const play = () => this.play(false);
    const mapFile = fileChooser(shell, "Or upload one: a line of x y for each checkpoint", (file) => this.setMap(file));
    const rules = [field("League", this.league), field("Thinking, ms", this.think), field("Mode", this.mode)];
    const fly = button("Fly a red pod yourself", () => this.play(true));
    this.saved = el("div", "row", field("Saved game", this.replay), button("Watch", watchSaved));
    this.saved.hidden = true;
    this.league.onchange = () => this.listBots(this.bots.map(({ value }) => value));
    this.dialog.body.append(
      onEnter(el("div", "row", field("Red", this.bots[0]), field("Blue", this.bots[1]), ...rules), play),
      onEnter(el("div", "row", field("Map", this.map), mapFile), play),
      el("div", "row", button("Play", play, "primary"), fly),
      el("h3", "", "Replays"),
      onEnter(this.saved, watchSaved),
      fileChooser(shell, "Open a replay or a trace file", watch),
    );
    setInterval(() => this.dialog.element.open && actions.listReplays(), REFRESH_MS);
  }

  stock(replays: string[], teams: string[], summaries = this.summaries): void {
    // New options would close the list under someone who is choosing from it.
    if (String(teams) !== String(this.teams)) {
      this.teams = teams;
      this.listBots(this.bots.map(({ value }) => value));
    }
    if (JSON.stringify([replays, summaries]) === JSON.stringify([this.replays, this.summaries])) return;
    [this.replays, this.summaries] = [replays, summaries];
    setOptions(this.replay, byMatch(replays, summaries));
    this.saved.hidden = !replays.length;
  }

  private fill(): void {
    const { order, play } = this.actions.current();
    this.league.value = play.league ?? LEAGUES[0];
    this.listBots(play.bots);
    [this.think.value, this.mode.value] = [String(play.think_ms), play.collisions ? "race" : "time attack"];
    this.mapFile = undefined;
    this.setMap(play.map);
    if (order.type === "watch" && typeof order.replay === "string" && this.replays.includes(order.replay))
      this.replay.value = order.replay;
    this.actions.listReplays();
  }

  private listBots(wanted: string[]): void {
    const names = TWO_POD_LEAGUES.includes(this.league.value) ? [...BOTS, ...this.teams] : ONE_POD_BOTS;
    for (const [team, list] of this.bots.entries()) {
      const options = optionsOf(names);
      setOptions(list, options, wanted[team]);
    }
  }

  private setMap(map: Play["map"]): void {
    const isUpload = map !== null && typeof map === "object";
    if (isUpload) this.mapFile = map;
    const options = optionsOf(MAPS);
    if (this.mapFile) options.push(new Option(this.mapFile.name, UPLOADED));
    setOptions(this.map, options, isUpload ? UPLOADED : String(map ?? "any"));
  }

  private play(human: boolean): void {
    this.order({
      type: "play",
      bots: this.bots.map(({ value }) => value),
      human,
      league: this.league.value,
      map: (this.map.value === UPLOADED ? this.mapFile : Number(this.map.value)) || null,
      think_ms: Number(this.think.value),
      collisions: this.mode.value === "race",
    });
  }

  private async order(order: Order): Promise<void> {
    if (await this.actions.start(order)) this.dialog.element.close();
  }
}
