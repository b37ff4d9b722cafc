import { game } from "./game/view";
import { kart, racer } from "./kart/view";
import { life } from "./life/view";
import { lightbot } from "./lightbot/view";
import { pods } from "./pods/view";
import type { World } from "./shell/shell";

/** A world joins the viewer with an entry here and one in registry.py. The first is the default. */
export const WORLDS: World[] = [kart, racer, game, pods, life, lightbot];
