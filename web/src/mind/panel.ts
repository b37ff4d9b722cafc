import { button, el, field, input, setPressed, setText, tinted } from "../shell/dom";
import { groupColour } from "./layout";
import type { Activity, Network } from "./protocol";

/** The network's shape, the switches of its senses, and how many edges are drawn. */
export class MindPanel {
  readonly element: HTMLElement;
  readonly details: HTMLElement;
  readonly threshold = input({ type: "range", min: "0", max: "1", step: "0.01", value: "0.36" });
  private readonly shape = el("p", "faint");
  private readonly edges = el("p", "faint edge-count");
  private readonly switches = el("div", "switches");
  private readonly rings = el("span", "", "An LSTM cell's rings, from the inside: output h, memory c, forget gate.");
  private readonly sharing = el("span", "", "Weights that cells or entities share are not drawn. ");
  private readonly sampling = el("span", "", "It draws each choice at random, by the chances in yellow. ");
  private network?: Network;
  private blind: string[] = [];

  constructor(private readonly setBlind: (groups: string[]) => void) {
    const signs = [el("b", "positive", "Blue"), " is positive, ", el("b", "negative", "orange"), " negative. "];
    this.details = el(
      "div",
      "details",
      el("h3", "", "Senses: click to switch off"),
      this.switches,
      field("Edges", this.threshold),
      this.edges,
      el("p", "faint", ...signs, this.sampling, this.sharing, this.rings),
    );
    this.element = el("section", "mind-panel", this.shape, this.details);
  }

  /** The slider is squared, since the first few hundred edges matter most. */
  get edgeShare(): number {
    return this.threshold.valueAsNumber ** 2;
  }

  setNetwork(network: Network): void {
    const isKnown = JSON.stringify(network.groups) === JSON.stringify(this.network?.groups);
    this.network = network;
    this.rings.hidden = !network.layers.some(({ hasCells }) => hasCells);
    this.sharing.hidden = !network.blocks.feature.length;
    this.sampling.hidden = !network.samples;
    if (isKnown) return;
    const toggle = (group: string) => () =>
      this.setBlind(this.blind.includes(group) ? this.blind.filter((g) => g !== group) : [...this.blind, group]);
    this.switches.replaceChildren(
      ...network.groups.map(({ name }, index) => tinted(button(name, toggle(name)), groupColour(index))),
    );
  }

  /** `absence` says why there is no activity. */
  show(activity: Activity | null, absence: string): void {
    this.details.hidden = !activity;
    setText(this.shape, activity ? (this.network?.shape ?? "") : absence);
    this.blind = activity?.blind ?? this.blind;
    for (const element of this.switches.querySelectorAll("button")) {
      setPressed(element, !this.blind.includes(element.textContent));
    }
  }

  countEdges(shown: number[], network: Network): void {
    const weakest = Math.abs(network.edges.weight[shown.at(-1) ?? 0]).toFixed(2);
    setText(
      this.edges,
      `${shown.length} of ${network.edgeCount}${shown.length ? `, with |weight| ≥ ${weakest}` : ""}. Point at a neuron for its own.`,
    );
  }
}
