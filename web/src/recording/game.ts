import "../game/style.css";
import { MindPane } from "../game/mind-pane";
import { type Frame, figure, type Picture, playerName } from "../game/protocol";
import { Screen } from "../game/screen";
import { verdict } from "../game/seats";
import type { Network } from "../mind/protocol";
import { el, setPressed, setText } from "../shell/dom";
import type { Recording, Theatre } from "./theatre";

type GameRecording = Recording<Frame & { picture: Picture }> & { seats: string[]; network: Network | null };

export function playGame(theatre: Theatre, { seats, network, frames }: GameRecording): void {
  const [screen, outcome, inset] = [new Screen(), el("p", "outcome"), el("div", "details inset")];
  const [centre, scores] = [el("div", "centre", screen.element), seats.map(() => el("output", "score"))];
  const label = (player: string, seat: number) =>
    `${seats.length > 1 ? `Seat ${seat + 1}: ` : ""}${playerName(player)}`;
  const rows = seats.map((player, seat) => el("div", "spread", label(player, seat), scores[seat]));
  theatre.stage.append(el("div", "arena", outcome, centre), el("aside", "sidebar", ...rows, inset));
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
      setText(outcome, verdict(frame, false));
      for (const [seat, score] of scores.entries()) setText(score, figure(frame.returns[seat]));
      pane?.ask();
    }
    screen.draw();
    if (isMinded) pane?.draw(frame);
  });
}
