/** The race from above. */

import { el, freshContext } from "../shell/dom";
import { clamp, ease, mix, mixAngles, range, seeded, TURN } from "../shell/maths";
import { CHECKPOINT_RADIUS, colourOf, type Game, POD_RADIUS, type Point, type Turn } from "./protocol";

const TRAIL_TURNS = 22;
const IMPACT_TURNS = 4;
const MARGIN = 900;
const PANELS = { top: 70, bottom: 50 }; // in pixels

type Pen = CanvasRenderingContext2D;

function circle(pen: Pen, [x, y]: number[], radius: number, from = 0, to = TURN): Pen {
  pen.beginPath();
  pen.arc(x, y, radius, from, to);
  return pen;
}

function line(pen: Pen, points: number[][]): Pen {
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
  return pen;
}

const ink = (pen: Pen, strokeStyle: string, lineWidth: number, globalAlpha = 1) =>
  Object.assign(pen, { strokeStyle, fillStyle: strokeStyle, lineWidth, globalAlpha });

function glow(pen: Pen, [x, y]: number[], radius: number, colour: string): void {
  const light = pen.createRadialGradient(x, y, 0, x, y, radius);
  light.addColorStop(0, `${colour}66`);
  light.addColorStop(1, `${colour}00`);
  Object.assign(pen, { fillStyle: light, globalAlpha: 1 });
  circle(pen, [x, y], radius).fill();
}

function drawCourse(pen: Pen, { checkpoints }: Game, turn: Turn): void {
  for (const x of range(17))
    line(ink(pen, "#8fb4ff", 10, 0.08), [
      [1000 * x, 0],
      [1000 * x, 9000],
    ]).stroke();
  for (const y of range(10))
    line(pen, [
      [0, 1000 * y],
      [16000, 1000 * y],
    ]).stroke();
  line(ink(pen, "#8fb4ff", 2 * CHECKPOINT_RADIUS, 0.045), [...checkpoints, checkpoints[0]]).stroke();
  Object.assign(pen, { font: "italic 800 480px system-ui, sans-serif", textAlign: "center", textBaseline: "middle" });
  for (const [number, centre] of checkpoints.entries()) {
    glow(pen, centre, 1.7 * CHECKPOINT_RADIUS, "#5b7cfa");
    circle(ink(pen, "#c7d4ff", 28, 0.9), centre, CHECKPOINT_RADIUS).stroke();
    pen.fillText(String(number), ...centre);
  }
  // A quarter of a ring for each pod that is bound there.
  for (const [index, pod] of turn.pods.entries()) {
    const [goal, from] = [checkpoints[pod[5] % checkpoints.length], (index * TURN) / 4];
    circle(
      ink(pen, colourOf(index, turn), 55),
      goal,
      CHECKPOINT_RADIUS + 95,
      from + 0.12,
      from + TURN / 4 - 0.12,
    ).stroke();
  }
}

const HULL = [
  [380, 0],
  [90, 120],
  [-130, 310],
  [-260, 290],
  [-190, 110],
  [-270, 70],
];

function drawPod(pen: Pen, place: Point, heading: number, colour: string, power: string, cooling: number): void {
  glow(pen, place, 2 * POD_RADIUS, colour);
  pen.save();
  pen.translate(...place);
  pen.rotate(heading);
  circle(ink(pen, colour, 16, 0.55), [0, 0], POD_RADIUS).stroke();
  const flame = cooling ? 0 : power === "BOOST" ? 1300 : 2.4 * Math.max(Number(power) || 0, 0);
  line(ink(pen, "#ffd76a", 0, 0.85), [
    [-270, 75],
    [-270 - flame, 0],
    [-270, -75],
  ]).fill();
  line(ink(pen, colour, 0), [...HULL, ...HULL.map(([x, y]) => [x, -y]).reverse()]).fill();
  line(ink(pen, "#0b1020", 0, 0.8), [
    [220, 0],
    [20, 62],
    [-70, 0],
    [20, -62],
  ]).fill();
  if (power === "SHIELD") {
    circle(ink(pen, "#ffffff", 50), [0, 0], POD_RADIUS + 40).stroke();
    ink(pen, "#ffffff", 0, 0.3).fill();
  } else if (cooling) {
    circle(ink(pen, "#ffffff", 30, 0.5), [0, 0], POD_RADIUS + 40, 0, (cooling * TURN) / 4).stroke();
  }
  pen.restore();
}

