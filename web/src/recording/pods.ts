import "../pods/style.css";
import { Field } from "../pods/field";
import type { Ending, Game, Turn } from "../pods/protocol";
import { Scoreboard } from "../pods/scoreboard";
import { el } from "../shell/dom";
import type { Recording, Theatre } from "./theatre";

export function playPods(
  theatre: Theatre,
  { game, ending, frames }: Recording<Turn> & { game: Game; ending: Ending | null },
) {
  const [field, scoreboard] = [new Field(), new Scoreboard()];
  theatre.stage.append(field.canvas, el("div", "scores", scoreboard.element, scoreboard.banner));
  theatre.play((seconds) => {
    const { position } = theatre;
    field.draw(game, frames, position, seconds);
    scoreboard.show(game, frames[Math.ceil(position)], position === frames.length - 1 ? ending : null, 0);
  });
}
