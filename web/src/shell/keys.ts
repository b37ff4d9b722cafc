import { openDialog } from "./dialog";
import { el } from "./dom";

const NAMES: Record<string, string> = { " ": "Space", arrowup: "↑", arrowdown: "↓", arrowleft: "←", arrowright: "→" };

export const keyName = (key: string) => NAMES[key] ?? key[0].toUpperCase() + key.slice(1);

interface Binding {
  keys: string[];
  job: string;
  action?: (key: string) => void;
}

/** The key bindings, one job for each key. The list that `?` shows is made from them, so it is never out of date. */
export class Keys {
  private readonly bindings = new Map<string, Binding>();
  private readonly down = new Set<string>();
  private readonly withControl = new Set<string>();
  /** The binding that opened the current dialog. Its key closes the dialog, and no other key acts meanwhile. */
  private opener?: Binding;

  constructor() {
    addEventListener("keydown", (event) => this.press(event));
    addEventListener("keyup", (event) => this.down.delete(event.key.toLowerCase()));
    addEventListener("blur", () => this.down.clear());
  }

  /** Keys are `KeyboardEvent.key` in lower case. Gives a function that tells whether one of them is held. */
  bind(keys: string[], job: string, action?: Binding["action"]): () => boolean {
    const binding = { keys, job, action };
    for (const key of keys) {
      if (this.bindings.has(key)) throw new Error(`The key ${keyName(key)} already has a job`);
      this.bindings.set(key, binding);
    }
    return () => !openDialog() && keys.some((key) => this.down.has(key));
  }

  unbind(keys: string[]): void {
    for (const key of keys) this.bindings.delete(key);
  }

  /** Let these keys do their job with Ctrl or ⌘ too. All other shortcuts are the browser's. */
  allowWithControl(...keys: string[]): void {
    for (const key of keys) this.withControl.add(key);
  }

  /** Do a key's job. */
  act(key: string): void {
    const binding = this.bindings.get(key);
    binding?.action?.(key);
    this.opener = openDialog() ? binding : undefined;
  }

  list(): HTMLElement {
    const rows = [...new Set(this.bindings.values())].map(({ keys, job }) =>
      el("div", "", el("dt", "", ...keys.map((key) => el("kbd", "", keyName(key)))), el("dd", "", job)),
    );
    return el("dl", "keys", ...rows);
  }

  private press(event: KeyboardEvent): void {
    const key = event.key?.toLowerCase();
    const binding = this.bindings.get(key);
    if (!binding || belongsToControl(event.target as Element, key)) return;
    if (isShortcut(event) && (event.altKey || event.shiftKey || !this.withControl.has(key))) return;
    if (openDialog() && binding !== this.opener) return;
    event.preventDefault();
    this.down.add(key);
    if (!event.repeat) this.act(key);
  }
}

function isShortcut(event: KeyboardEvent): boolean {
  // Many layouts type brackets with AltGr, which also reports Ctrl and Alt, or with a Mac's Option key.
  if (event.getModifierState("AltGraph")) return false;
  return event.metaKey || event.ctrlKey || (event.altKey && !"[]".includes(event.key));
}

function belongsToControl(target: Element, key: string): boolean {
  if (target.matches("input[type=range]")) return key.startsWith("arrow");
  if (target.matches("button, a, input[type=checkbox], input[type=file]")) return key === "enter" || key === " ";
  return target.matches("input, select, textarea");
}
