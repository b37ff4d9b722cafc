// The exported racer in arcade physics that are not ours, against a tuned driver that aims at the centreline.
//
// evoarena export racer --to js --out racer.mjs
// node benchmarks/arcade.mjs racer.mjs [--json] [CAR...]
//
// The racer drives each car twice: fitted from 40 s of the baseline's driving, and told only a guess at its grip.
import { pathToFileURL } from "node:url";

const { Agent, Race } = await import(pathToFileURL(process.argv[2]));
const TICK = 1 / 60;
const HALF_WIDTH = 7;
const VERGE = 4;
const POINTS = 400;
const GUESSED_GRIP = 20;

const loop = (shape) => Array.from({ length: POINTS }, (_, i) => shape((2 * Math.PI * i) / POINTS));
const TRACKS = {
  oval: loop((a) => [160 * Math.cos(a), 80 * Math.sin(a)]),
  twisty: loop((a) => [Math.cos(a), Math.sin(a)].map((c) => c * (130 + 38 * Math.sin(3 * a) + 20 * Math.cos(5 * a + 1)))),
};
const GRIPPY = { top: 40, engine: 14, brakes: 25, turn: 2.2, damping: 8 };
const CARS = {
  grippy: GRIPPY,
  drifty: { ...GRIPPY, damping: 2 },
  icy: { ...GRIPPY, brakes: 20, turn: 2.5, damping: 1 },
  punchy: { top: 45, engine: 35, brakes: 45, turn: 2.8, damping: 4 },
  // Training has no pure delay, no steering wheel of limited speed, and no lock that narrows like this.
  keys: { ...GRIPPY, damping: 4, hasKeys: true },
  delayed: { ...GRIPPY, damping: 4, delayTicks: 8 },
  slowWheel: { ...GRIPPY, damping: 4, wheelSpeed: 4 },
  bicycle: { ...GRIPPY, damping: 20, grip: 16, wheelbase: 2.6 },
};

const clamp = (value, limit) => Math.min(Math.max(value, -limit), limit);
const wrapped = (angle) => Math.atan2(Math.sin(angle), Math.cos(angle));

function move(car, [steer, throttle, brake], kind) {
  const [cos, sin] = [Math.cos(car.heading), Math.sin(car.heading)];
  let [forward, sideways] = [car.vx * cos + car.vy * sin, car.vy * cos - car.vx * sin];
  car.asked.push(kind.hasKeys ? Math.sign(steer) * (Math.abs(steer) > 0.3) : steer);
  const asked = car.asked.length > (kind.delayTicks ?? 0) ? car.asked.shift() : 0;
  car.wheel += clamp(asked - car.wheel, (kind.wheelSpeed ?? Infinity) * TICK);
  forward += kind.engine * (throttle - forward / kind.top) * TICK;
  forward -= clamp(forward, brake * kind.brakes * TICK);
  sideways -= clamp(sideways * (1 - Math.exp(-kind.damping * TICK)), (kind.grip ?? Infinity) * TICK);
  [car.vx, car.vy] = [forward * cos - sideways * sin, forward * sin + sideways * cos];
  car.yawRate = kind.wheelbase
    ? (forward * Math.tan((car.wheel * 0.6) / (1 + Math.abs(forward) / 8))) / kind.wheelbase
    : car.wheel * kind.turn * clamp(forward / 8, 1);
  car.heading += car.yawRate * TICK;
  car.x += car.vx * TICK;
  car.y += car.vy * TICK;
}

/** Slow the car on the grass and hold it at the barrier. Gives its nearest point, and its distance from that. */
function keepOnCircuit(car, track) {
  let [at, least] = [0, Infinity];
  for (let point = 0; point < POINTS; point++) {
    const square = (track[point][0] - car.x) ** 2 + (track[point][1] - car.y) ** 2;
    if (square < least) [at, least] = [point, square];
  }
  const distance = Math.sqrt(least);
  if (distance > HALF_WIDTH + VERGE) {
    const [x, y] = [(car.x - track[at][0]) / distance, (car.y - track[at][1]) / distance];
    const [depth, outwards] = [distance - HALF_WIDTH - VERGE, Math.max(car.vx * x + car.vy * y, 0)];
    Object.assign(car, { x: car.x - x * depth, y: car.y - y * depth, vx: car.vx - outwards * x, vy: car.vy - outwards * y });
  }
  if (distance > HALF_WIDTH) [car.vx, car.vy] = [car.vx * (1 - 0.8 * TICK), car.vy * (1 - 0.8 * TICK)];
  return [at, distance];
}

