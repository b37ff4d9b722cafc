import { el, freshContext } from "../shell/dom";
import { clamp, ease, mix, TURN } from "../shell/maths";
import { css, mark, PALETTES, POISON, soil, WALL } from "./colours";
import { type Frame, unpack, type WorldScene } from "./protocol";

const SHAPED_SCALE = 5; // pixels per cell; below this, a creature is only a dot
const SILENCE = 127;

/** The world, to drag, zoom and click. */
export class WorldMap {
  readonly canvas = el("canvas", "map");
  private readonly picture = el("canvas");
  private world?: { width: number; height: number; ground: Uint8Array };
  private shown?: { frame: Frame; cells: Uint32Array; facings: Uint8Array; shades: Uint8Array };
  private centre = { x: 0, y: 0 };
  private zoom = 1;
  private tracks = false;

  constructor(pick: (at: number[]) => void) {
    let dragged = 0;
    this.canvas.onpointerdown = (event) => {
      dragged = 0;
      this.canvas.setPointerCapture(event.pointerId);
    };
    this.canvas.onpointermove = ({ buttons, movementX, movementY }) => {
      if (!buttons) return;
      dragged += Math.hypot(movementX, movementY);
      this.tracks &&= dragged < 5;
      this.centre = { x: this.centre.x - movementX / this.scale, y: this.centre.y - movementY / this.scale };
    };
    this.canvas.onclick = (event) => {
      if (dragged >= 5) return;
      pick(this.placeAt(event).map((value) => clamp(Math.floor(value), -999, 9999)));
      this.tracks = true;
    };
    this.canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      const before = this.placeAt(event);
      this.zoomBy(Math.exp(-clamp(event.deltaY * (event.deltaMode ? 30 : 1), -200, 200) / 400));
      const after = this.placeAt(event);
      this.centre = { x: this.centre.x + before[0] - after[0], y: this.centre.y + before[1] - after[1] };
    });
  }

  setWorld({ width, height, ground }: WorldScene): void {
    [this.world, this.shown] = [{ width, height, ground: unpack(ground) }, undefined];
    Object.assign(this.picture, { width, height });
    this.fit();
  }

  fit(): void {
    [this.zoom, this.centre] = [1, { x: this.picture.width / 2, y: this.picture.height / 2 }];
  }

  zoomBy(factor: number): void {
    this.zoom = clamp(this.zoom * factor, 0.5, Math.max(this.picture.width, this.picture.height) / 8);
  }

  draw(frame: Frame, seconds: number): void {
    if (!this.world) return;
    const [pen, { width }, { scale }] = [freshContext(this.canvas), this.world, this];
    if (this.shown?.frame !== frame) this.paint(frame);
    const followed = frame.followed === "died" ? null : frame.followed;
    const place = (cell: number) => [(cell % width) + 0.5, Math.floor(cell / width) + 0.5] as const;
    if (followed && this.tracks && this.zoom > 1.2) {
      const [[x, y], share] = [place(followed.cell), ease(5, seconds)];
      this.centre = { x: mix(this.centre.x, x, share), y: mix(this.centre.y, y, share) };
    }
    const { clientWidth, clientHeight } = this.canvas;
    pen.transform(
      scale,
      0,
      0,
      scale,
      clientWidth / 2 - scale * this.centre.x,
      clientHeight / 2 - scale * this.centre.y,
    );
    pen.imageSmoothingEnabled = scale < 1;
    pen.drawImage(this.picture, 0, 0);
    this.drawCreatures(pen, place);
    if (!followed) return;
    pen.translate(...place(followed.cell));
    pen.rotate((followed.facing * TURN) / 4);
    Object.assign(pen, { strokeStyle: "#ffffff", lineWidth: 2 / scale });
    pen.strokeRect(-2.5, -3.5, 5, 5);
    pen.strokeRect(-0.5, -0.5, 1, 1);
  }

  private get scale(): number {
    return (
      this.zoom * Math.min(this.canvas.clientWidth / this.picture.width, this.canvas.clientHeight / this.picture.height)
    );
  }

  private placeAt({ offsetX, offsetY }: MouseEvent): number[] {
    const { clientWidth, clientHeight } = this.canvas;
    return [
      this.centre.x + (offsetX - clientWidth / 2) / this.scale,
      this.centre.y + (offsetY - clientHeight / 2) / this.scale,
    ];
  }

  private paint(frame: Frame): void {
    const { width, height, ground: first } = this.world as NonNullable<WorldMap["world"]>;
    const ground = frame.ground ? unpack(frame.ground) : first;
    const [cells, facings, shades] = [
      new Uint32Array(unpack(frame.cells).buffer),
      unpack(frame.facings),
      unpack(frame.shades),
    ];
    const [image, marks] = [new ImageData(width, height), frame.marks ? unpack(frame.marks) : undefined];
    const soils = Array.from(
      { length: 256 },
      (_, food) => [WALL, POISON][food] ?? soil(food / 255, frame.layer === "food"),
    );
    image.data.fill(255);
    for (const [cell, food] of ground.entries()) {
      const [a, b] = marks ? [marks[2 * cell], marks[2 * cell + 1]] : [SILENCE, SILENCE];
      image.data.set(a === SILENCE && b === SILENCE ? soils[food] : mark(a, b), 4 * cell);
    }
    this.picture.getContext("2d")?.putImageData(image, 0, 0);
    this.shown = { frame, cells, facings, shades };
  }

  /** Draw the creatures that are in sight, with one path for each colour. */
  private drawCreatures(pen: CanvasRenderingContext2D, place: (cell: number) => readonly [number, number]): void {
    if (!this.shown) return;
    const [{ frame, cells, facings, shades }, { scale }, paths] = [this.shown, this, new Map<number, Path2D>()];
    const size = frame.layer === "food" || frame.layer === "signals" ? 0.26 : 0.5;
    const [across, down] = [this.canvas.clientWidth / scale / 2 + 1, this.canvas.clientHeight / scale / 2 + 1];
    for (const [index, cell] of cells.entries()) {
      const [x, y] = place(cell);
      if (Math.abs(x - this.centre.x) > across || Math.abs(y - this.centre.y) > down) continue;
      const path = paths.get(shades[index]) ?? new Path2D();
      paths.set(shades[index], path);
      if (scale < SHAPED_SCALE) {
        path.rect(x - size, y - size, 2 * size, 2 * size);
        continue;
      }
      const nose = ((facings[index] - 1) * TURN) / 4;
      path.moveTo(x + 1.15 * size * Math.cos(nose), y + 1.15 * size * Math.sin(nose));
      path.arc(x, y, 0.8 * size, nose + 0.8, nose - 0.8);
    }
    for (const [shade, path] of paths) {
      pen.fillStyle = css(PALETTES[frame.layer][shade]);
      pen.fill(path);
    }
  }
}
