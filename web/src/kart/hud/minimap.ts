import { el, freshContext, setText } from "../../shell/dom";
import { TURN } from "../../shell/maths";
import { type Frame, LIVERIES, type Track } from "../protocol";

export class Minimap {
  private readonly canvas = el("canvas");
  private readonly name = el("h3");
  readonly element = el("section", "panel minimap", this.name, this.canvas);
  private outline = new Path2D();
  private bounds = { x: 0, y: 0, width: 1, height: 1 };

  setTrack({ name, length, x, y }: Track): void {
    setText(this.name, `${name} · ${(length / 1000).toFixed(1)} km`);
    this.outline = new Path2D();
    for (const station of x.keys()) this.outline.lineTo(x[station], y[station]);
    this.outline.closePath();
    const [west, east, south, north] = [Math.min(...x), Math.max(...x), Math.min(...y), Math.max(...y)];
    this.bounds = { x: (west + east) / 2, y: (south + north) / 2, width: east - west, height: north - south };
  }

  show({ karts, watched }: Frame): void {
    const [pen, { clientWidth, clientHeight }, { x, y, width, height }] = [
      freshContext(this.canvas),
      this.canvas,
      this.bounds,
    ];
    const pixel = Math.max(width / (clientWidth - 16), height / (clientHeight - 16));
    if (!clientWidth) return; // hidden
    pen.transform(1 / pixel, 0, 0, -1 / pixel, clientWidth / 2 - x / pixel, clientHeight / 2 + y / pixel);
    Object.assign(pen, { lineJoin: "round", lineWidth: 4 * pixel, strokeStyle: "#77839e" });
    pen.stroke(this.outline);
    pen.lineWidth = 1.5 * pixel;
    for (const number of [...karts.keys(), watched]) {
      Object.assign(pen, { fillStyle: LIVERIES[number], strokeStyle: number === watched ? "#ffffff" : "#10131c" });
      pen.beginPath();
      pen.arc(karts[number].x, karts[number].y, (number === watched ? 6 : 4) * pixel, 0, TURN);
      pen.fill();
      pen.stroke();
    }
  }
}
