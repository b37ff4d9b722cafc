/** The page that viewer/recording.py writes: its own frames, a scrubber, and no server. */

import "../shell/style.css";
import "./style.css";
import { el } from "../shell/dom";
import { playGame } from "./game";
import { playKart } from "./kart";
import { playPods } from "./pods";
import { Theatre } from "./theatre";

const PLAYERS = { kart: playKart, game: playGame, pods: playPods };

const packed = Uint8Array.from(atob(document.getElementById("recording")?.textContent ?? ""), (c) => c.charCodeAt(0));
const recording = await new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
const theatre = new Theatre(recording);
try {
  PLAYERS[recording.view as keyof typeof PLAYERS](theatre, recording);
} catch (error) {
  theatre.stage.replaceChildren(el("div", "panel failure", el("h1", "", "This browser cannot show it"), String(error)));
}
