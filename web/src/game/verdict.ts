/** The words for who sits where, whose turn it is and who has won. Recordings use them too. */

import { el, setText, tinted } from "../shell/dom";
import { type Frame, figure, type Game, playerName, type Sides, YOU } from "./protocol";

const list = (items: Iterable<string>) => new Intl.ListFormat("en").format(new Set(items));
const seatsWhere = <Entry>(entries: Entry[], wanted: Entry) =>
  entries.flatMap((e, seat) => (e === wanted ? [seat] : []));

export const hasTeams = ({ teams }: Sides) => new Set(teams).size < teams.length;

/** A seat's role and team, where the game has them. */
export function sideOf(sides: Sides, seat: number): string {
  const team = hasTeams(sides) && Math.max(...sides.teams) > 0 ? `team ${sides.teams[seat] + 1}` : "";
  return [sides.roles[seat], team].filter(Boolean).join(", ");
}

/** A dot in the colour that the game draws the seat in. */
export function swatch(sides: Sides, seat: number): HTMLElement {
  const colour = sides.colours[seat];
  return Object.assign(tinted(el("i", "swatch"), colour ?? ""), { hidden: !colour });
}

/** Several people are numbered in the order of their seats. */
export function nameOf(seats: string[], seat: number): string {
  const people = seatsWhere(seats, YOU);
  return seats[seat] === YOU && people.length > 1 ? `Person ${people.indexOf(seat) + 1}` : playerName(seats[seat]);
}

function winning(seats: string[], sides: Sides, team: number): string {
  const members = seatsWhere(sides.teams, team);
  const people = seatsWhere(seats, YOU);
  if (people.length && people.every((seat) => members.includes(seat))) {
    return members.length > 1 ? "Your team wins." : "You win.";
  }
  const names = members.map((seat) => nameOf(seats, seat));
  const roles = sides.roles.length ? `, as ${list(members.map((seat) => sides.roles[seat]))}` : "";
  if (members.length > 1) return `Team ${team + 1} wins${roles}: ${list(names)}.`;
  const isClear = roles || seats[members[0]] === YOU || seatsWhere(seats, seats[members[0]]).length === 1;
  return `${names[0]} wins${isClear ? roles : `, in seat ${members[0] + 1}`}.`;
}

function result({ winner, seats, returns, teamReturns }: Frame, sides: Sides): string {
  if (sides.isContest) return winner === null ? "A draw." : winning(seats, sides, winner);
  if (teamReturns.length === 1) {
    return `The episode is over, with ${seats.length > 1 ? "a team return" : "a return"} of ${figure(teamReturns[0])}.`;
  }
  const means = [...new Set(sides.roles)].map((role) => {
    const own = seatsWhere(sides.roles, role).map((seat) => returns[seat]);
    return `${role} ${figure(own.reduce((sum, value) => sum + value) / own.length)}`;
  });
  return `The episode is over. Returns: ${means.join(", ")}.`;
}

function prompt({ you, seats, waits }: Frame, game: Game): string {
  if (!you || !waits) return `Your first key${game.hasClick ? " or click" : ""}, or Space, starts the episode.`;
  const name = nameOf(seats, you.seat);
  const move = name === "You" ? "Your move" : `${name} to move`;
  if (!game.confirms) return `${move}.`;
  const lacking = list(you.unchosen.map((action) => game.actions[action].name));
  if (game.hasClick && lacking) return `${move}: choose ${lacking}, or press Space to move as chosen.`;
  return `${move}: choose, and then press Space or Enter.`;
}

/** The line above the game, which gives the episode's result or says whose move it is. */
export class Verdict {
  private readonly text = el("span");
  private readonly dot = el("span");
  readonly element = el("p", "outcome", this.dot, this.text);
  private colour?: string | null;

  say(text: string): void {
    setText(this.text, text);
    this.mark();
  }

  /** A recording has no `game`, since nobody moves in it. */
  show(frame: Frame, sides: Sides, game?: Game): void {
    const { isOver, you, winner } = frame;
    const isAwaited = Boolean(game && you?.isAwaited);
    const next = you ? " Space or Enter starts the next." : "";
    const going = game && isAwaited ? prompt(frame, game) : `Step ${frame.steps}`;
    setText(this.text, isOver ? result(frame, sides) + next : going);
    this.mark(sides, isOver ? sides.teams.indexOf(winner ?? -1) : you && isAwaited && frame.waits ? you.seat : -1);
    this.element.classList.toggle("news", isOver || isAwaited);
  }

  private mark(sides?: Sides, seat = -1): void {
    if (this.colour === sides?.colours[seat]) return;
    this.colour = sides?.colours[seat];
    this.dot.replaceChildren(...(sides ? [swatch(sides, seat)] : []));
  }
}

/** For each person, which side is theirs. */
export function ownSides(seats: string[], sides: Sides): HTMLElement[] {
  return seatsWhere(seats.length > 1 ? seats : [], YOU).map((seat) => {
    const name = nameOf(seats, seat);
    const side = [`seat ${seat + 1}`, sideOf(sides, seat)].filter(Boolean).join(": ");
    return el("span", "", `${name} ${name === "You" ? "play" : "plays"} `, swatch(sides, seat), side);
  });
}
