import { button, el, field, input, setPressed, setText, tinted } from "../../shell/dom";
import { badge } from "../hud/badge";
import { type Entrant, type Frame, type Network, ranking } from "../protocol";
import { GROUP_COLOURS } from "./layout";

const FACTS = ["Epoch", "Wave", "Rank", "Driving fitness", "Algebra fitness", "Beat fitness"];

/** Whose mind it is, how it is doing in this race, and the switches. */
export class MindPanel {
  readonly element: HTMLElement;
  readonly threshold = input({ type: "range", min: "0", max: "1", step: "0.01", value: "0.36" });
  private readonly title = el("h2", "who");
  private readonly shape = el("p", "faint");
  private readonly values = FACTS.map(() => el("dd"));
  private readonly edges = el("p", "faint edge-count");
  private readonly switches = new Map<string, HTMLElement>();
  private readonly details: HTMLElement;
  private blind: string[] = [];

  constructor(setBlind: (groups: string[]) => void) {
    for (const [group, colour] of Object.entries(GROUP_COLOURS)) {
      const toggle = () =>
        setBlind(this.blind.includes(group) ? this.blind.filter((g) => g !== group) : [...this.blind, group]);
      this.switches.set(group, tinted(button(group, toggle), colour));
    }
    const legend = el(
      "p",
      "faint",
      el("b", "positive", "Blue"),
      " is positive, ",
      el("b", "negative", "orange"),
      " negative. ",
    );
    legend.append("An LSTM cell's rings, from the inside: output h, memory c, forget gate.");
    this.details = el(
      "div",
      "details",
      el("dl", "facts", ...FACTS.flatMap((name, index) => [el("dt", "", name), this.values[index]])),
      el("h3", "", "Senses: click to switch off"),
      el("div", "switches", ...this.switches.values()),
      field("Edges", this.threshold),
      this.edges,
      legend,
    );
    this.element = el("section", "panel mind-panel", this.title, this.shape, this.details);
  }

  /** The slider is squared, since the first few hundred edges matter most. */
  get edgeShare(): number {
    return this.threshold.valueAsNumber ** 2;
  }

  show(frame: Frame, entrant: Entrant, network: Network | undefined): void {
    if (this.title.textContent !== `${frame.watched + 1}${entrant.name}`) {
      this.title.replaceChildren(badge(frame.watched), el("span", "", entrant.name));
    }
    this.details.hidden = !frame.mind;
    setText(this.shape, frame.mind ? (network?.shape ?? "") : "This driver has no network. Press [ or ] for another.");
    if (!frame.mind) return;
    const { drive, algebra, beat } = frame.mind.fitness;
    const rank = `${ranking(frame.karts).indexOf(frame.watched) + 1} of ${frame.karts.length}`;
    const facts = [
      entrant.epoch ?? "–",
      entrant.wave ?? "–",
      rank,
      drive.toFixed(0),
      algebra.toFixed(1),
      beat.toFixed(2),
    ];
    for (const [index, fact] of facts.entries()) setText(this.values[index], String(fact));
    this.blind = frame.mind.blind;
    for (const [group, element] of this.switches) setPressed(element, !this.blind.includes(group));
  }

  countEdges(shown: number[], network: Network): void {
    const weakest = Math.abs(network.edges.weight[shown.at(-1) ?? 0]).toFixed(2);
    setText(
      this.edges,
      `${shown.length} of ${network.edgeCount}${shown.length ? `, with |weight| ≥ ${weakest}` : ""}. Point at a neuron for its own.`,
    );
  }
}
