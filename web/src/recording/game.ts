import "../game/style.css";
import { MindPane } from "../game/mind-pane";
import { type Frame, figure, type Picture, type Sides } from "../game/protocol";
import { Screen } from "../game/screen";
import { nameOf, sideOf, swatch, Verdict } from "../game/verdict";
import type { Network } from "../mind/protocol";
import { el, setPressed, setText } from "../shell/dom";
import type { Recording, Theatre } from "./theatre";

type GameRecording = Recording<Frame & { picture: Picture }> & {
  seats: string[];
  sides: Sides;
  network: Network | null;
};

export function playGame(theatre: Theatre, { seats, sides, network, frames }: GameRecording): void {
  const [screen, outcome, inset] = [new Screen(), new Verdict(), el("div", "details inset")];
  const [centre, scores] = [el("div", "centre", screen.element), seats.map(() => el("output", "score"))];
  const label = (seat: number) => {
    const place = [`Seat ${seat + 1}`, sideOf(sides, seat)].filter(Boolean).join(" · ");
    return el("span", "", swatch(sides, seat), `${seats.length > 1 ? `${place}: ` : ""}${nameOf(seats, seat)}`);
  };
  const rows = scores.map((score, seat) => el("div", "spread", label(seat), score));
  theatre.stage.append(el("div", "arena", outcome.element, centre), el("aside", "sidebar", ...rows, inset));
  let [pane, isMinded, shown]: [MindPane | undefined, boolean, number] = [undefined, false, -1];
  if (network) {
    theatre.tool("Mind", "m", "Show or hide the mind", (tool) => {
      pane ??= new MindPane(() => {});
      pane.setNetwork(network);
      isMinded = !isMinded;
      setPressed(tool, isMinded);
      centre.replaceChildren(isMinded ? pane.element : screen.element);
      inset.replaceChildren(...(isMinded ? [screen.element, pane.mind.panel.element] : []));
    });
  }
  theatre.play(() => {
    const frame = { ...frames[theatre.index], seats };
    if (shown !== theatre.index) {
      shown = theatre.index;
      screen.show(frame.picture);
      outcome.show(frame, sides);
      for (const [seat, score] of scores.entries()) setText(score, figure(frame.returns[seat]));
      pane?.ask();
    }
    screen.draw();
    if (isMinded) pane?.draw(frame);
  });
}
