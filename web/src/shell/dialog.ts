import { button, el } from "./dom";

export const openDialog = () => document.querySelector("dialog[open]");

/** A window over the view. Esc, its cross and a click beside it all close it. */
export class Dialog {
  readonly element: HTMLDialogElement;
  readonly body = el("div", "dialog-body");

  constructor(
    title: string,
    classes: string,
    private readonly onShow: () => void,
  ) {
    const close = Object.assign(
      button("×", () => this.element.close(), "close"),
      { ariaLabel: "Close" },
    );
    this.element = el("dialog", classes, el("header", "", el("h1", "", title), close), this.body);
    // A drag that selects a field's text may end beside the dialog, and is no click there.
    let pressed: EventTarget | null = null;
    this.element.addEventListener("pointerdown", ({ target }) => {
      pressed = target;
    });
    this.element.addEventListener("click", ({ target }) => {
      if (target === this.element && pressed === target) this.element.close();
    });
    document.body.append(this.element);
  }

  show(): void {
    for (const other of document.querySelectorAll("dialog")) other.close();
    this.onShow();
    this.element.showModal();
  }

  toggle(): void {
    if (this.element.open) this.element.close();
    else this.show();
  }
}
