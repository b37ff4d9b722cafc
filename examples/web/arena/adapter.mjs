// All that evoarena needs to know of shooter.mjs. Seat 0 is the player, and seats 1 to 6 are the enemies.
// A unit senses and moves in its own frame: "ahead" is towards its nearest foe, and "side" is across that.
import { H, KINDS, W, WALLS, dist, inWall, nearest, newGame, sees, tick } from "./shooter.mjs";

export const TICKS = 6; // of the game, for each decision
const WAYS = Array.from({ length: 8 }, (_, n) => [Math.cos((n * Math.PI) / 4), Math.sin((n * Math.PI) / 4)]);
const COLORS = { player: "deepskyblue", grunt: "tomato", gunner: "orchid" };
const foes = (state, unit) => (unit === state.game.player ? state.game.enemies : [state.game.player]);
const health = (units) => units.reduce((sum, unit) => sum + Math.max(unit.hp, 0), 0);
export const seated = (game) => ({ game, units: [game.player, ...game.enemies] });

export function frame(state, unit) {
  const foe = nearest(unit, foes(state, unit)), far = dist(unit, foe) + 1e-6;
  return { foe, far, x: (foe.x - unit.x) / far, y: (foe.y - unit.y) / far };
}

// From an agent's actions to the game's own input. The page uses this too.
export function steer(state, seat, [ahead, side, aim]) {
  const unit = state.units[seat], { x, y } = frame(state, unit), lead = 0.6 * aim;
  unit.input = { mx: 1.5 * (ahead * x - side * y), my: 1.5 * (ahead * y + side * x), ax: x - lead * y, ay: y + lead * x, fire: true };
}

export default {
  name: "shooter", players: 7, maxSteps: 1200 / TICKS, decisionsPerSecond: 60 / TICKS,
  teams: [0, 1, 1, 1, 1, 1, 1], roles: ["hero", ...Array(6).fill("enemy")],
  senses: ["health", "reload", "is_gunner", "distance", "in_sight", "foe_reload", "foe_is_gunner",
    ...["foe_speed", "centre", "other", "bullet", "bullet_speed"].flatMap((name) => [`${name}_ahead`, `${name}_side`]),
    ...WAYS.map((_, n) => `wall_${n}`)],
  actions: ["ahead", "side", "aim"],
  reset: (random) => seated(newGame(random)),
  acting: (state, seat) => state.units[seat]?.hp > 0,
  sense(state, seat, senses) {
    const unit = state.units[seat], { foe, far, x, y } = frame(state, unit);
    const other = nearest(unit, state.game.enemies.filter((enemy) => enemy !== unit && enemy !== foe));
    const bullet = seat > 0 && nearest(unit, state.game.bullets.filter((shot) => shot.mine)); // a person dodges far worse than a network
    senses.set([unit.hp / KINDS[unit.kind].hp, Math.max(unit.cool, 0), unit.kind === "gunner", far / 200 - 1, sees(unit, foe), Math.max(foe.cool, 0), foe.kind === "gunner"]);
    const turn = (at, dx, dy, scale) => ((senses[at] = (dx * x + dy * y) / scale), (senses[at + 1] = (dy * x - dx * y) / scale));
    const near = (at, thing) => thing && turn(at, thing.x - unit.x, thing.y - unit.y, 20 + ((thing.x - unit.x) ** 2 + (thing.y - unit.y) ** 2) / 100);
    turn(7, foe.vx, foe.vy, 150), turn(9, W / 2 - unit.x, H / 2 - unit.y, 300), near(11, other), near(13, bullet), bullet && turn(15, bullet.vx, bullet.vy, 300);
    WAYS.forEach(([c, s], n) => {
      for (const r of [50, 18]) if (inWall(unit.x + r * (c * x - s * y), unit.y + r * (c * y + s * x), 10)) senses[17 + n] = 18 / r;
    });
  },
  act(state, actions, rewards) {
    const { game, units } = state, hero = game.player.hp, enemies = health(game.enemies);
    units.forEach((unit, seat) => unit.hp > 0 && steer(state, seat, actions[seat]));
    let isOver = false;
    for (let n = 0; n < TICKS && !isOver; n++) isOver = tick(game);
    const harm = hero - game.player.hp, losses = enemies - health(game.enemies);
    rewards.fill(harm)[0] = 0.5 * losses - harm;
    return isOver;
  },
  draw({ game }, canvas) {
    canvas.rect(0, 0, W, H, "#141b24");
    for (const { x, y, w, h } of WALLS) canvas.rect(x, y, w, h, "#3d4c5e");
    for (const { x, y, kind } of [game.player, ...game.enemies]) canvas.circle(x, y, KINDS[kind].r, COLORS[kind]);
    for (const { x, y, mine } of game.bullets) canvas.circle(x, y, 3, mine ? "white" : "gold");
  },
};
