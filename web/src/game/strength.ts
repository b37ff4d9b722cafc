import { el, input, setText } from "../shell/dom";
import { CHAMPION, type Frame, type Outgoing } from "./protocol";

/** The champion's strength, and whether it follows the person's results. */
export class StrengthDial {
  private readonly slider = input({ type: "range", min: "0", max: "1", step: "0.01", ariaLabel: "Strength" });
  private readonly figure = el("b");
  private readonly follows = input({ type: "checkbox" });
  private readonly following = el("label", "faint", this.follows, "Follow my results");
  readonly element = Object.assign(
    el("section", "strength", el("div", "", el("span", "", "Strength"), this.slider, this.figure), this.following),
    { hidden: true },
  );
  /** While the slider is dragged, or the server has not answered, frames do not move it. */
  private isHeld = false;

  constructor(send: (message: Outgoing) => Promise<void>) {
    this.slider.oninput = () => {
      this.isHeld = true;
      this.showFigure();
    };
    this.slider.onchange = this.follows.onchange = async () => {
      this.isHeld = true;
      await send({ type: "strength", strength: this.slider.valueAsNumber, adapts: this.follows.checked });
      this.isHeld = false;
    };
    // After a mouse click, the keys belong to the game again.
    this.slider.onpointerup = () => setTimeout(() => this.slider.blur());
    this.follows.onclick = ({ detail }) => void (detail && this.follows.blur());
  }

  show({ seats, you, strength, adapts }: Frame, isContest: boolean): void {
    this.element.hidden = !seats.includes(CHAMPION);
    this.following.hidden = !(you && isContest);
    if (this.isHeld) return;
    this.slider.valueAsNumber = strength;
    this.follows.checked = adapts;
    this.showFigure();
  }

  private showFigure(): void {
    setText(this.figure, this.slider.valueAsNumber.toFixed(2));
  }
}
