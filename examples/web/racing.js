// A racing game's own loop, with its own cars, around the exported racer. race.html draws it, and lap.js times it.
import { Agent, Race } from "./racer.js";

export const TICK = 1 / 60;
const TICKS_A_DECISION = Math.round(1 / TICK / Agent.DECISIONS_PER_SECOND);
const [TOP_SPEED, ENGINE, GRIP, WIDTH, LENGTH] = [40, 8, 12, 1.4, 2];

const clamp = (value, limit) => Math.min(Math.max(value, -limit), limit);

/** An axle's force along and across its wheels, within its grip. */
function tyres(drive, slip, grip) {
  const scale = Math.min(1, grip / Math.hypot(drive, slip * grip, 1e-6));
  return [drive * scale, -slip * grip * scale];
}

/** A car on two axles whose tyres slip. This game has no grass, barriers or collisions. */
function move(car, [steer, throttle, brake]) {
  const [cos, sin, axle] = [Math.cos(car.heading), Math.sin(car.heading), 0.35 * LENGTH];
  const [forward, sideways] = [car.vx * cos + car.vy * sin, car.vy * cos - car.vx * sin];
  const [speed, rolling, swing] = [Math.hypot(forward, sideways), Math.abs(forward) + 3, axle * car.yawRate];
  const drive = throttle * ENGINE * (1 - speed / TOP_SPEED) - brake * clamp(forward / TICK, GRIP);
  const wheels = Math.atan(steer * Math.min(0.6, 0.07 + (2 * axle * GRIP) / (speed * speed + 1)));
  const [wheelsCos, wheelsSin] = [Math.cos(wheels), Math.sin(wheels)];
  const frontSlip = ((sideways + swing) * wheelsCos - forward * wheelsSin) / rolling;
  const [along, across] = tyres(0.55 * drive, clamp(frontSlip / 0.1, 1.5), 0.49 * GRIP);
  const [rearX, rearY] = tyres(0.45 * drive, clamp((sideways - swing) / rolling / 0.06, 3), 0.51 * GRIP);
  const [frontX, frontY] = [along * wheelsCos - across * wheelsSin, along * wheelsSin + across * wheelsCos];
  car.vx += ((frontX + rearX) * cos - (frontY + rearY) * sin) * TICK;
  car.vy += ((frontX + rearX) * sin + (frontY + rearY) * cos) * TICK;
  car.yawRate += (((frontY - rearY) * axle) / (0.15 * LENGTH ** 2)) * TICK;
  car.x += car.vx * TICK;
  car.y += car.vy * TICK;
  car.heading += car.yawRate * TICK;
}

export class Game {
  ticks = 0;

  /** A point is [x, y, width to the left, width to the right]. Each pace is a car; the last starts on the line. */
  constructor(points, paces) {
    this.race = new Race(points.flat(), paces.length);
    this.cars = paces.map((pace, number) => {
      const [[x, y], [nextX, nextY]] = points.slice(2 * (paces.length - 1 - number));
      this.race.setCar(number, TOP_SPEED, ENGINE, GRIP, WIDTH, LENGTH);
      this.race.setDials(number, pace, 0.5);
      const heading = Math.atan2(nextY - y, nextX - x);
      return { x, y, heading, vx: 0, vy: 0, yawRate: 0, agent: new Agent(), isHalfway: false, lapEnds: [] };
    });
  }

  tick() {
    const { cars, race } = this;
    for (const [number, car] of cars.entries()) {
      race.update(number, car.x, car.y, car.heading, car.vx, car.vy, car.yawRate);
      const share = race.lapShare(number);
      if (car.isHalfway && share < 0.25) car.lapEnds.push(this.ticks * TICK);
      car.isHalfway = share >= 0.25 && (car.isHalfway || share < 0.75);
    }
    for (const [number, car] of cars.entries()) {
      if (this.ticks % TICKS_A_DECISION === 0) car.controls = car.agent.step(race.sense(number));
      move(car, car.controls);
    }
    this.ticks++;
  }
}
