import { Chart, percent } from "../shell/chart";
import { button, el, field, input, onEnter, optionsOf, setOptions, setText } from "../shell/dom";
import { describe, type Training } from "../shell/progress";
import type { Catalogue, KartStream, TrainingOrder } from "./protocol";

const PRESETS = ["fast", "classic", "racer"];

function skillChart(title: string, skill: string, colour: string, format: (value: number) => string) {
  const lines = [
    { column: `champion_${skill}`, colour },
    { column: `validation_${skill}`, colour, faint: true },
  ];
  return Object.assign(new Chart(title, "epoch", lines, format), { column: lines[0].column });
}

/** What the panel asks of the race. */
interface Actions {
  follow(run: string): Promise<boolean>;
  train(training: TrainingOrder): Promise<void>;
  nextWave(): void;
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
    skillChart("Teachers passed, of 7", "passed", "#35e0e0", (passed) => passed.toFixed(1)),
    skillChart("Recovered from mishaps", "recovered", "#3ddc84", percent),
  ];
  private news?: Training;
  private followed?: string;
  private active: string | null = null;
  private runs: string[] = [];
  private isStarting = false;

  constructor(
    private readonly stream: KartStream,
    private readonly actions: Actions,
  ) {
    this.run.onchange = async () => {
      this.run.blur();
      this.update();
      if (this.chosenRun && !(await actions.follow(this.chosenRun))) this.list(this.followed ?? "");
    };
    // A terminal may have begun a run since the list was made.
    this.run.onpointerenter = this.run.onfocus = () => stream.send({ type: "catalogue" });
    const legend = el("span", "faint", "Bold: the best so far. Faint: the latest.");
    const footer = el("div", "spread", legend, button("Next wave", actions.nextWave));
    this.progress = el("div", "details", ...this.charts.map(({ element }) => element), footer);
    const controls = el("div", "row", field("Minutes", this.minutes), this.begin, this.end);
    onEnter(controls, () => this.begin.click());
    this.element = el("section", "panel training", field("Run", this.run), controls, this.status, this.progress);
    this.list("");
  }

  stock({ runs, training }: Catalogue): void {
    [this.runs, this.active] = [runs.map(({ id }) => id), training];
    this.list(this.run.value);
  }

  follow(run: string | undefined): void {
    if (run === this.followed) return;
    this.followed = run;
    this.list(run ?? "");
  }

  show(news: Training): void {
    this.news = news;
    for (const [index, chart] of this.charts.entries()) {
      chart.element.hidden = index > 0 && !news.curves[chart.column].some((value) => value !== null);
      chart.show(news.curves);
    }
    this.update();
  }

  /** The run to resume, if any. The other options start with a slash, which no run's id does. */
  private get chosenRun(): string | undefined {
    return this.run.value.startsWith("/") ? undefined : this.run.value;
  }

  private list(chosen: string): void {
    const ids = [...new Set([this.followed, this.active, ...this.runs].flatMap((id) => id ?? []))];
    const fresh = PRESETS.map((preset) => new Option(`A new ${preset} run`, `/${preset}`));
    const options = [...fresh, ...optionsOf(ids)];
    // An open list is left alone unless it has changed.
    const values = (some: Iterable<HTMLOptionElement>) => JSON.stringify([...some].map(({ value }) => value));
    if (values(options) !== values(this.run.options) || chosen !== this.run.value)
      setOptions(this.run, options, chosen);
    this.update();
  }

  private update(): void {
    const news = this.news?.run === this.chosenRun ? this.news : undefined;
    const other = this.active && this.active !== news?.run ? `${this.active} is training, and Stop stops it.` : "";
    setText(this.status, [news && describe(news), other].filter(Boolean).join("\n"));
    this.status.hidden = !this.status.textContent;
    this.progress.hidden = !news;
    setText(this.begin, this.chosenRun ? "Resume" : "Start");
    this.begin.disabled = this.isStarting || Boolean(this.active) || news?.state === "elsewhere";
    this.end.disabled = !this.active || Boolean(news?.stopping);
  }

  private async train(): Promise<void> {
    if (!this.minutes.reportValidity()) return;
    const which = this.chosenRun ? { run: this.chosenRun } : { preset: this.run.value.slice(1) };
    this.minutes.blur();
    this.isStarting = true;
    this.update();
    await this.actions.train({ minutes: this.minutes.valueAsNumber, ...which });
    this.isStarting = false;
    this.update();
  }
}
