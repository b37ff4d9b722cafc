import { Chart } from "../shell/chart";
import { button, el, field, input, setOptions, setText } from "../shell/dom";
import type { Catalogue, KartStream, Training } from "./protocol";

const PRESETS = ["fast", "classic"];
const STATES = { training: "Training", elsewhere: "Training in a terminal", stopped: "Stopped" };

export const percent = (share: number) => `${(100 * share).toFixed(0)}%`;

function skillChart(title: string, skill: string, colour: string, format: (value: number) => string): Chart {
  const lines = [
    { column: `champion_${skill}`, colour },
    { column: `validation_${skill}`, colour, faint: true },
  ];
  return new Chart(title, "epoch", lines, format);
}

/** Starting, stopping and following a run, with a curve for each skill. */
export class TrainingPanel {
  readonly element: HTMLElement;
  private readonly run = el("select");
  private readonly minutes = input({
    type: "number",
    min: "0.1",
    max: "1440",
    step: "any",
    value: "5",
    required: true,
  });
  private readonly status = el("p", "status");
  private readonly begin = button("Start", () => this.train(), "primary");
  private readonly end = button("Stop", () => this.stream.send({ type: "stop" }));
  private readonly progress: HTMLElement;
  private readonly charts = [
    skillChart("Driving speed", "speed", "#ffd75e", (speed) => `${speed.toFixed(1)} m/s`),
    skillChart("Algebra", "algebra", "#c79bff", percent),
    skillChart("Beats, of 3", "beat", "#ff8fc4", (score) => score.toFixed(2)),
  ];
  private news?: Training;

  constructor(
    private readonly stream: KartStream,
    follow: (run: string) => void,
    nextWave: () => void,
  ) {
    this.run.onchange = () => {
      this.run.blur();
      if (this.chosenRun) follow(this.chosenRun);
      this.update();
    };
    const legend = el("span", "faint", "Bold: the best so far. Faint: the latest.");
    const footer = el("div", "spread", legend, button("Next wave", nextWave));
    this.progress = el("div", "details", this.status, ...this.charts.map(({ element }) => element), footer);
    const controls = el("div", "row", field("Minutes", this.minutes), this.begin, this.end);
    this.element = el("section", "panel training", field("Run", this.run), controls, this.progress);
    this.element.hidden = true;
  }

  stock({ runs }: Catalogue, followed: string | undefined): void {
    const fresh = PRESETS.map((preset) => new Option(`A new ${preset} run`, `/${preset}`));
    const names = new Set([...(followed ? [followed] : []), ...runs.map(({ id }) => id)]);
    setOptions(this.run, [...fresh, ...[...names].map((id) => new Option(id, id))], followed);
    this.update();
  }

  show(news: Training): void {
    this.news = news;
    const [epoch, steps] = [news.curves.epoch.at(-1), news.curves.agent_steps.at(-1) ?? 0];
    const reached = epoch ? `epoch ${epoch} · ${(steps / 1e6).toFixed(0)}M steps` : "no epoch yet";
    setText(this.status, news.failure ?? `${STATES[news.state]} · ${reached}`);
    for (const chart of this.charts) chart.show(news.curves);
    this.update();
  }

  /** No run's id starts with a slash. */
  private get chosenRun(): string | undefined {
    return this.run.value.startsWith("/") ? undefined : this.run.value;
  }

  private update(): void {
    const state = this.news?.run === this.chosenRun ? this.news?.state : undefined;
    this.progress.hidden = !state;
    setText(this.begin, this.chosenRun ? "Resume" : "Start");
    this.begin.disabled = state === "training" || state === "elsewhere";
    this.end.disabled = state !== "training";
  }

  private train(): void {
    if (!this.minutes.reportValidity()) return;
    const which = this.chosenRun ? { run: this.chosenRun } : { preset: this.run.value.slice(1) };
    this.stream.send({ type: "train", minutes: this.minutes.valueAsNumber, ...which });
  }
}
