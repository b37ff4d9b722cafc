import "./style.css";
import { Connection } from "../shell/connection";
import { eachFrame, el, setPressed, setText, tinted } from "../shell/dom";
import type { Run } from "../shell/home";
import { addPacing } from "../shell/pacing";
import { Place } from "../shell/place";
import { download } from "../shell/recording";
import type { Opening, Shell, World } from "../shell/shell";
import { Charts, describeScrambling } from "./charts";
import { css, legendOf, speciesColour } from "./colours";
import { Inspector } from "./inspector";
import { WorldMap } from "./map";
import { newWorldDialog } from "./new-world";
import {
  type Census,
  type Create,
  type Frame,
  LAYERS,
  type Layer,
  type LifeStream,
  type Order,
  type WorldScene,
} from "./protocol";

const FIRST_WORLD: Create = { type: "create", preset: "classic", terrain: null, seed: null };

/** The world that the server has accepted, and how it is shown. */
interface Spot {
  order: Order;
  layer: Layer;
}

function orderAt({ run, preset = FIRST_WORLD.preset, terrain, seed }: Opening): Order {
  if (run) return { type: "open", run };
  // A seed that is not a number is sent unchanged, for the server to refuse.
  const number =
    seed === undefined ? null : /^\d+$/.test(seed) && Number.isSafeInteger(Number(seed)) ? Number(seed) : seed;
  return { type: "create", preset, terrain: terrain ?? null, seed: number };
}

function addressOf(order: Order): Opening {
  if (order.type === "open") return { run: order.run };
  return { preset: order.preset, terrain: order.terrain ?? undefined, seed: order.seed?.toString() };
}

function titleOf(order: Order): string {
  if (order.type === "open") return order.run;
  return `${order.preset}, seed ${order.seed}${order.terrain ? `, ${order.terrain} terrain` : ""}`;
}

const describeRestart = ({ type }: Order) =>
  type === "open" ? "The world goes on from the run's newest checkpoint." : "The world has started again from tick 0.";

function speciesRow({ id, members, diet, shade }: Census["species"][number]): HTMLElement {
  return tinted(el("li", "", el("span", "", `${id}: ${diet}`), el("b", "", String(members))), speciesColour(shade));
}

