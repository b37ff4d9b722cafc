import { Vector3 } from "three";
import { mix, range, wrap } from "../../shell/maths";
import type { Track } from "../protocol";

const CELL = 40;
const BRIDGE_HEIGHT = 5.5;
const DECK_STATIONS = 9;
const RAMP_STATIONS = 22;

export type Side = 1 | -1;
export const SIDES: Side[] = [1, -1];

/** Convert a point of the simulator's plane to the scene, where y is up. */
export const inScene = (x: number, y: number, height = 0) => new Vector3(x, height, -y);

/** A track's shape in space. The simulator is flat; heights only lift one road over another where they cross. */
export class Course {
  readonly count: number;
  readonly headings: number[];
  readonly heights: number[];
  private readonly cells = new Map<string, number[]>();

  constructor(readonly track: Track) {
    const { x, y } = track;
    this.count = x.length;
    this.headings = range(this.count).map((station) => {
      const [before, after] = [this.wrap(station - 1), this.wrap(station + 1)];
      return Math.atan2(y[after] - y[before], x[after] - x[before]);
    });
    for (const station of x.keys()) {
      const key = `${Math.floor(x[station] / CELL)} ${Math.floor(y[station] / CELL)}`;
      if (!this.cells.get(key)?.push(station)) this.cells.set(key, [station]);
    }
    this.heights = x.map(() => 0);
    this.raiseBridges();
  }

  wrap(station: number): number {
    return wrap(station, this.count);
  }

  /** The distance from the centreline to the road's edge. Side 1 is the left. */
  width(station: number, side: Side): number {
    return (side > 0 ? this.track.left : this.track.right)[this.wrap(station)];
  }

  /** A point `beyond` the road's edge. */
  beside(station: number, side: Side, beyond: number, lift = 0): Vector3 {
    const at = this.wrap(station);
    const [offset, heading] = [side * (this.width(at, side) + beyond), this.headings[at]];
    const [x, y] = [this.track.x[at] - Math.sin(heading) * offset, this.track.y[at] + Math.cos(heading) * offset];
    return inScene(x, y, this.heights[at] + lift);
  }

  heightAt(station: number): number {
    const whole = Math.floor(station);
    return mix(this.heights[this.wrap(whole)], this.heights[this.wrap(whole + 1)], station - whole);
  }

  /** The curvature in radians per station, positive to the left. */
  bend(station: number): number {
    const turn = this.headings[this.wrap(station + 2)] - this.headings[this.wrap(station - 2)];
    return Math.atan2(Math.sin(turn), Math.cos(turn)) / 4;
  }

  /** How far a point is from any road that is within `headroom` of its height. */
  clearance(point: Vector3, headroom = Number.POSITIVE_INFINITY): number {
    let least = CELL;
    for (const station of this.near(point.x, -point.z)) {
      if (Math.abs(this.heights[station] - point.y) > headroom) continue;
      const [dx, dy] = [point.x - this.track.x[station], -point.z - this.track.y[station]];
      const side = dy * Math.cos(this.headings[station]) > dx * Math.sin(this.headings[station]) ? 1 : -1;
      least = Math.min(least, Math.hypot(dx, dy) - this.width(station, side));
    }
    return least;
  }

  private near(x: number, y: number): number[] {
    const [column, row] = [Math.floor(x / CELL) - 1, Math.floor(y / CELL) - 1];
    return range(9).flatMap((cell) => this.cells.get(`${column + (cell % 3)} ${row + Math.floor(cell / 3)}`) ?? []);
  }

  private raiseBridges(): void {
    const { x, y } = this.track;
    const reach = DECK_STATIONS + RAMP_STATIONS;
    for (const upper of x.keys()) {
      const crosses = (lower: number) =>
        upper - lower > reach &&
        upper - lower < this.count - reach &&
        Math.hypot(x[upper] - x[lower], y[upper] - y[lower]) < 2.5;
      if (!this.near(x[upper], y[upper]).some(crosses)) continue;
      for (let step = -reach; step <= reach; step++) {
        const descent = Math.max(Math.abs(step) - DECK_STATIONS, 0) / RAMP_STATIONS;
        const at = this.wrap(upper + step);
        this.heights[at] = Math.max(this.heights[at], (BRIDGE_HEIGHT * (1 + Math.cos(Math.PI * descent))) / 2);
      }
    }
  }
}
