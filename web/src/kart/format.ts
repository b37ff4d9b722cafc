import { el, field, optionsOf, setOptions } from "../shell/dom";
import type { Order } from "./protocol";

type Format = Pick<Order, "laps" | "difficulty">;

const LAPS = ["1", "2", "3", "5", "10"];
const DIFFICULTIES = ["easy", "medium", "hard", "expert"];

/** How long a race is, and how hard its racers are. With `isOptional`, it may have no end and no difficulty. */
export class FormatFields {
  private readonly laps = el("select");
  private readonly difficulty = el("select");
  readonly element = el("div", "row", field("Difficulty", this.difficulty), field("Laps", this.laps));

  constructor(private readonly isOptional: boolean) {}

  show({ laps, difficulty }: Format): void {
    const none = (label: string) => (this.isOptional ? [new Option(label, "")] : []);
    setOptions(this.laps, [...none("no end"), ...optionsOf(LAPS)], String(laps ?? ""));
    setOptions(this.difficulty, [...none("racers at full pace"), ...optionsOf(DIFFICULTIES)], difficulty ?? "");
  }

  get chosen(): Format {
    return { laps: Number(this.laps.value) || undefined, difficulty: this.difficulty.value || undefined };
  }
}
