// The shooter against trained enemies. It needs enemies.js, which docs/web.md makes.
import adapter, { TICKS, frame as frameOf, seated, steer } from "./adapter.mjs";
import { Opponent, Recorder } from "./enemies.js";
import { DT, newGame, tick } from "./shooter.mjs";

const [canvas, standing, strength, adapts, save] = ["canvas", "#standing", "#strength", "#adapts", "#save"].map((name) => document.querySelector(name));
const pen = canvas.getContext("2d");
const opponent = new Opponent(adapter, { strength: strength.valueAsNumber });
const recorder = new Recorder(adapter);
const keys = new Set();
const mouse = { x: 320, y: 240, isDown: false };
const rounds = { won: 0, lost: 0 };
let state = seated(newGame(Math.random, 3));
let message = "Click to begin";
let [before, owed] = [0, 0];

function playersInput({ player }) {
  const axis = (less, more) => keys.has(more) - keys.has(less);
  return { mx: axis("KeyA", "KeyD"), my: axis("KeyW", "KeyS"), ax: mouse.x - player.x, ay: mouse.y - player.y, fire: mouse.isDown };
}

// The reverse of the adapter's `steer`.
function actionsOf(state, seat) {
  const { mx, my, ax, ay } = state.units[seat].input;
  const { x, y } = frameOf(state, state.units[seat]);
  const lead = (ay * x - ax * y) / Math.max(ax * x + ay * y, 1e-6);
  return [(mx * x + my * y) / 1.5, (my * x - mx * y) / 1.5, Math.min(Math.max(lead / 0.6, -1), 1)];
}

function advance() {
  const { game, units } = state;
  game.player.input = playersInput(game);
  if (game.ticks % TICKS === 0) {
    recorder.record(state, 0, actionsOf(state, 0));
    for (let seat = 1; seat < units.length; seat++) {
      if (adapter.acting(state, seat)) steer(state, seat, opponent.decide(state, seat));
    }
  }
  if (!tick(game)) return;
  const points = game.player.hp <= 0 ? 0 : game.enemies.length ? 0.5 : 1;
  if (points !== 0.5) rounds[points ? "won" : "lost"]++;
  if (adapts.checked) opponent.adapt(points);
  strength.value = opponent.strength;
  message = `${["You lost", "Time is up", "You won"][2 * points]}. Click to play again`;
}

const shapes = {
  rect(x, y, width, height, color) {
    pen.fillStyle = color;
    pen.fillRect(x, y, width, height);
  },
  circle(x, y, radius, color) {
    pen.fillStyle = color;
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    pen.fill();
  },
};

function frame(now) {
  requestAnimationFrame(frame);
  owed = message ? 0 : Math.min(owed + (now - before) / 1000, 0.2);
  before = now;
  for (; owed >= DT && !message; owed -= DT) advance();
  adapter.draw(state, shapes);
  Object.assign(pen, { fillStyle: "white", font: "24px system-ui", textAlign: "center" }).fillText(message, 320, 245);
  standing.value = `Health ${"♥".repeat(Math.max(state.game.player.hp, 0))} · won ${rounds.won}, lost ${rounds.lost}`;
}

canvas.onpointermove = ({ offsetX, offsetY }) => Object.assign(mouse, { x: offsetX, y: offsetY });
canvas.onpointerdown = () => {
  mouse.isDown = true;
  if (!message) return;
  if (state.game.ticks) state = seated(newGame(Math.random, 3));
  message = "";
  opponent.reset();
  recorder.nextEpisode();
};
onpointerup = () => (mouse.isDown = false);
onkeydown = ({ code }) => keys.add(code);
onkeyup = ({ code }) => keys.delete(code);
onblur = () => keys.clear();
strength.oninput = () => (opponent.strength = strength.valueAsNumber);
save.onclick = () => {
  const href = URL.createObjectURL(new Blob([recorder.text()]));
  Object.assign(document.createElement("a"), { href, download: "moves.jsonl" }).click();
};
requestAnimationFrame(frame);