/** Three laps. `lap` is the mean of the last two, or null if it does not finish. `log` is as `Race.fit` takes it. */
function drive(track, kind, driver) {
  const [[x, y], [nextX, nextY]] = track;
  const car = { x, y, heading: Math.atan2(nextY - y, nextX - x), vx: 0, vy: 0, yawRate: 0, wheel: 0, asked: [] };
  const [lapEnds, log] = [[], []];
  let [ticks, progress, before, offRoad, reversals, lastSteer, controls] = [0, 0, 0, 0, 0, 0];
  for (; ticks < 300 / TICK && lapEnds.length < 3; ticks++) {
    const [at, distance] = keepOnCircuit(car, track);
    progress += ((at - before + 1.5 * POINTS) % POINTS) - POINTS / 2;
    before = at;
    offRoad += distance > HALF_WIDTH;
    if (progress >= POINTS * (lapEnds.length + 1)) lapEnds.push(ticks * TICK);
    if (ticks % 3 === 0) {
      controls = [...driver(car, at, ticks * TICK)];
      log.push(ticks * TICK, car.heading, car.vx, car.vy, ...controls);
      if (Math.abs(controls[0]) > 0.1) [reversals, lastSteer] = [reversals + (controls[0] * lastSteer < 0), controls[0]];
    }
    move(car, controls, kind);
  }
  const lap = lapEnds.length === 3 ? (lapEnds[2] - lapEnds[0]) / 2 : null;
  return { lap, offRoad: offRoad / ticks, reversals: reversals / (ticks * TICK), log };
}

/** It aims `seconds` ahead, and brakes while it is more than `angle` off. */
function pursuit(track, seconds, angle) {
  return (car, at) => {
    const speed = Math.hypot(car.vx, car.vy);
    const towards = (point) => [track[point % POINTS][0] - car.x, track[point % POINTS][1] - car.y];
    while (Math.hypot(...towards(at)) < 6 + seconds * speed) at++;
    const error = wrapped(Math.atan2(towards(at)[1], towards(at)[0]) - car.heading);
    return [clamp(2.5 * error, 1), +(Math.abs(error) <= angle), +(Math.abs(error) > angle && speed > 10)];
  };
}

function racer(track, kind, pace, log) {
  const [race, agent] = [new Race(track.flatMap((point) => [...point, HALF_WIDTH, HALF_WIDTH]), 1), new Agent()];
  race.setCar(0, kind.top, kind.engine, GUESSED_GRIP, 1.8, 4);
  race.setDials(0, pace, 0.5);
  if (log) race.fit(0, log);
  return (car) => {
    race.update(0, car.x, car.y, car.heading, car.vx, car.vy, car.yawRate);
    return agent.step(race.sense(0));
  };
}

/** A careless drive, with a dab of the brakes every six seconds. */
function logOf(kind) {
  const driver = pursuit(TRACKS.twisty, 0.5, 0.5);
  const braking = (car, at, time) => (time % 6 > 5.5 ? [driver(car, at)[0], 0, 1] : driver(car, at));
  return drive(TRACKS.twisty, kind, braking).log.slice(0, 7 * 800);
}

console.warn = () => {};
const results = [];
const named = process.argv.slice(3).filter((word) => word !== "--json");
for (const [car, kind] of Object.entries(CARS).filter(([name]) => !named.length || named.includes(name))) {
  const log = logOf(kind);
  for (const [name, track] of Object.entries(TRACKS)) {
    const summary = (driver) => ({ ...drive(track, kind, driver), log: undefined });
    const tuned = [0.3, 0.5, 0.7].flatMap((seconds) => [0.3, 0.5, 0.8].map((angle) => summary(pursuit(track, seconds, angle))));
    const baseline = Math.min(...tuned.map(({ lap, offRoad }) => (lap && offRoad < 0.025 ? lap : Infinity)));
    const [fitted, guessed] = [log, null].map((given) => [1, 0.5, 0].map((pace) => summary(racer(track, kind, pace, given))));
    results.push({ car, track: name, baseline, fitted, guessed });
  }
}

const described = ([{ lap, offRoad, reversals }, ...slower]) =>
  `${lap?.toFixed(2) ?? "no"} s, ${(100 * offRoad).toFixed(1)}% off; ` +
  `slower paces ${slower.map((one) => one.lap?.toFixed(0) ?? "do not finish").join(", ")}; ` +
  `${Math.max(reversals, ...slower.map((one) => one.reversals)).toFixed(1)} reversals/s`;
if (process.argv.includes("--json")) console.log(JSON.stringify(results));
else
  for (const { car, track, baseline, fitted, guessed } of results) {
    console.log(`${car} on ${track}: baseline ${baseline < Infinity ? `${baseline.toFixed(2)} s` : "never clean"}`);
    console.log(`  fitted:  ${described(fitted)}\n  guessed: ${described(guessed)}`);
  }
