import "./shell/style.css";
import { fetchHome } from "./shell/home";
import { noted } from "./shell/place";
import { Shell } from "./shell/shell";
import { WORLDS } from "./worlds";

const address = new URLSearchParams(location.search);
const home = await fetchHome();
const opening = address.has("world") ? Object.fromEntries(address) : home?.start;
const world = WORLDS.find(({ name }) => name === opening?.world) ?? WORLDS[0];
const shell = new Shell(WORLDS, world);
if (address.has("world") && opening?.world !== world.name) shell.notify(`There is no world '${opening?.world}'.`);
// Reload a page that Back restores from the browser's cache, since its stream is closed and its lists are stale.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
world.open(shell, opening ?? {});
if (noted().isHome || (!opening && home?.runs.length)) shell.keys.act("h");
