import { choice, el, field, setPressed } from "../shell/dom";
import { type Keys, keyName } from "../shell/keys";
import type { Action, Frame, Game, Outgoing, Person } from "./protocol";
import { nameOf, swatch } from "./verdict";

interface Row {
  buttons: HTMLButtonElement[];
  rest?: HTMLSelectElement;
}

/** A key or a pointer that is down. Without a seat, it is for the person whose turn it is. */
interface Hold {
  by: string;
  seat?: number;
  action: number;
  value: number;
}

/** A button for each option and each direction of an action, with its keys on it. People who play at once each have a set. */
export class Controls {
  private readonly sets = el("div", "controls");
  /** On a board that can be clicked, the buttons are folded away. */
  private readonly fold = el("details", "", el("summary", "faint", "Keys and buttons"));
  readonly element = Object.assign(el("section", "moves"), { hidden: true });
  private rows: Row[][] = [];
  private bound: string[] = [];
  private built = "";
  /** The keys and pointers that are down, the latest last. */
  private held: Hold[] = [];
  private game?: Game;

  constructor(
    private readonly keys: Keys,
    private readonly send: (message: Outgoing) => void,
    private readonly onPress: () => void,
  ) {
    addEventListener("keyup", ({ key }) => this.release(key?.toLowerCase()));
    for (const event of ["pointerup", "pointercancel"]) addEventListener(event, () => this.release("pointer"));
    addEventListener("blur", () => this.releaseAll());
    // After a mouse click, Space and Enter belong to the game again.
    this.fold.onclick = ({ detail, target }) => {
      if (detail && target instanceof HTMLElement && target.matches("summary")) target.blur();
    };
  }

  setGame(game: Game): void {
    [this.game, this.built] = [game, ""];
  }

  show(frame: Frame): void {
    const { game } = this;
    if (!game) return;
    const people = frame.you ? [frame.you, ...frame.others] : [];
    const isOnBoard = game.hasClick && Boolean(frame.picture);
    const built = JSON.stringify([isOnBoard, frame.others.length && people.map(({ seat }) => seat)]);
    if (built !== this.built) this.build(game, frame, frame.others.length ? people : [], isOnBoard);
    this.built = built;
    this.element.hidden = !people.length;
    this.element.classList.toggle("waits", frame.waits && !game.confirms);
    for (const [index, person] of people.entries()) showPerson(person, this.rows[index]);
  }

  /** `owners` are the people who have keys of their own. */
  private build(game: Game, { seats }: Frame, owners: Person[], isOnBoard: boolean): void {
    this.releaseAll();
    this.keys.unbind(this.bound.splice(0));
    this.sets.replaceChildren();
    this.rows = (owners.length ? owners : [undefined]).map((owner) => {
      const name = owner ? nameOf(seats, owner.seat) : "";
      const set = this.sets.appendChild(el("div", "person"));
      if (owner) set.append(el("b", "owner", swatch(game.sides, owner.seat), name));
      return game.actions.map((action, index) => this.addRow(set, action, index, owner, name));
    });
    this.fold.open = game.confirms || owners.length > 0;
    if (isOnBoard) this.fold.append(this.sets);
    this.element.replaceChildren(isOnBoard ? this.fold : this.sets);
  }

  private addRow(set: HTMLElement, control: Action, action: number, owner: Person | undefined, whose: string): Row {
    const { name, options } = control;
    const keys = owner?.keys?.[action] ?? control.keys;
    this.bound.push(...keys.flat());
    const buttons = (options ?? ["−", "+"]).map((label, slot) => {
      const move = { seat: owner?.seat, action, value: options ? slot : 2 * slot - 1 };
      const job = `${whose ? `${whose}, ` : ""}${name}: ${label}`;
      if (keys[slot].length) this.keys.bind(keys[slot], job, (by) => this.press({ by, ...move }));
      const hints = keys[slot].filter((key) => key !== label).map((key) => el("kbd", "", keyName(key)));
      const button = el("button", "", el("span", "", label), ...hints);
      button.onpointerdown = () => button.ariaDisabled === "true" || this.press({ by: "pointer", ...move });
      button.onclick = ({ detail }) => {
        if (detail) return button.blur();
        this.press({ by: "focus", ...move });
        this.release("focus");
      };
      return button;
    });
    const row = set.appendChild(el("div", "action", el("b", "", name), el("div", "options", ...buttons)));
    if (!options || owner) return { buttons };
    const rest = choice(["as before", ...options]);
    rest.onchange = () => {
      this.send({ type: "rest", action, option: rest.selectedIndex ? rest.selectedIndex - 1 : null });
      rest.blur();
    };
    row.append(field("With no key", rest));
    return { buttons, rest };
  }

  private press(hold: Hold): void {
    const { by, ...move } = hold;
    this.held = [...this.held.filter((other) => other.by !== by), hold];
    this.onPress();
    this.send({ type: "press", ...move });
  }

  /** Release a key or pointer. If the action's opposite direction is still held, that direction takes over. */
  private release(by: string): void {
    const released = this.held.find((other) => other.by === by);
    if (!released) return;
    this.held = this.held.filter((other) => other !== released);
    const { seat, action } = released;
    const other = this.held.filter((held) => held.action === action && held.seat === seat).at(-1);
    if (!other) this.send({ type: "release", seat, action });
    else if (!this.game?.actions[action].options) this.send({ type: "press", seat, action, value: other.value });
  }

  private releaseAll(): void {
    for (const { by } of this.held) this.release(by);
  }
}

function showPerson({ canAct, allowed, upcoming, rests }: Person, rows: Row[]): void {
  for (const [action, { buttons, rest }] of rows.entries()) {
    for (const [slot, button] of buttons.entries()) {
      button.ariaDisabled = String(!canAct || allowed[action]?.[slot] === false);
      setPressed(button, upcoming[action] === (allowed[action] ? slot : 2 * slot - 1));
    }
    if (rest && rest !== document.activeElement) rest.selectedIndex = (rests[action] ?? -1) + 1;
  }
}
