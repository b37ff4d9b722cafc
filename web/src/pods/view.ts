import "./style.css";
import { Connection } from "../shell/connection";
import { button, eachFrame, el, input, setText } from "../shell/dom";
import { clamp } from "../shell/maths";
import { addPacing } from "../shell/pacing";
import type { Opening, Shell, World } from "../shell/shell";
import { Field } from "./field";
import { Hangar } from "./hangar";
import type { Ending, Game, Order, PodsStream, Turn } from "./protocol";
import { Scoreboard } from "./scoreboard";
import { addStick } from "./stick";

function open(shell: Shell, { replay }: Opening): void {
  const stream: PodsStream = new Connection(shell, "pods");
  const [field, scoreboard, clock] = [new Field(), new Scoreboard(), el("output")];
  const scrubber = input({ type: "range", min: "0", step: "1", ariaLabel: "Turn" });
  const hangar = new Hangar(start, (text) => shell.notify(text));
  const nextRace = button(
    "Next race in the file",
    () => order.type === "watch" && start({ ...order, race: order.race + 1 }),
  );
  let order: Order = replay ? { type: "watch", replay, race: 0 } : hangar.settings(false);
  let game: Game | undefined;
  let turns: Turn[] = [];
  let ending: Ending | null = null;
  let [time, goal, countdown] = [0, 0, 0];

  function start(next: Order): void {
    order = next;
    stream.send(order);
  }

  function seek(turn: number): void {
    setPace({ paused: true });
    time = goal = clamp(turn, 0, Math.max(turns.length - 1, 0));
  }

  function step(): void {
    // A live game's next turn may not be here yet, so the goal can lie beyond the last.
    goal = Math.floor(Math.max(time, Math.min(goal, turns.length))) + 1;
    if (goal >= turns.length) stream.send({ type: "step" });
  }

  shell.tool("Hangar", "g", "Choose bots, a map or a replay", () => hangar.dialog.toggle());
  shell.tool("Fly", "enter", "Fly a pod yourself, or stop", () => hangar.play(!game?.human));
  shell.tool("Restart", "r", "Start again", () => start(order));
  const setPace = addPacing(shell, stream, step);
  shell.keys.bind([","], "Go back one turn", () => seek(Math.ceil(time) - 1));
  shell.toggle("Plans", "v", "Show or hide the planners' plans", true, (isOn) =>
    Object.assign(field, { showsPlans: isOn }),
  );
  addStick(shell.keys, field, stream, () => Boolean(game?.human && !ending));
  scrubber.oninput = () => seek(scrubber.valueAsNumber);
  scrubber.onpointerup = () => scrubber.blur();
  shell.stage.append(
    field.canvas,
    scoreboard.element,
    scoreboard.banner,
    el("div", "panel scrubber", clock, scrubber, nextRace),
  );
  scoreboard.banner.hidden = nextRace.hidden = true;

  stream.onOpen = () => start(order);
  stream.onError = () => game || hangar.play(false);
  stream.start({
    game(next) {
      [game, turns, ending, time, goal] = [next, [], null, 0, 0];
      hangar.stock(next);
      nextRace.hidden = next.races < 2;
      setPace({ paused: false });
    },
    frame(frame) {
      turns.push(...frame.turns);
      ({ ending, countdown } = frame);
    },
  });

  eachFrame((seconds) => {
    if (!game || !turns.length) return;
    const [last, { paused, speed }] = [turns.length - 1, stream.pace];
    // Someone who is flying must not fall behind the game.
    const behind = game.human && !ending ? last - 1.2 : 0;
    time = Math.min(
      paused ? Math.max(time, goal) : Math.max(time + (seconds * speed) / game.turnSeconds, behind),
      last,
    );
    field.draw(game, turns, time, seconds);
    scoreboard.show(game, turns[Math.ceil(time)], time === last ? ending : null, countdown);
    Object.assign(scrubber, { max: last, value: Math.ceil(time) });
    setText(clock, `Turn ${Math.ceil(time)} of ${last}`);
  });
}

export const pods: World = {
  name: "pods",
  title: "Pods",
  about: "Two teams race and ram, planning anew each turn. Watch their plans, scrub a replay, or fly one yourself.",
  colour: "#6cc4ff",
  open,
};