function drawImpact(pen: Pen, [x, y, impulse]: number[], age: number): void {
  const [random, reach] = [seeded(x + y), (300 + Math.min(impulse, 1500) / 2) * Math.sqrt(age + 0.05)];
  circle(ink(pen, "#fff3c4", 36, 0.7 * (1 - age)), [x, y], reach).stroke();
  for (const _ of range(12)) {
    const [angle, length] = [TURN * random(), reach * (0.7 + random())];
    const at = (share: number) => [x + share * length * Math.cos(angle), y + share * length * Math.sin(angle)];
    line(ink(pen, "#ffc94d", 26, 1 - age), [at(0.75), at(1)]).stroke();
  }
}

export class Field {
  readonly canvas = el("canvas", "fill field-of-play");
  showsPlans = true;
  /** Pixels at the bottom that a panel covers, beyond the scrubber's. */
  covered = 0;
  private edges: number[] = [];
  private view = new DOMMatrix();

  /** The place on the field under a point of the canvas. */
  placeAt(x: number, y: number): Point {
    const place = this.view.inverse().transformPoint({ x, y });
    return [place.x, place.y];
  }

  /** `time` is in turns, and may lie between two. */
  draw(game: Game, turns: Turn[], time: number, seconds: number): void {
    const [pen, number] = [freshContext(this.canvas), Math.ceil(time)];
    const [before, turn, share] = [turns[Math.max(number - 1, 0)], turns[number], 1 - (number - time)];
    const places = turn.pods.map(
      ([x, y], pod): Point => [mix(before.pods[pod][0], x, share), mix(before.pods[pod][1], y, share)],
    );
    this.frame(pen, [...game.checkpoints, ...places], seconds);
    Object.assign(pen, { lineCap: "round", lineJoin: "round" });
    drawCourse(pen, game, turn);
    for (const [pod, place] of places.entries()) {
      const trail = [...turns.slice(Math.max(number - TRAIL_TURNS, 0), number).map(({ pods }) => pods[pod]), place];
      // Overlaid strokes of ever less of the trail make it fade.
      for (let from = 0; from < trail.length - 1; from += 2) {
        line(ink(pen, colourOf(pod, turn), 30 + (110 * from) / trail.length, 0.07), trail.slice(from)).stroke();
      }
      const plan = this.showsPlans ? (turn.plans[pod] ?? []) : [];
      line(ink(pen, colourOf(pod, turn), 14, 0.6), [place, ...plan]).stroke();
      for (const [ahead, point] of plan.entries())
        circle(ink(pen, colourOf(pod, turn), 0, 1 - (0.7 * ahead) / plan.length), point, 48).fill();
    }
    for (const [pod, place] of places.entries()) {
      const [from, to] = [before, turn].map(({ pods }) => (pods[pod][4] * TURN) / 360);
      drawPod(pen, place, mixAngles(from, to, share), colourOf(pod, turn), turn.powers[pod], turn.shields[pod]);
    }
    if (game.human) ink(pen, "#ffffff", 0).fillText("you", places[0][0], places[0][1] - 750);
    for (let past = Math.max(number - IMPACT_TURNS + 1, 0); past <= number; past++) {
      for (const impact of turns[past].impacts) drawImpact(pen, impact, clamp((time - past + 1) / IMPACT_TURNS, 0, 1));
    }
  }

  /** Fit the view to the whole field, and to anything that has strayed beyond it. */
  private frame(pen: Pen, points: Point[], seconds: number): void {
    const [{ clientWidth }, height] = [
      this.canvas,
      this.canvas.clientHeight - PANELS.top - PANELS.bottom - this.covered,
    ];
    const wanted = [16000, 9000].flatMap((size, axis) => {
      const values = points.map((point) => point[axis]);
      return [Math.min(0, Math.min(...values) - MARGIN), Math.max(size, Math.max(...values) + MARGIN)];
    });
    this.edges = wanted.map((edge, side) => mix(this.edges[side] ?? edge, edge, ease(4, seconds)));
    const [west, east, north, south] = this.edges;
    const scale = Math.min(clientWidth / (east - west), Math.max(height, 50) / (south - north));
    const [x, y] = [(clientWidth - scale * (west + east)) / 2, PANELS.top + (height - scale * (north + south)) / 2];
    this.view = new DOMMatrix([scale, 0, 0, scale, x, y]);
    pen.transform(scale, 0, 0, scale, x, y);
  }
}
