import uPlot from "uplot";
import "uplot/dist/uPlot.min.css";
import { el, setText, tinted } from "./dom";

export interface Line {
  column: string;
  colour: string;
  faint?: boolean;
  /** The line's name in the legend. */
  name?: string;
}

export type Curves = Record<string, (number | null)[]>;

export const short = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 }).format;
export const percent = (share: number) => `${(100 * share).toFixed(0)}%`;

/**
 * A chart of some columns of a run against the column `across`. It prints the newest values, or those under the
 * pointer: in a legend if the lines have names, or else the first line's value in the heading.
 */
export class Chart {
  readonly element: HTMLElement;
  private readonly reading = el("output");
  private readonly keyed: HTMLElement[];
  private readonly plot: uPlot;

  constructor(
    title: string,
    private readonly across: string,
    private readonly lines: Line[],
    private readonly format: (value: number) => string = short,
  ) {
    const area = el("div", "plot");
    this.element = el("figure", "chart", el("figcaption", "", el("span", "", title), this.reading), area);
    this.keyed = lines.every(({ name }) => name) ? lines.map(() => el("output")) : [];
    const key = this.keyed.map((value, line) =>
      tinted(el("li", "", `${lines[line].name} `, value), lines[line].colour),
    );
    if (key.length) this.element.append(el("ul", "chart-key", ...key));
    const axis = { stroke: "#93a0b8", font: "10px system-ui", ticks: { show: false }, gap: 2 };
    const grid = { stroke: "#ffffff14", width: 1 };
    const tickLabel = format === percent ? (share: number) => `${short(100 * share)}%` : short;
    const options: uPlot.Options = {
      width: 0,
      height: 0,
      padding: [6, 12, 0, 0],
      legend: { show: false },
      cursor: { y: false, drag: { x: false } },
      scales: { x: { time: false } },
      axes: [
        { ...axis, grid, size: 18, values: (_, ticks) => ticks.map((t) => (Number.isInteger(t) ? short(t) : "")) },
        { ...axis, grid, size: 36, space: 22, values: (_, ticks) => ticks.map(tickLabel) },
      ],
      series: [
        {},
        ...lines.map(({ colour, faint }) => ({
          stroke: faint ? `${colour}70` : colour,
          width: faint ? 1 : 2,
          points: { show: false },
        })),
      ],
      hooks: { setCursor: [() => this.read()] },
    };
    this.plot = new uPlot(options, [[], ...lines.map(() => [])], area);
    new ResizeObserver(() => this.plot.setSize({ width: area.clientWidth, height: area.clientHeight })).observe(area);
  }

  show(curves: Curves): void {
    this.plot.setData([
      (curves[this.across] ?? []) as number[],
      ...this.lines.map(({ column }) => curves[column] ?? []),
    ]);
    this.read();
  }

  private read(): void {
    const [along, ...columns] = this.plot.data;
    const pointed = this.plot.cursor.idx;
    const row = pointed ?? along.length - 1;
    const values = columns.map(({ [row]: value }) => (value == null ? "" : this.format(value)));
    const place = along[row] === undefined ? "" : `at ${this.across} ${along[row]}`;
    for (const [line, output] of this.keyed.entries()) setText(output, values[line]);
    if (this.keyed.length) setText(this.reading, place);
    else setText(this.reading, pointed == null || !values[0] ? values[0] : `${values[0]} ${place}`);
  }
}
