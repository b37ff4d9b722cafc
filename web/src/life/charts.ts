import { Chart, type Curves } from "../shell/chart";
import { ACTION_COLOURS, css } from "./colours";

/** The census's columns that add up to each kind of action. */
const ACTION_COLUMNS: Record<keyof typeof ACTION_COLOURS, string[]> = {
  move: ["move_ahead", "move_left", "move_right"],
  turn: ["turn_left", "turn_right"],
  attack: ["attack"],
  birth: ["asexual_birth", "sexual_birth"],
  grow: ["grow"],
};

const whole = (count: number) => count.toFixed(0);

/** The censuses so far. */
export class Charts {
  private readonly charts = [
    new Chart(
      "Population",
      "tick",
      [
        { column: "population", name: "all", colour: "#f2f5fb" },
        { column: "predators", name: "predators", colour: css(ACTION_COLOURS.attack) },
      ],
      whole,
    ),
    new Chart(
      "Actions, %",
      "tick",
      Object.entries(ACTION_COLOURS).map(([name, colour]) => ({ column: name, name, colour: css(colour) })),
      (percent) => `${percent.toFixed(1)}%`,
    ),
    new Chart("Species", "tick", [{ column: "species", name: "species", colour: "#c79bff" }], whole),
  ];
  readonly gathering = new Chart("Energy gathered a tick", "tick", [
    { column: "intact", name: "signals intact", colour: css(ACTION_COLOURS.grow) },
    { column: "scrambled", name: "scrambled", colour: "#ff7a45" },
  ]);
  readonly elements = [...this.charts, this.gathering].map(({ element }) => element);

  show(curves: Curves): void {
    const percent = (columns: string[]) =>
      (curves.tick ?? []).map((_, row) =>
        columns.reduce((total, column) => total + 100 * (curves[column]?.[row] ?? 0), 0),
      );
    const actions = Object.fromEntries(
      Object.entries(ACTION_COLUMNS).map(([name, columns]) => [name, percent(columns)]),
    );
    for (const chart of this.charts) chart.show({ ...curves, ...actions });
  }
}
