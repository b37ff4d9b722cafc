import { el, setText } from "../shell/dom";
import { type Frame, figure, type Game, type Label, type Thoughts } from "./protocol";
import { nameOf, swatch } from "./verdict";

const LISTED = 8;
/** A value beyond this is a proved win or loss. */
const SURE = 0.99;

function said(value: number, { isForWins }: Thoughts): string {
  if (!isForWins) return figure(Math.abs(value) < 100 ? value : Math.round(value));
  return Math.abs(value) > SURE ? (value > 0 ? "win" : "loss") : `${Math.round(50 + 50 * value)}%`;
}

/** The labels for the board. Returns are shown as differences from the best option's, which are shorter to read. */
export function labelsOf(thoughts: Thoughts): Label[] {
  const [best] = thoughts.options;
  return thoughts.options.flatMap(({ value, place }, rank) => {
    const text = said(thoughts.isForWins || !rank ? value : value - best.value, thoughts);
    return place ? [{ text, place, isBest: rank === 0 }] : [];
  });
}

/** The latest search: its best options with their values, and the line that it expects. */
export class ThoughtList {
  private readonly title = el("h3");
  private readonly list = el("div", "thought-list");
  private readonly line = el("p", "expected");
  private readonly note = el("p", "faint");
  readonly element = Object.assign(el("section", "details thoughts", this.title, this.list, this.line, this.note), {
    hidden: true,
  });
  private shown = "";

  show({ thoughts, seats, steps }: Frame, game: Game): void {
    this.element.hidden = !thoughts;
    const shown = JSON.stringify([thoughts, seats, steps]);
    if (!thoughts || shown === this.shown) return;
    this.shown = shown;
    const names = game.actions[0].options ?? [];
    const who = nameOf(seats, thoughts.seat);
    setText(this.title, thoughts.isHint ? "Hint" : `${who} ${thoughts.steps === steps ? "thinks" : "thought"}`);
    this.list.replaceChildren(
      ...thoughts.options
        .slice(0, LISTED)
        .map(({ option, value }) =>
          el("p", "spread", el("span", "", names[option]), el("b", "", said(value, thoughts))),
        ),
    );
    const moves = thoughts.line.map(({ seat, option }) => el("span", "", swatch(game.sides, seat), names[option]));
    this.line.hidden = moves.length < 2;
    this.line.replaceChildren("It expects ", ...moves);
    const unit = thoughts.isForWins ? "Chances to win, where a draw is half" : "Rewards yet to come";
    setText(this.note, `${unit}, after ${figure(thoughts.positions)} positions.`);
  }
}
