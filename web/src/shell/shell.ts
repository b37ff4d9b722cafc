import { Dialog } from "./dialog";
import { button, el, setPressed } from "./dom";
import { fillHome, type Run } from "./home";
import { Keys, keyName } from "./keys";
import { type NoticeKind, Notices } from "./notices";
import { note } from "./place";

/** What a view opens on, from the address or the command line. */
export type Opening = Record<string, string | undefined>;

export interface World {
  name: string;
  title: string;
  about: string;
  colour: string;
  open(shell: Shell, opening: Opening): void;
  /** A line about one of its runs, if it has runs. */
  summarise?(run: Run): string;
}

/** What every view shares: the top bar, the keys, the home and help windows, and notices. */
export class Shell {
  readonly keys = new Keys();
  readonly stage = el("main");
  readonly tools = el("div", "tools");
  readonly offline = el("div", "offline");
  readonly notices = new Notices();

  constructor(worlds: World[], world: World) {
    document.title = `${world.title} · evoarena`;
    document.body.style.setProperty("--accent", world.colour);
    this.stage.className = world.name;
    this.offline.hidden = true;
    const home: Dialog = new Dialog("evoarena", "home", () => fillHome(home.body, worlds));
    home.element.addEventListener("close", () => note({ isHome: false }));
    const help: Dialog = new Dialog("Keys", "help", () => help.body.replaceChildren(this.keys.list()));
    const brand = this.command("evoarena", "h", "Home: worlds and runs", () => home.toggle());
    brand.className = "brand";
    const ask = this.command("?", "?", "List the keys", () => help.toggle());
    document.body.append(el("nav", "", brand, this.tools, ask), this.stage, this.offline, this.notices.element);
  }

  /** A button and a key that do the same. */
  command(label: string, key: string, job: string, action: () => void, ...otherKeys: string[]): HTMLButtonElement {
    this.keys.bind([key, ...otherKeys], job, action);
    return Object.assign(
      button(label, () => this.keys.act(key)),
      { title: `${job} (${keyName(key)})` },
    );
  }

  /** A command whose button is in the top bar. */
  tool(label: string, key: string, job: string, action: () => void): HTMLButtonElement {
    return this.tools.appendChild(this.command(label, key, job, action));
  }

  /** A tool that is on or off. */
  toggle(label: string, key: string, job: string, isOn: boolean, set: (isOn: boolean) => void): HTMLElement {
    const element = this.tool(label, key, job, () => {
      setPressed(element, element.ariaPressed !== "true");
      set(element.ariaPressed === "true");
    });
    setPressed(element, isOn);
    return element;
  }

  notify(text: string, kind: NoticeKind = "refusal"): void {
    this.notices.add(text, kind);
  }

  /** Show a message in place of a view that cannot run. */
  giveUp(title: string, advice: string): void {
    this.stage.replaceChildren(el("div", "panel failure", el("h1", "", title), el("p", "", advice)));
  }
}
