import { button, el, setText } from "../../shell/dom";
import { type Entrant, type Frame, type Race, ranking, speedOf } from "../protocol";
import { badge } from "./badge";

const ROW_HEIGHT = 26;

export function lapTime(seconds: number): string {
  const hundredths = Math.round(seconds * 100);
  return seconds ? `${Math.floor(hundredths / 6000)}:${((hundredths % 6000) / 100).toFixed(2).padStart(5, "0")}` : "–";
}

const cells = (...classes: string[]) => classes.map((name) => el("span", name));

/** Who leads, by how much, their best laps and their algebra. A click follows that kart. */
export class Standings {
  private readonly heading = el(
    "div",
    "standing heading",
    ...["", "", "", "gap", "best", "sums"].map((title) => el("span", title, title)),
  );
  readonly element = el("section", "panel standings", this.heading);
  private rows: { row: HTMLElement; figures: HTMLElement[] }[] = [];

  constructor(private readonly watch: (kart: number) => void) {}

  setEntrants(entrants: Entrant[]): void {
    if (entrants.length !== this.rows.length) {
      this.rows = entrants.map((_, kart) => {
        const [row, figures] = [
          button("", () => this.watch(kart), "standing"),
          cells("rank", "name clipped", "gap", "best", "sums"),
        ];
        row.append(figures[0], badge(kart), ...figures.slice(1));
        return { row, figures };
      });
      this.element.replaceChildren(this.heading, ...this.rows.map(({ row }) => row));
      this.element.style.gridTemplateRows = `auto ${entrants.length * ROW_HEIGHT}px`;
    }
    for (const [kart, { name }] of entrants.entries()) {
      setText(this.rows[kart].figures[1], name);
      this.rows[kart].row.title = name;
    }
  }

  show({ karts, watched }: Frame): void {
    const order = ranking(karts);
    for (const [rank, number] of order.entries()) {
      const [kart, { row, figures }] = [karts[number], this.rows[number]];
      row.style.translate = `0 ${rank * ROW_HEIGHT}px`;
      row.classList.toggle("watched", number === watched);
      setText(figures[0], String(rank + 1));
      const gap = rank ? `${(karts[order[0]].distance - kart.distance).toFixed(0)} m` : "";
      setText(figures[2], kart.finish ? "finished" : gap);
      setText(figures[3], lapTime(kart.bestLap));
      setText(figures[4], `${kart.correct}/${kart.correct + kart.wrong}`);
    }
  }
}

/** The followed kart's speed and laps, the countdown, and signs for a person at the wheel. */
export class Dashboard {
  private readonly figures = cells("pace", "", "", "", "");
  readonly countdown = el("div", "countdown");
  readonly sign = el("div", "sign");
  readonly element = el(
    "section",
    "panel dashboard",
    el("div", "", this.figures[0], el("h3", "", "km/h")),
    ...["lap", "time", "last", "best"].map((name, index) => el("div", "", this.figures[index + 1], el("h3", "", name))),
  );

  show(frame: Frame, { laps }: Race): void {
    const kart = frame.karts[frame.watched];
    const texts = [
      (3.6 * speedOf(kart)).toFixed(0),
      laps ? `${Math.min(kart.laps + 1, laps)}/${laps}` : String(kart.laps + 1),
      ...[kart.lapTime, kart.lastLap, kart.bestLap].map(lapTime),
    ];
    for (const [index, text] of texts.entries()) setText(this.figures[index], text);
    setText(
      this.countdown,
      frame.countdown ? String(Math.ceil(frame.countdown)) : laps && kart.lapTime < 1 && !kart.laps ? "GO" : "",
    );
    const isLastLap = kart.laps > 0 && kart.laps + 1 === laps && kart.lapTime < 3;
    setText(this.sign, frame.tooFast ? "Brake" : isLastLap ? "Last lap" : "");
    this.sign.classList.toggle("warning", frame.tooFast);
  }
}
