import { Chart, percent } from "../shell/chart";
import { el, setText } from "../shell/dom";
import { describe, type Training } from "../shell/progress";
import { figure, type Game, type Plots } from "./protocol";

const COLOURS = ["#6cf09a", "#4fd8ff", "#ffd75e", "#c79bff", "#ff8fc4"];

const brief = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 }).format;

/** Plots of what one seat has sensed, done and earned in the last steps, for a game without a drawing. */
export class StepPlots {
  readonly element = el("div", "step-plots");
  private charts: Chart[] = [];

  clear(): void {
    this.charts = [];
    this.element.replaceChildren();
  }

  show(game: Game, plots: Plots): void {
    if (!this.charts.length) this.build(game, plots);
    const columns = [...plots.senses, ...plots.actions, plots.reward];
    for (const [index, value] of columns.entries()) this.charts[index].show({ step: plots.steps, value });
  }

  private build(game: Game, plots: Plots): void {
    const chart = (name: string, colour: string, options?: string[] | null) => {
      const format = (value: number) => options?.[value] ?? brief(value);
      this.charts.push(new Chart(name, "step", [{ column: "value", colour }], format));
      return this.charts[this.charts.length - 1].element;
    };
    const heading = (title: string, shown: number, all: number) =>
      el("h3", "", shown < all ? `${title}: the first ${shown} of ${all}` : title);
    this.element.append(
      heading("Senses", plots.senses.length, game.senses.length),
      ...plots.senses.map((_, sense) => chart(game.senses[sense], COLOURS[1])),
      heading("Actions", plots.actions.length, game.actions.length),
      ...plots.actions.map((_, action) => chart(game.actions[action].name, COLOURS[2], game.actions[action].options)),
      el("h3", "", "Reward"),
      chart("each step", COLOURS[0]),
    );
  }
}

/** A run's curves. A contest has a rating and wins, and any other game has returns, by role if it has roles. */
export class RunCurves {
  private readonly name = el("h3");
  private readonly status = el("p", "status");
  private readonly figures = el("div", "details");
  readonly element = Object.assign(el("section", "details run-curves", this.name, this.status, this.figures), {
    hidden: true,
  });
  private charts: Chart[] = [];
  private columns = "";

  show(news: Training): void {
    this.element.hidden = false;
    setText(this.name, news.run);
    setText(this.status, describe(news));
    const columns = Object.keys(news.curves);
    if (this.columns !== JSON.stringify(columns)) {
      [this.columns, this.charts] = [JSON.stringify(columns), chartsOf(columns)];
      this.figures.replaceChildren(...this.charts.map(({ element }) => element));
    }
    for (const chart of this.charts) chart.show(news.curves);
  }
}

/** A line for each column that fits the pattern, named by the pattern's group. */
function linesOf(columns: string[], pattern: RegExp) {
  const named = columns.map((column) => ({ column, name: pattern.exec(column)?.[1] ?? "" })).filter(({ name }) => name);
  return named.map((line, index) => ({ ...line, colour: COLOURS[(index + 1) % COLOURS.length] }));
}

/** The columns with each role's return in the last validation. Only a game that nobody wins has them. */
export const roleReturns = (columns: string[]) => linesOf(columns, /^validation_(.+)_return$/);

function chartsOf(columns: string[]): Chart[] {
  const pair = (title: string, bold: string[], faint: string[], colour: string, format = figure) => {
    const lines = [bold, faint].map(([column, name], line) => ({ column, name, colour, faint: line > 0 }));
    return new Chart(title, "epoch", lines, format);
  };
  const wins = linesOf(columns, /^validation_wins_against_(.+)/);
  const roles = roleReturns(columns);
  const populations = linesOf(columns, /^(.+)_return_mean$/);
  const score = [
    ["champion_score", "champion"],
    ["validation_score", "latest"],
  ] as [string[], string[]];
  if (!wins.length) {
    const validation = roles.length
      ? new Chart("Validation return", "epoch", roles, figure)
      : pair("Validation return", ...score, COLOURS[0]);
    // Only evolution has a population, and a best member of it.
    const isEvolved = columns.some((column) => column.endsWith("return_best"));
    const whose = isEvolved ? "Population's" : "Training's";
    const means = populations.length ? populations : [{ column: "return_mean", name: "mean", colour: COLOURS[1] }];
    const training =
      isEvolved && !populations.length
        ? pair("Population's return", ["return_best", "best"], ["return_mean", "mean"], COLOURS[1])
        : new Chart(`${whose} mean return`, "epoch", means, figure);
    return [validation, training];
  }
  return [
    pair("Elo rating; random has 0", ...score, COLOURS[0], (rating) => rating.toFixed(0)),
    new Chart("Wins against", "epoch", wins, percent),
  ];
}
