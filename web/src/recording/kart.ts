import "../kart/style.css";
import { Hologram } from "../kart/hologram";
import { Minimap } from "../kart/hud/minimap";
import { Quiz } from "../kart/hud/quiz";
import { Results } from "../kart/hud/results";
import { Dashboard, Standings } from "../kart/hud/standings";
import { type Entrant, type Frame, isRacing, type KartNetwork, type Race } from "../kart/protocol";
import { Redraws } from "../kart/scene/redraws";
import { Stage } from "../kart/scene/stage";
import { el, setPressed, setText } from "../shell/dom";
import type { Recording, Theatre } from "./theatre";

/** Who drives after `time`. Only the newest lineups keep their network. */
interface Lineup {
  time: number;
  entrants: Entrant[];
  network: KartNetwork | null;
}

type KartRecording = Recording<Frame> & { race: Race; lineups: Lineup[] };

const NOT_KEPT = "The recording keeps only the newest networks. Go on to a later time.";

export function playKart(theatre: Theatre, { race, lineups, frames }: KartRecording): void {
  const { entrants, network } = lineups[lineups.length - 1];
  let lineup: Lineup | undefined;
  const stage = new Stage(theatre.stage.appendChild(el("canvas", "fill scene")), false);
  const [redraws, hologram] = [new Redraws(stage), new Hologram(stage, () => {})];
  let [watched, isMinded] = [frames[0].watched, false];
  const standings = new Standings((kart) => {
    watched = kart;
    redraws.ask();
  });
  const [dashboard, minimap, quiz, results] = [new Dashboard(), new Minimap(), new Quiz(() => {}), new Results()];
  const { mind } = hologram;
  const side = el("div", "side", minimap.element, mind.panel.element);
  const hud = el("div", "fill hud", standings.element, quiz.element, dashboard.element, side);
  theatre.stage.append(mind.labels, hud, results.element, mind.readout);
  theatre.stage.classList.toggle("racing", isRacing(entrants));
  stage.showsRays = false;
  stage.begin(race);
  minimap.setTrack(race.track);
  standings.setEntrants(entrants);
  theatre.onSeek = () => {
    stage.cameras.cut();
    redraws.ask();
  };
  theatre.tool("Chase", "c", "Camera: chase, overhead, free (drag and scroll)", (tool) => {
    stage.cameras.next();
    setText(tool, stage.cameras.mode);
    redraws.ask();
  });
  if (network) {
    mind.panel.threshold.addEventListener("input", () => redraws.ask());
    theatre.tool("Mind", "m", `Show or hide the mind of ${entrants[network.kart].name}`, (tool) => {
      isMinded = stage.cameras.looksUp = theatre.stage.classList.toggle("minded");
      watched = network.kart;
      setPressed(tool, isMinded);
      redraws.ask();
    });
  }
  theatre.play((passed) => {
    const { index, position, time, pace } = theatre;
    if (!pace.paused) redraws.ask();
    const seconds = redraws.due(passed, pace.paused);
    if (seconds === undefined) return;
    const [before, after] = [index, Math.ceil(position)].map((at) => ({ ...frames[at], watched, rays: [] }));
    stage.draw([before, after, position - index], time, seconds, pace.speed);
    for (const part of [standings, minimap, quiz]) part.show(before);
    dashboard.show(before, race);
    results.show(before, entrants);
    results.element.hidden ||= index < frames.length - 1;
    if (!isMinded) return;
    const current = lineups.filter(({ time }) => time < before.time).at(-1) ?? lineups[0];
    if (current !== lineup && current.network) hologram.setNetwork(current.network);
    lineup = current;
    hologram.draw(
      current.network ? before : { ...before, mind: null },
      current.entrants[watched],
      time,
      seconds,
      NOT_KEPT,
    );
  });
}
