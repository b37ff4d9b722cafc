import { el, tinted } from "./dom";
import type { Opening, World } from "./shell";

export interface Run {
  id: string;
  problem?: string;
  world: string;
  /** The name of the `World` that shows it. */
  view: string;
  preset: string;
  epochs: number[];
  written: number;
  latest: Record<string, number | undefined>;
}

interface Home {
  start: Opening | null;
  runs: Run[];
  savedGames: { name: string; about: string; opening: Record<string, string> }[];
}

export async function fetchHome(): Promise<Home | null> {
  try {
    return await (await fetch("api/home")).json();
  } catch {
    return null;
  }
}

function link(opening: Record<string, string>, classes: string, ...children: HTMLElement[]): HTMLElement {
  return Object.assign(el("a", classes, ...children), { href: `?${new URLSearchParams(opening)}` });
}

function runRow(run: Run, world: World | undefined): HTMLElement {
  const name = el("b", "", run.id);
  if (!world?.summarise) {
    const row = el("div", "run", name, el("span", "", run.problem ?? "It has no view, but evoarena plot draws it."));
    return run.problem ? row : tinted(row, "var(--faint)");
  }
  const when = new Date(run.written * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const cells = [
    name,
    el("span", "", `${run.preset} · ${world.summarise(run)}`),
    el("time", "", run.written ? when : ""),
  ];
  return tinted(link({ world: world.name, run: run.id }, "run", ...cells), world.colour);
}

/** The worlds, and the runs on disk. */
export async function fillHome(body: HTMLElement, worlds: World[]): Promise<void> {
  const cards = worlds.map((world) =>
    tinted(link({ world: world.name }, "world", el("h2", "", world.title), el("p", "", world.about)), world.colour),
  );
  const runs = el("div", "runs");
  body.replaceChildren(el("div", "worlds", ...cards), el("h3", "", "Runs on disk"), runs);
  const home = await fetchHome();
  const rows = (home?.runs ?? []).map((run) =>
    runRow(
      run,
      worlds.find(({ name }) => name === run.view),
    ),
  );
  for (const { name, about, opening } of home?.savedGames ?? []) {
    const row = link(opening, "run", el("b", "", name), el("span", "", about));
    rows.push(tinted(row, worlds.find(({ name }) => name === opening.world)?.colour ?? ""));
  }
  const nothing = home ? "None yet. Open Kart and press T to train one." : "The server does not answer.";
  runs.append(...(rows.length ? rows : [el("p", "faint", nothing)]));
}
