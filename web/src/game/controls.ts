import { choice, el, field, setPressed } from "../shell/dom";
import { type Keys, keyName } from "../shell/keys";
import type { Action, Game, Outgoing, Person } from "./protocol";

interface Row {
  buttons: HTMLButtonElement[];
  rest?: HTMLSelectElement;
}

/** A button for each option and each direction of an action, with its keys on it. */
export class Controls {
  readonly element = el("section", "controls");
  private rows: Row[] = [];
  private bound: string[] = [];
  /** The keys and pointers that are down, the latest last. */
  private held: { by: string; action: number; value: number }[] = [];

  constructor(
    private readonly keys: Keys,
    private readonly send: (message: Outgoing) => void,
    private readonly onPress: () => void,
  ) {
    addEventListener("keyup", ({ key }) => this.release(key?.toLowerCase()));
    for (const event of ["pointerup", "pointercancel"]) addEventListener(event, () => this.release("pointer"));
    addEventListener("blur", () => {
      for (const { by } of this.held) this.release(by);
    });
  }

  setGame({ actions }: Game): void {
    this.keys.unbind(this.bound);
    this.bound = actions.flatMap(({ keys }) => keys.flat());
    this.element.replaceChildren();
    this.rows = actions.map((action, index) => this.addRow(action, index));
  }

  show(person: Person | null): void {
    this.element.hidden = !person;
    if (!person) return;
    for (const [action, { buttons, rest }] of this.rows.entries()) {
      for (const [slot, button] of buttons.entries()) {
        button.ariaDisabled = String(!person.canAct || person.allowed[action]?.[slot] === false);
        setPressed(button, person.upcoming[action] === (rest ? slot : 2 * slot - 1));
      }
      if (rest && rest !== document.activeElement) rest.selectedIndex = (person.rests[action] ?? -1) + 1;
    }
  }

  private addRow({ name, options, keys }: Action, action: number): Row {
    const buttons = (options ?? ["−", "+"]).map((label, slot) => {
      const value = options ? slot : 2 * slot - 1;
      if (keys[slot].length) this.keys.bind(keys[slot], `${name}: ${label}`, (key) => this.press(key, action, value));
      const hints = keys[slot].filter((key) => key !== label).map((key) => el("kbd", "", keyName(key)));
      const button = el("button", "", el("span", "", label), ...hints);
      button.onpointerdown = () => button.ariaDisabled === "true" || this.press("pointer", action, value);
      button.onclick = ({ detail }) => {
        if (detail) return button.blur();
        this.press("focus", action, value);
        this.release("focus");
      };
      return button;
    });
    const row = el("div", "action", el("b", "", name), el("div", "options", ...buttons));
    this.element.append(row);
    if (!options) return { buttons };
    const rest = choice(["as before", ...options]);
    rest.onchange = () => {
      this.send({ type: "rest", action, option: rest.selectedIndex ? rest.selectedIndex - 1 : null });
      rest.blur();
    };
    row.append(field("With no key", rest));
    return { buttons, rest };
  }

  private press(by: string, action: number, value: number): void {
    this.held = [...this.held.filter((other) => other.by !== by), { by, action, value }];
    this.onPress();
    this.send({ type: "press", action, value });
  }

  /** Of two directions that are held, the one that is left takes over. */
  private release(by: string): void {
    const released = this.held.find((other) => other.by === by);
    if (!released) return;
    this.held = this.held.filter((other) => other !== released);
    const { action } = released;
    const other = this.held.filter((held) => held.action === action).at(-1);
    if (!other) this.send({ type: "release", action });
    else if (!this.rows[action].rest) this.send({ type: "press", action, value: other.value });
  }
}
