import { button, el, setText } from "../../shell/dom";
import { range } from "../../shell/maths";
import type { Frame } from "../protocol";
import { badge } from "./badge";

/** The equation, its choices and who took which. While a person has yet to answer, the others' answers are hidden. */
export class Quiz {
  private readonly equation = el("h2");
  private readonly timer = el("progress");
  private readonly choices = range(5).map((choice) => {
    const [value, takers] = [el("b"), el("span", "takers")];
    const element = button("", () => this.answer(choice), "choice");
    element.append(el("kbd", "", String(choice + 1)), value, takers);
    return { element, value, takers };
  });
  readonly element = el(
    "section",
    "panel quiz",
    this.equation,
    this.timer,
    el("div", "choices", ...this.choices.map((c) => c.element)),
  );

  constructor(private readonly answer: (choice: number) => void) {}

  show({ question, karts }: Frame): void {
    setText(this.equation, question.text);
    this.timer.value = question.left;
    const isRevealed = question.answer !== null;
    this.element.classList.toggle("asking", !isRevealed);
    for (const [choice, { element, value, takers }] of this.choices.entries()) {
      const those = [...karts.keys()].filter((kart) => isRevealed && karts[kart].choice === choice);
      setText(value, String(question.choices[choice]));
      if (takers.textContent !== those.map((kart) => kart + 1).join("")) takers.replaceChildren(...those.map(badge));
      element.classList.toggle("pending", !isRevealed && choice === question.pending);
      element.classList.toggle("right", choice === question.answer && karts.some((kart) => kart.choice >= 0));
      element.classList.toggle("wrong", choice !== question.answer && those.length > 0);
    }
  }
}
