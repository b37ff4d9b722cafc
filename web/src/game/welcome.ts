import { el, tinted } from "../shell/dom";
import { followRuns, link } from "../shell/home";
import type { World } from "../shell/shell";

const STEPS = [
  ["evoarena new my_game", "writes a small game for you to edit"],
  ["evoarena train my_game.py", "trains an agent for it; its run appears below"],
  ["evoarena play my_game.py", "lets you play it yourself, without an agent"],
  ["evoarena play CartPole-v1", "does the same for a Gymnasium environment"],
];

/** The page of examples and runs, shown when neither the command line nor the address names a game. */
export function welcome(world: World, examples: Record<string, string>): HTMLElement {
  const runs = el("div", "runs");
  followRuns(runs, [world], "None yet.", ({ view }) => view === world.name);
  const rows = Object.entries(examples).map(([example, about]) => {
    const name = example.replace("game_", "").replace("_", " ");
    return tinted(link({ world: world.name, example }, "run", el("b", "", name), el("span", "", about)), world.colour);
  });
  return el(
    "div",
    "panel welcome",
    el("h1", "", "Play an example"),
    el("div", "runs examples", ...rows),
    el("h1", "", "Bring your own game"),
    ...STEPS.map(([command, effect]) => el("p", "", el("code", "", command), ` ${effect}.`)),
    el("h3", "", "Runs of your games"),
    runs,
  );
}
