import { openDialog } from "./dialog";
import { el } from "./dom";

const SHOWN_MS = 12_000;
const MOST = 3;

export type NoticeKind = "refusal" | "news";

/** Short messages. They move into any open dialog, which would otherwise hide them. */
export class Notices {
  readonly element = Object.assign(el("div", "notices"), { role: "alert" });

  constructor() {
    document.addEventListener("close", () => this.surface(), { capture: true });
  }

  add(text: string, kind: NoticeKind): void {
    const notice = el("p", kind, text);
    const others = [...this.element.children].filter(({ textContent }) => textContent !== text);
    this.element.replaceChildren(...others.slice(1 - MOST), notice);
    this.surface();
    notice.scrollIntoView({ block: "nearest" });
    notice.onclick = () => notice.remove();
    setTimeout(() => notice.remove(), SHOWN_MS);
  }

  /** Remove the errors in an open dialog, since the person is trying again. */
  dropRefusals(): void {
    if (openDialog()) for (const notice of this.element.querySelectorAll(".refusal")) notice.remove();
  }

  private surface(): void {
    (openDialog() ?? document.body).append(this.element);
  }
}
