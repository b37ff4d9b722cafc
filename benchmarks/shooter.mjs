// The harm that exported enemies do in examples/web/arena, beside the hand-written ones, in the game's own loop.
//
// evoarena train examples/web/arena/adapter.mjs --for 5m --workers 1 --seed 51 --run runs/arena
// evoarena export runs/arena --to js --out enemies.mjs
// node benchmarks/shooter.mjs enemies.mjs [GAMES]
import { pathToFileURL } from "node:url";
import adapter, { TICKS, seated, steer } from "../examples/web/arena/adapter.mjs";
import { KINDS, botEnemy, botPlayer, newGame, tick } from "../examples/web/arena/shooter.mjs";
import { Dice } from "../src/evoarena/games/hosted/hosts/dice.mjs";

const GAMES = Number(process.argv[3] ?? 1000);
const { Opponent } = await import(pathToFileURL(process.argv[2]));
const opponent = new Opponent(adapter, { seed: 0 });
const players = {
  botPlayer,
  "standing still": () => ({ mx: 0, my: 0, ax: 1, ay: 0, fire: false }),
  "standing still and firing": (game) => ({ ...botPlayer(game), mx: 0, my: 0 }),
};
const enemies = {
  "hand-written": ({ game }) => game.enemies.forEach((enemy) => (enemy.input = botEnemy(game, enemy))),
  trained(state) {
    for (let seat = 1; seat < state.units.length && state.game.ticks % TICKS === 0; seat++) {
      if (adapter.acting(state, seat)) steer(state, seat, opponent.decide(state, seat));
    }
  },
};

function harm(player, enemy) {
  const dice = new Dice();
  let total = 0;
  for (let number = 0; number < GAMES; number++) {
    const state = seated(newGame(dice.uniform));
    do {
      state.game.player.input = player(state.game);
      enemy(state);
    } while (!tick(state.game));
    total += KINDS.player.hp - Math.max(state.game.player.hp, 0);
  }
  return total / GAMES;
}

for (const [name, player] of Object.entries(players)) {
  const [theirs, ours] = Object.values(enemies).map((enemy) => harm(player, enemy));
  console.log(`${name}: hand-written ${theirs.toFixed(2)}, trained ${ours.toFixed(2)}, ratio ${(ours / theirs).toFixed(2)}`);
}
