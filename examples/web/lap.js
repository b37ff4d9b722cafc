// Times the racer's second lap, without a browser: node lap.js circuit.csv
// After a header, each row of the file is x, y, the width to the right and the width to the left.
import { readFileSync } from "node:fs";
import { Game, TICK } from "./racing.js";

if (!process.argv[2]) {
  console.error("Usage: node lap.js circuit.csv");
  process.exit(2);
}
const rows = readFileSync(process.argv[2], "utf8").trim().split("\n").slice(1);
const points = rows.map((row) => row.split(",").map(Number)).map(([x, y, right, left]) => [x, y, left, right]);
const game = new Game(points, [1]);
const { lapEnds } = game.cars[0];
while (lapEnds.length < 2 && game.ticks * TICK < 3600) game.tick();
console.log(lapEnds.length < 2 ? "It did not finish." : `${(lapEnds[1] - lapEnds[0]).toFixed(2)} s`);
