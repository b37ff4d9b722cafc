import { button, el, field, setOptions, setPressed, setText } from "../shell/dom";
import { CHAMPION, type Frame, figure, playerName, type Sides } from "./protocol";
import { sideOf, swatch } from "./verdict";

interface Row {
  element: HTMLElement;
  select: HTMLSelectElement;
  mind: HTMLElement;
  score: HTMLElement;
  record: HTMLElement;
}

/** Who takes each seat, and their scores. */
export class SeatList {
  private readonly list = el("div", "details seat-list");
  private readonly tally = el("p", "faint tally");
  readonly element = el("section", "details", this.list, this.tally);
  private rows: Row[] = [];
  private listed = "";
  private seated: string[] = [];

  constructor(
    private readonly choose: (seat: number, player: string) => void,
    private readonly showMind: (seat: number) => void,
  ) {}

  setSides(sides: Sides): void {
    this.rows = sides.teams.map((_, seat) => this.row(sides, seat));
    this.listed = "";
    this.list.replaceChildren(...this.rows.map(({ element }) => element));
  }

  show(frame: Frame, { teams, isContest }: Sides): void {
    const { seats, players, epoch, episodes, wins, meanReturns } = frame;
    const listed = JSON.stringify([seats, players]);
    for (const [seat, { element, select, mind, score, record }] of this.rows.entries()) {
      const options = () => players[seat].map((player) => new Option(playerName(player), player));
      if (listed !== this.listed) setOptions(select, options(), seats[seat]);
      element.classList.toggle("idle", !frame.acting[seat] && !frame.isOver);
      mind.hidden = seats[seat] !== CHAMPION || seats.length === 1;
      setPressed(mind, frame.mind?.seat === seat);
      setText(score, figure(frame.returns[seat]));
      const mean = meanReturns ? `mean ${figure(meanReturns[seat])}` : "return";
      setText(record, isContest ? `${wins[teams[seat]]} won` : mean);
    }
    this.listed = listed;
    this.seated = seats;
    const draws = isContest ? `, ${episodes - wins.reduce((sum, count) => sum + count)} drawn` : "";
    const champion = epoch === null ? "" : ` The champion is of epoch ${epoch}.`;
    setText(this.tally, `${episodes} finished${draws}.${champion}`);
  }

  private row(sides: Sides, seat: number): Row {
    const [select, score, record] = [el("select"), el("output", "score"), el("span", "faint record")];
    select.onchange = () => {
      select.blur();
      const player = select.value;
      // The list shows who plays, so it changes only with the frame that says so.
      select.value = this.seated[seat];
      this.choose(seat, player);
    };
    const label = field(sides.teams.length > 1 ? `Seat ${seat + 1}` : "Player", select);
    const side = sideOf(sides, seat);
    label.firstElementChild?.prepend(swatch(sides, seat));
    if (side) label.firstElementChild?.append(` · ${side}`);
    const mind = button("◎", () => this.showMind(seat), "seat-mind");
    mind.title = mind.ariaLabel = "Show this mind";
    return {
      element: el("div", "row seat", label, mind, el("div", "points", score, record)),
      select,
      mind,
      score,
      record,
    };
  }
}
