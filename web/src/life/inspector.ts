/** One creature: its view, its brain and its ancestors. */

import { button, el, freshContext, setText, tinted } from "../shell/dom";
import { clamp, TURN } from "../shell/maths";
import { css, mark, POISON, soil, speciesColour, WALL } from "./colours";
import type { Creature, Frame, WorldScene } from "./protocol";

const SELF = 7;
const FEW_LINKS = 40;
const FACTS = ["energy", "age", "generation", "species", "links"] as const;
const LABELS = { left: 128, right: 84 };
const MARKS = {
  intact: "",
  own: "In this world it reads only its own marks.",
  swapped: "In this world it reads others' marks swapped, as shown.",
  blank: "In this world it reads all marks as blank.",
};

const signed = (value: number, opacity: number) => `rgb(${value < 0 ? "255 128 80" : "77 178 255"} / ${opacity})`;

/** Draw the cells that the creature sees, with ahead pointing up. */
function drawView(canvas: HTMLCanvasElement, { view }: Creature, hidesFood: boolean): void {
  const [pen, size] = [freshContext(canvas), canvas.clientWidth / 5];
  const richest = Math.max(...view.food, 1);
  Object.assign(pen, { font: "600 9px system-ui, sans-serif", textAlign: "center", textBaseline: "middle" });
  for (const [cell, energy] of view.energy.entries()) {
    const [x, y, a, b] = [
      (4 - (cell % 5)) * size,
      (4 - Math.floor(cell / 5)) * size,
      view.signal_a[cell],
      view.signal_b[cell],
    ];
    const food = hidesFood && cell !== SELF ? 0 : view.food[cell];
    pen.fillStyle = css(view.cost[cell] < 0 ? WALL : food < 0 ? POISON : soil((0.55 * food) / richest, true));
    pen.fillRect(x, y, size - 1, size - 1);
    pen.fillStyle = css(mark(127.5 * (1 + a), 127.5 * (1 + b)));
    if (a || b) pen.fillRect(x, y + size - 5, size - 1, 4);
    if (!energy) continue;
    pen.fillStyle = cell === SELF ? "#ffffff" : "#ffd9a0";
    pen.beginPath();
    pen.roundRect(x + 1, y + 4, size - 3, size - 12, 6);
    pen.fill();
    pen.fillStyle = "#10131c";
    pen.fillText(
      energy < 1000 ? energy.toFixed(0) : `${(energy / 1000).toFixed(0)}k`,
      x + size / 2,
      y + size / 2 - 1.5,
    );
  }
}