function open(shell: Shell, opening: Opening): void {
  const stream: LifeStream = new Connection(shell, "life");
  const place = new Place<Spot>("life", resume);
  const [map, inspector, charts] = [
    new WorldMap((at) => stream.send({ type: "pick", at })),
    new Inspector((whole_species) => stream.send({ type: "keep", whole_species })),
    new Charts(),
  ];
  const [title, status, legend, species] = [
    el("h2"),
    el("p", "status"),
    el("ul", "listing legend"),
    el("ol", "listing species"),
  ];
  const cost = el("p", "cost");
  const look = { type: "look" as const, layer: "species" as Layer, hurries: true };
  let [order, isNewPlace]: [Order, boolean] = [FIRST_WORLD, false];
  let world: WorldScene | undefined;
  let frame: Frame | undefined;

  const save = (how: "go" | "keep") => place[how]({ order, layer: look.layer }, addressOf(order));

  async function start(next: Order, isNew: boolean): Promise<boolean> {
    const isAccepted = await stream.request(next);
    if (isAccepted) [order, isNewPlace] = [next, isNew];
    return isAccepted;
  }

  /** Return to a saved world. If the server refuses it, keep the current world, or else start the default one. */
  async function resume(spot: Spot): Promise<void> {
    const isReturning = place.state !== undefined && !world;
    setLook({ layer: spot.layer });
    if (await start(spot.order, false)) {
      if (isReturning) shell.notify(describeRestart(order), "news");
    } else if (world) save("keep");
    else if (stream.isOpen) start(FIRST_WORLD, false);
  }

  function setLook(change: Partial<typeof look>): void {
    stream.send(Object.assign(look, change));
    for (const [index, layer] of LAYERS.entries()) setPressed(layers[index], layer === look.layer);
    showLegend();
  }

  function showLegend(): void {
    const entries = legendOf(look.layer, world);
    legend.replaceChildren(...entries.map(([name, colour]) => tinted(el("li", "", name), css(colour))));
  }

  const dialog = newWorldDialog(
    () =>
      order.type === "create" ? order : { ...FIRST_WORLD, preset: world?.preset ?? "classic", seed: world?.seed ?? 0 },
    (next) => start(next, true),
  );
  shell.tool("New", "g", "Make a new world", () => dialog.toggle());
  shell.tool("Restart", "r", "Start again, or from a run's newest checkpoint", () => start(order, false));
  const layers = LAYERS.map((layer, index) =>
    shell.command(layer, String(index + 1), `Show ${layer}`, () => {
      setLook({ layer });
      if (world) save("keep");
    }),
  );
  shell.tools.append(el("div", "group", ...layers));
  addPacing(shell, stream, () => {
    stream.send({ ...look, hurries: false });
    stream.send({ type: "step" });
    stream.send(look);
  });
  shell.toggle("Hurry", "f", "Hurry through the seeding", true, (hurries) => setLook({ hurries }));
  const scramble = shell.tool(
    "Scramble",
    "x",
    "Scramble the signals: others' marks are swapped for ones from elsewhere",
    () => stream.send({ type: "scramble", is_on: frame?.marksRead !== "swapped" }),
  );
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
    cost,
    ...charts.elements,
    el("h3", "", "Largest species"),
    species,
  );
  shell.stage.append(overview, el("div", "centre", map.canvas, legend), inspector.element);

  stream.onOpen = () =>
    resume(world ? { order, layer: look.layer } : (place.state ?? { order: orderAt(opening), layer: look.layer }));
  stream.describeReset = () => describeRestart(order);
  stream.start({
    world(next) {
      [world, frame] = [next, undefined];
      if (order.type === "create") order = { ...order, seed: next.seed };
      save(isNewPlace ? "go" : "keep");
      map.setWorld(next);
      showLegend();
      charts.gathering.show({});
      setText(title, titleOf(order));
    },
    frame(next) {
      if (next.gathering.tick.at(-1) !== frame?.gathering.tick.at(-1)) charts.gathering.show(next.gathering);
      frame = next;
      setText(cost, next.scrambling ? describeScrambling(next.scrambling) : "");
      setPressed(scramble, next.marksRead === "swapped");
    },
    file({ name, text, count }) {
      download(name, text, "application/json");
      shell.notify(
        `${name} has ${count === 1 ? "one brain" : `${count} brains`}, for evoarena life release or fight.`,
        "news",
      );
    },
    census({ curves, species: largest }) {
      charts.show(curves);
      species.replaceChildren(...(largest.length ? largest.map(speciesRow) : [el("p", "faint", "None.")]));
    },
  });
  eachFrame((seconds) => {
    if (!frame || !world) return;
    map.draw(frame, seconds);
    inspector.show(frame, world);
    const reseeded = frame.reseedings ? ` · seeded again ${frame.reseedings} ×` : "";
    setText(status, `Tick ${frame.tick} · ${frame.population} alive · ${frame.status}${reseeded}`);
  });
}

/** A run may have gone on, or died out, since its last census. */
function summarise({ latest: { tick, population, species, seeding }, epochs }: Run): string {
  const reached = epochs.at(-1) ?? 0;
  if (!tick) return `tick ${reached} · no census yet`;
  if (!population && !seeding) return `died out by tick ${tick}`;
  if (reached <= tick) return `tick ${tick} · ${population} alive · ${species} species`;
  return `tick ${reached} · its last census, at tick ${tick}, counted ${population} creatures and ${species} species`;
}

export const life: World = {
  name: "life",
  title: "Life",
  about: "Random brains learn to feed, breed and hunt by survival alone. Follow one, and see what it sees.",
  colour: "#6cf09a",
  summarise,
  open,
};
