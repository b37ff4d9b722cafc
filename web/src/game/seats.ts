import { el, field, setOptions, setText } from "../shell/dom";
import { type Frame, figure, playerName, YOU } from "./protocol";

/** The seats with `player` in one of them. A person who had another seat swaps with it. */
export function seating(seats: string[], seat: number, player: string): string[] {
  return seats.map((who, other) => (other === seat ? player : who === YOU && player === YOU ? seats[seat] : who));
}

/** What has become of the episode, or what it waits for. */
export function verdict({ isOver, winner, seats, returns, you, steps, waits }: Frame, confirms: boolean): string {
  if (isOver) {
    const next = you ? " Space or Enter starts the next." : "";
    if (seats.length === 1) return `The episode is over, with a return of ${figure(returns[0])}.${next}`;
    if (winner === null) return `A draw.${next}`;
    return `${seats[winner] === YOU ? "You win" : `${playerName(seats[winner])} wins`}, in seat ${winner + 1}.${next}`;
  }
  if (!you?.isAwaited) return `Step ${steps}`;
  if (!waits) return "Your first key, or Space, starts the episode.";
  return confirms ? "Your move: choose, and then press Space or Enter." : "Your move.";
}

/** Who takes each seat, and their scores. */
export class Seats {
  private readonly list = el("div", "details");
  private readonly tally = el("p", "faint tally");
  readonly element = el("section", "details", this.list, this.tally);
  private rows: { select: HTMLSelectElement; score: HTMLElement; record: HTMLElement }[] = [];
  private listed = "";
  private seated: string[] = [];

  constructor(private readonly choose: (seat: number, player: string) => void) {}

  show(frame: Frame): void {
    const { seats, players, epoch, episodes, wins, meanReturns } = frame;
    if (this.rows.length !== seats.length) this.build(seats.length);
    const listed = JSON.stringify([seats, players]);
    for (const [seat, { select, score, record }] of this.rows.entries()) {
      const options = () => players.map((player) => new Option(playerName(player), player));
      if (listed !== this.listed) setOptions(select, options(), seats[seat]);
      setText(score, figure(frame.returns[seat]));
      const won = `${wins[seat]} won`;
      setText(record, seats.length > 1 ? won : meanReturns ? `mean ${figure(meanReturns[seat])}` : "return");
    }
    this.listed = listed;
    this.seated = seats;
    const draws = seats.length > 1 ? `, ${episodes - wins.reduce((sum, count) => sum + count)} drawn` : "";
    const champion = epoch === null ? "" : ` The champion is of epoch ${epoch}.`;
    setText(this.tally, `${episodes} finished${draws}.${champion}`);
  }

  private build(count: number): void {
    this.rows = Array.from({ length: count }, () => ({
      select: el("select"),
      score: el("output", "score"),
      record: el("span", "faint record"),
    }));
    const rows = this.rows.map(({ select, score, record }, seat) => {
      select.onchange = () => {
        select.blur();
        const player = select.value;
        // The list shows who plays, so it changes only with the frame that says so.
        select.value = this.seated[seat];
        this.choose(seat, player);
      };
      return el(
        "div",
        "row",
        field(count > 1 ? `Seat ${seat + 1}` : "Player", select),
        el("div", "points", score, record),
      );
    });
    this.list.replaceChildren(...rows);
  }
}
