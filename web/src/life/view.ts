import "./style.css";
import { Chart } from "../shell/chart";
import { Connection } from "../shell/connection";
import { Dialog } from "../shell/dialog";
import { button, choice, eachFrame, el, field, input, setPressed, setText, tinted } from "../shell/dom";
import { addPacing } from "../shell/pacing";
import type { Opening, Shell, World } from "../shell/shell";
import { ACTION_COLOURS, css, LEGENDS, speciesColour } from "./colours";
import { Inspector } from "./inspector";
import { WorldMap } from "./map";
import { type Frame, LAYERS, type Layer, type LifeStream, type Order, type WorldScene } from "./protocol";

function charts(): Chart[] {
  const line = (column: string, colour: string) => ({ column, colour });
  const { move, attack, birth, grow } = ACTION_COLOURS;
  const actions = [
    line("attack", css(attack)),
    line("grow", css(grow)),
    line("move_ahead", css(move)),
    line("asexual_birth", css(birth)),
  ];
  return [
    new Chart("Population (predators red)", "tick", [line("population", "#f2f5fb"), line("predators", css(attack))]),
    new Chart("Attack, grow, move, birth", "tick", actions, (share) => `${(100 * share).toFixed(1)}%`),
    new Chart("Species", "tick", [line("species", "#c79bff")]),
  ];
}

function newWorldDialog(start: (order: Order) => void): Dialog {
  const dialog = new Dialog("A new world", "", () => {});
  const [preset, terrain] = [choice(["classic", "predators"]), choice(["as the preset", "uniform", "generated"])];
  const seed = input({ type: "number", min: "0", value: "1", required: true });
  const create = () => {
    if (!seed.reportValidity()) return;
    dialog.element.close();
    start({
      type: "create",
      preset: preset.value,
      terrain: terrain.selectedIndex ? terrain.value : null,
      seed: seed.valueAsNumber,
    });
  };
  dialog.body.append(
    el(
      "div",
      "row",
      field("Preset", preset),
      field("Terrain", terrain),
      field("Seed", seed),
      button("Create", create, "primary"),
    ),
    el(
      "p",
      "faint",
      "A world made here is not saved. To keep one for days, use evoarena life run, and open it from Home.",
    ),
  );
  return dialog;
}

function open(shell: Shell, { run, preset = "classic" }: Opening): void {
  const stream: LifeStream = new Connection(shell, "life");
  const [map, inspector, graphs] = [new WorldMap((at) => stream.send({ type: "pick", at })), new Inspector(), charts()];
  const [title, status, legend, species] = [
    el("h2", "clipped"),
    el("p", "status"),
    el("ul", "listing legend"),
    el("ol", "listing species"),
  ];
  const look = { type: "look" as const, layer: "species" as Layer, hurries: true };
  let order: Order = run ? { type: "open", run } : { type: "create", preset, terrain: null, seed: null };
  let world: WorldScene | undefined;
  let frame: Frame | undefined;

  function start(next: Order): void {
    order = next;
    stream.send(order);
  }

  function setLook(change: Partial<typeof look>): void {
    stream.send(Object.assign(look, change));
    for (const [index, layer] of LAYERS.entries()) setPressed(layers[index], layer === look.layer);
    legend.replaceChildren(...LEGENDS[look.layer].map(([name, colour]) => tinted(el("li", "", name), css(colour))));
  }

  const dialog = newWorldDialog(start);
  shell.tool("New", "g", "Make a new world", () => dialog.toggle());
  shell.tool("Restart", "r", "Start again, or from a run's newest checkpoint", () => start(order));
  const layers = LAYERS.map((layer, index) =>
    shell.command(layer, String(index + 1), `Show ${layer}`, () => setLook({ layer })),
  );
  shell.tools.append(el("div", "group", ...layers));
  const setPace = addPacing(shell, stream, () => {
    stream.send({ ...look, hurries: false });
    stream.send({ type: "step" });
    stream.send(look);
  });
  shell.toggle("Hurry", "f", "Hurry through the seeding", true, (hurries) => setLook({ hurries }));
  shell.keys.bind(["i", "o"], "Zoom in or out (or scroll, and drag to pan)", (key) =>
    map.zoomBy(key === "i" ? 1.5 : 1 / 1.5),
  );
  shell.keys.bind(["0"], "Show the whole map, and follow nobody", () => {
    map.fit();
    stream.send({ type: "pick", at: null });
  });
  const overview = el(
    "section",
    "sidebar",
    title,
    status,
    ...graphs.map(({ element }) => element),
    el("h3", "", "Largest species"),
    species,
  );
  shell.stage.append(overview, el("div", "centre", map.canvas, legend), inspector.element);

  stream.onOpen = () => {
    setLook({});
    start(order);
  };
  stream.start({
    world(next) {
      [world, frame] = [next, undefined];
      map.setWorld(next);
      setText(title, order.type === "open" ? order.run : `${next.preset}, seed ${next.seed}`);
      setPace({});
    },
    frame(next) {
      frame = next;
    },
    census({ curves, species: largest }) {
      for (const graph of graphs) graph.show(curves);
      const rows = largest.map(({ id, members, diet }) =>
        tinted(el("li", "", el("span", "", `${id}: ${diet}`), el("b", "", String(members))), speciesColour(id)),
      );
      species.replaceChildren(...rows);
    },
  });
  eachFrame((seconds) => {
    if (!frame || !world) return;
    map.draw(frame, seconds);
    inspector.show(frame.followed, world);
    setText(status, `Tick ${frame.tick} · ${frame.population} alive · ${frame.status}`);
  });
}

export const life: World = {
  name: "life",
  title: "Life",
  about: "Random brains learn to feed, breed and hunt by survival alone. Follow one, and see what it sees.",
  colour: "#6cf09a",
  summarise: ({ latest }) =>
    latest.tick ? `tick ${latest.tick} · ${latest.population} alive · ${latest.species} species` : "no census yet",
  open,
};