/** Draw the links that can change a decision, and name the inputs that weigh most now. */
function drawBrain(canvas: HTMLCanvasElement, creature: Creature, world: WorldScene): void {
  const [pen, { clientWidth, clientHeight }] = [freshContext(canvas), canvas];
  const { inputs, middles, outputs, sensing, driving, choice: chosen } = creature;
  const used = [...new Set(sensing.map(([input]) => input))].sort((a, b) => a - b);
  const columns = [LABELS.left, (LABELS.left + clientWidth - LABELS.right) / 2, clientWidth - LABELS.right];
  const spot = (column: number, row: number): [number, number] => [
    columns[column],
    6 + ((clientHeight - 12) * (row + 0.5)) / [used, middles, outputs][column].length,
  ];
  // A brain of few links has room to show the idle ones clearly too.
  const links = [...sensing, ...driving];
  const idleOpacity = clamp(8 / links.length, 0.07, 0.45);
  const heaviest = Math.max(...links.map(([, , weight]) => Math.abs(weight)), 0.1);
  pen.lineWidth = links.length < FEW_LINKS ? 1.8 : 1;
  const link = (from: [number, number], to: [number, number], weight: number, flow: number) => {
    pen.strokeStyle = signed(weight, idleOpacity + 0.55 * Math.tanh((2 * Math.abs(flow)) / heaviest));
    pen.stroke(new Path2D(`M${from}L${to}`));
  };
  for (const [input, middle, weight] of sensing)
    link(spot(0, used.indexOf(input)), spot(1, middle), weight, weight * inputs[input]);
  for (const [middle, output, weight] of driving)
    link(spot(1, middle), spot(2, output), weight, weight * middles[middle]);
  for (const [column, values] of [used.map((input) => inputs[input]), middles, outputs].entries()) {
    for (const [row, value] of values.entries()) {
      pen.fillStyle = signed(value, 0.2 + 0.8 * Math.min(Math.abs(value), 1));
      pen.beginPath();
      pen.arc(...spot(column, row), column === 2 ? 4 : 2.4, 0, TURN);
      pen.fill();
    }
  }
  Object.assign(pen, {
    font: "9px system-ui, sans-serif",
    textBaseline: "middle",
    textAlign: "right",
    fillStyle: "#a3afc6",
  });
  const named: number[] = [];
  for (const input of [...used].sort((a, b) => Math.abs(inputs[b]) - Math.abs(inputs[a]))) {
    const [x, y] = spot(0, used.indexOf(input));
    if (named.some((other) => Math.abs(other - y) < 10)) continue;
    named.push(y);
    pen.fillText(world.senses[input], x - 6, y, LABELS.left - 6);
  }
  for (const [row, name] of world.outputs.entries()) {
    const [x, y] = spot(2, row);
    Object.assign(pen, {
      textAlign: "left",
      font: `${row === chosen ? 800 : 400} 10px system-ui, sans-serif`,
      fillStyle: row === chosen ? "#ffe066" : "#a3afc6",
    });
    pen.fillText(name.replace("_", " "), x + 8, y, LABELS.right - 8);
  }
}

export class Inspector {
  private readonly title = el("h2");
  private readonly values = FACTS.map(() => el("dd"));
  private readonly view = el("canvas", "sight");
  private readonly brain = el("canvas", "brain");
  private readonly marks = el("p", "faint");
  private readonly lineage = el("h3");
  private readonly ancestors = el("ol", "listing ancestors");
  private readonly facts = el(
    "dl",
    "facts",
    ...FACTS.flatMap((name, index) => [el("dt", "", name), this.values[index]]),
  );
  private readonly body = el(
    "div",
    "details",
    el("div", "spread", this.view, this.facts),
    this.marks,
    el(
      "div",
      "row",
      button("Save it", () => this.keep(false)),
      button("Save its species", () => this.keep(true)),
    ),
    el("h3", "", "Brain"),
    this.brain,
    this.lineage,
    this.ancestors,
  );
  readonly element = el("section", "sidebar inspector", this.title, this.body);
  private last?: Creature;

  constructor(private readonly keep: (wholeSpecies: boolean) => void) {}

  /** Show the followed creature. A dead one stays as it was last seen, if it was seen at all. */
  show({ followed, followedId, marksRead }: Frame, world: WorldScene): void {
    if (this.last?.id !== followedId) this.last = undefined;
    this.body.hidden = !followed || (followed === "died" && !this.last);
    const name = `Creature ${followedId}`;
    setText(this.title, followed === "died" ? `${name} has died` : followed ? name : "Click a creature to follow it");
    setText(this.marks, MARKS[marksRead]);
    this.marks.hidden = marksRead === "intact";
    if (!followed || followed === "died" || followed === this.last) return;
    for (const [index, fact] of FACTS.entries()) setText(this.values[index], followed[fact].toFixed(0));
    drawView(this.view, followed, world.hidesFood);
    drawBrain(this.brain, followed, world);
    const rows = followed.ancestors.map(({ id, generation, born, shade }) =>
      tinted(
        el(
          "li",
          "",
          el("span", "", `${generation ? `gen ${generation}` : "founder"}: ${id}`),
          el("span", "faint", `born at ${born}`),
        ),
        speciesColour(shade),
      ),
    );
    const { generation } = followed;
    setText(this.lineage, rows.length < generation ? `${rows.length} of its ${generation} ancestors` : "Ancestors");
    this.ancestors.replaceChildren(...(rows.length ? rows : [el("p", "faint", "None: it was seeded or released.")]));
    this.last = followed;
  }
}
