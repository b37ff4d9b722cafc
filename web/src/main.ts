import "./shell/style.css";
import { fetchHome } from "./shell/home";
import { Shell } from "./shell/shell";
import { WORLDS } from "./worlds";

const address = new URLSearchParams(location.search);
const home = await fetchHome();
const opening = address.has("world") ? Object.fromEntries(address) : home?.start;
const world = WORLDS.find(({ name }) => name === opening?.world) ?? WORLDS[0];
const shell = new Shell(WORLDS, world);
world.open(shell, opening ?? {});
if (!opening && home?.runs.length) shell.keys.act("h");
