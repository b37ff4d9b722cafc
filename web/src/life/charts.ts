import { Chart, type Curves, percent, short } from "../shell/chart";
import { ACTION_COLOURS, css } from "./colours";
import type { Scrambling } from "./protocol";

/** The census's columns that add up to each kind of action. */
const ACTION_COLUMNS: Record<keyof typeof ACTION_COLOURS, string[]> = {
  move: ["move_ahead", "move_left", "move_right"],
  turn: ["turn_left", "turn_right"],
  attack: ["attack"],
  birth: ["asexual_birth", "sexual_birth"],
  grow: ["grow"],
};

const whole = (count: number) => count.toFixed(0);

export function describeScrambling({ since, tick, intact, scrambled }: Scrambling): string {
  const means = `${short(scrambled)} a tick, against ${short(intact)} in an intact copy (ticks ${since} to ${tick}).`;
  if (intact <= 0) return `Scrambled, they gather ${means}`;
  const cost = 1 - scrambled / intact;
  return `Scrambling ${cost < 0 ? "adds" : "costs"} ${percent(Math.abs(cost))} of the energy gathered: ${means}`;
}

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
      (value) => `${value.toFixed(1)}%`,
    ),
    new Chart("Species", "tick", [{ column: "species", name: "species", colour: "#c79bff" }], whole),
  ];
  readonly gathering = new Chart("Mean energy gathered", "tick", [
    { column: "intact", name: "signals intact", colour: css(ACTION_COLOURS.grow) },
    { column: "scrambled", name: "scrambled", colour: "#ff7a45" },
  ]);
  readonly elements = [...this.charts, this.gathering].map(({ element }) => element);

  show(curves: Curves): void {
    const percentages = (columns: string[]) =>
      (curves.tick ?? []).map((_, row) =>
        columns.reduce((total, column) => total + 100 * (curves[column]?.[row] ?? 0), 0),
      );
    const actions = Object.fromEntries(
      Object.entries(ACTION_COLUMNS).map(([name, columns]) => [name, percentages(columns)]),
    );
    for (const chart of this.charts) chart.show({ ...curves, ...actions });
  }
}
