import { button, el } from "./dom";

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
    this.element.addEventListener("click", (event) => {
      if (event.target === this.element) this.element.close();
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
