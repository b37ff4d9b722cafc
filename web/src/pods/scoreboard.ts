import { el, setText, tinted } from "../shell/dom";
import { type Ending, type Game, POD_COLOURS, type Turn } from "./protocol";

const ENDINGS = {
  finish: "First across the line.",
  timeout: "The other team passed no checkpoint in 100 turns.",
  limit: "Further ahead after 500 turns.",
  forfeit: "The other bot broke the rules.",
};

/** A team's name, with its colour if both teams have the same name. */
const nameOf = ({ names }: Game, team: number) =>
  names[0] === names[1] ? `${names[team]} (${["red", "blue"][team]})` : names[team];

/** Each team's name, progress and clock, and the banner for the countdown and the result. */
export class Scoreboard {
  private readonly teams = [0, 2].map((pod) => {
    const [name, facts, bar] = [el("b"), el("span", "faint"), el("progress")];
    return {
      name,
      facts,
      bar,
      element: tinted(el("section", "panel team", el("div", "spread", name, facts), bar), POD_COLOURS[pod]),
    };
  });
  private readonly headline = el("h1");
  private readonly detail = el("p", "faint");
  readonly banner = el("section", "panel banner", this.headline, this.detail);
  readonly element = el("div", "teams", ...this.teams.map(({ element }) => element));

  show(game: Game, turn: Turn, ending: Ending | null, countdown: number): void {
    const count = game.checkpoints.length;
    for (const [team, { name, facts, bar }] of this.teams.entries()) {
      const own = turn.pods.filter((_, pod) => Math.floor((2 * pod) / turn.pods.length) === team);
      const passed = Math.max(...own.map((pod) => pod[5])) - 1;
      setText(name, nameOf(game, team));
      setText(
        facts,
        `lap ${Math.min(Math.floor(passed / count) + 1, game.laps)}/${game.laps} · clock ${turn.clocks[team]}`,
      );
      bar.value = passed / (count * game.laps);
    }
    this.banner.hidden = !countdown && !ending;
    tinted(this.headline, ending?.end && ending.winner !== null ? POD_COLOURS[2 * ending.winner] : "var(--ink)");
    if (countdown) {
      setText(this.headline, String(Math.ceil(countdown)));
      const specials = game.hasShields ? "Space shields, B boosts." : "B boosts.";
      setText(this.detail, `Hold the mouse where you want to go, or use the arrows. ${specials}`);
    } else if (ending?.end) {
      setText(this.headline, ending.winner === null ? "No winner" : `Winner: ${nameOf(game, ending.winner)}`);
      setText(this.detail, ending.reason || ENDINGS[ending.end]);
    } else if (ending) {
      setText(this.headline, "No winner");
      setText(this.detail, "The file ends before the race does.");
    }
  }
}
