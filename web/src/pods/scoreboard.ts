import { el, setText, tinted } from "../shell/dom";
import { type Ending, type Game, POD_COLOURS, type Turn } from "./protocol";

const ENDINGS = {
  finish: "First across the line.",
  timeout: "The other team passed no checkpoint in 100 turns.",
  limit: "Further ahead after 500 turns.",
  forfeit: "The other bot broke the rules.",
};

/** Each team's name, progress and clock, and the banner for the countdown and the result. */
export class Scoreboard {
  private readonly teams = [0, 2].map((pod) => {
    const [name, facts, bar] = [el("b", "clipped"), el("span", "faint"), el("progress")];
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
      const passed = Math.max(turn.pods[2 * team][5], turn.pods[2 * team + 1][5]) - 1;
      setText(name, game.names[team]);
      setText(
        facts,
        `lap ${Math.min(Math.floor(passed / count) + 1, game.laps)}/${game.laps} · clock ${turn.clocks[team]}`,
      );
      bar.value = passed / (count * game.laps);
    }
    this.banner.hidden = !countdown && !ending?.end;
    if (countdown) {
      setText(this.headline, String(Math.ceil(countdown)));
      setText(this.detail, "Hold the mouse where you want to go, or use the arrows. Space shields, B boosts.");
    } else if (ending?.end) {
      setText(this.headline, `Winner: ${game.names[ending.winner ?? 0]}`);
      setText(this.detail, ending.reason || ENDINGS[ending.end]);
    }
  }
}
