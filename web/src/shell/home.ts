import { el, tinted } from "./dom";
import { note } from "./place";
import type { Opening, World } from "./shell";

const POLL_MS = 2000;
const KART_NETWORK =
  "The default kart is three small networks side by side in the LSTM's shape, one for each skill. " +
  "With skills=together, or the preset classic, it is one connected network.";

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

export function link(opening: Record<string, string>, classes: string, ...children: HTMLElement[]): HTMLElement {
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

/** Keep `list` up to date for as long as it is shown: all that is on disk, or `only` some of the runs. */
export async function followRuns(
  list: HTMLElement,
  worlds: World[],
  nothing: string,
  only?: (run: Run) => boolean,
): Promise<void> {
  const worldOf = (view: string) => worlds.find(({ name }) => name === view);
  do {
    const home = await fetchHome();
    const rows = (home?.runs ?? []).filter(only ?? Boolean).map((run) => runRow(run, worldOf(run.view)));
    for (const { name, about, opening } of (!only && home?.savedGames) || []) {
      const row = link(opening, "run", el("b", "", name), el("span", "", about));
      rows.push(tinted(row, worldOf(opening.world)?.colour ?? ""));
    }
    update(list, rows.length ? rows : [el("p", "faint", home ? nothing : "The server does not answer.")]);
    do await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    while (document.hidden);
  } while (list.checkVisibility());
}

/** Update the list in place. A row with the same link is kept, so that its focus or a half-made click is not lost. */
function update(list: HTMLElement, rows: HTMLElement[]): void {
  for (const [index, row] of rows.entries()) {
    const old = list.children[index];
    if (!old) list.append(row);
    else if (!row.hasAttribute("href") || old.getAttribute("href") !== row.getAttribute("href")) old.replaceWith(row);
    else if (!old.isEqualNode(row)) old.replaceChildren(...row.childNodes);
  }
  while (list.children.length > rows.length) list.lastChild?.remove();
}

/** The worlds, and the runs on disk. */
export function fillHome(body: HTMLElement, worlds: World[]): void {
  const cards = worlds.map((world) =>
    tinted(link({ world: world.name }, "world", el("h2", "", world.title), el("p", "", world.about)), world.colour),
  );
  const runs = el("div", "runs");
  runs.onclick = ({ target }) => {
    // A link to the current address reuses this history entry, where `isHome` would reopen Home over the run.
    const row = (target as Element).closest("a");
    if (row) note({ isHome: row.href !== location.href });
  };
  body.replaceChildren(
    el("div", "worlds", ...cards),
    el("p", "faint", KART_NETWORK),
    el("h3", "", "Runs on disk"),
    runs,
  );
  followRuns(runs, worlds, "None yet. Open Kart and press T to train one.");
}
