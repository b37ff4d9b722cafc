import { el, freshContext } from "../shell/dom";
import { TURN } from "../shell/maths";
import type { Bounds, ClickArea, Label, Picture, Point, Shape } from "./protocol";

// These sizes are shares of the view's longer side.
const TEXT_SIZE = 1 / 24;
const LINE_WIDTH = 1 / 250;

/** A game's own drawing, as large as fits. */
export class Screen {
  readonly element = Object.assign(el("canvas", "screen"), { role: "img", ariaLabel: "The game" });
  private picture?: Picture;
  private image?: HTMLImageElement;
  private area: ClickArea | null = null;
  private labels: Label[] = [];
  /** The bounds of the last drawing, in the game's units. */
  bounds?: Bounds;
  private isDue = false;
  private shown = 0;
  private received = 0;

  constructor() {
    new ResizeObserver(() => {
      this.isDue = true;
    }).observe(this.element);
  }

  show(picture: Picture, area: ClickArea | null = null, labels: Label[] = []): void {
    this.labels = labels;
    this.picture = picture;
    this.area = area;
    this.element.style.cursor = area ? (area.isAllowed ? "pointer" : "not-allowed") : "";
    this.isDue = true;
    if (!("png" in picture)) return;
    const [image, number] = [new Image(), ++this.received];
    image.onload = () => {
      if (number > this.shown) [this.image, this.shown, this.isDue] = [image, number, true];
    };
    image.src = `data:image/png;base64,${picture.png}`;
  }

  /** Call on each frame of the screen. */
  draw(): void {
    const { picture, image } = this;
    if (!this.isDue || !picture) return;
    this.isDue = false;
    const pen = freshContext(this.element);
    if ("shapes" in picture) {
      const bounds = picture.bounds ?? around(picture.shapes);
      const scale = this.fit(pen, bounds);
      for (const shape of picture.shapes) paint(pen, shape, Math.max(bounds[2], bounds[3]), scale);
      const taken: Bounds[] = [];
      for (const label of this.labels) write(pen, label, scale, taken);
    } else if (image) {
      pen.imageSmoothingEnabled = this.fit(pen, [0, 0, image.width, image.height]) < 2;
      pen.drawImage(image, 0, 0);
    }
    if (!this.area) return;
    pen.fillStyle = this.area.isAllowed ? "#ffffff38" : "#ff3b4d38";
    pen.fillRect(...this.area.box);
  }

  /** The point of the drawing under the mouse, in the game's units; none if the mouse is beside the drawing. */
  pointAt({ offsetX, offsetY }: MouseEvent): Point | undefined {
    if (!this.bounds) return undefined;
    const [x, y, width, height] = this.bounds;
    const { clientWidth, clientHeight } = this.element;
    const scale = this.scaleFor(this.bounds);
    const [right, down] = [(offsetX - clientWidth / 2) / scale, (offsetY - clientHeight / 2) / scale];
    const isInside = Math.abs(right) < width / 2 && Math.abs(down) < height / 2;
    return isInside ? [x + width / 2 + right, y + height / 2 + down] : undefined;
  }

  private scaleFor([, , width, height]: Bounds): number {
    return Math.min(this.element.clientWidth / width, this.element.clientHeight / height);
  }

  /** Make the pen measure in the game's units. Gives the pixels per unit. */
  private fit(pen: CanvasRenderingContext2D, bounds: Bounds): number {
    this.bounds = bounds;
    const [x, y, width, height] = bounds;
    const { clientWidth, clientHeight } = this.element;
    const scale = this.scaleFor(bounds);
    pen.translate(clientWidth / 2, clientHeight / 2);
    pen.scale(scale, scale);
    pen.translate(-x - width / 2, -y - height / 2);
    pen.rect(x, y, width, height);
    pen.clip();
    return scale;
  }
}

function paint(pen: CanvasRenderingContext2D, shape: Shape, span: number, scale: number): void {
  pen.fillStyle = pen.strokeStyle = shape[1];
  const [, , x, y] = shape;
  pen.beginPath();
  if (shape[0] === "rect") pen.fillRect(x, y, shape[4], shape[5]);
  else if (shape[0] === "circle") {
    pen.arc(x, y, shape[4], 0, TURN);
    pen.fill();
  } else if (shape[0] === "line") {
    Object.assign(pen, { lineWidth: shape[6] || span * LINE_WIDTH, lineCap: "round" });
    pen.moveTo(x, y);
    pen.lineTo(shape[4], shape[5]);
    pen.stroke();
  } else {
    // Text is drawn in pixels, since browsers round a font's size.
    pen.save();
    pen.transform(1 / scale, 0, 0, 1 / scale, x, y);
    Object.assign(pen, { font: `600 ${(shape[4] || span * TEXT_SIZE) * scale}px system-ui`, textBaseline: "top" });
    pen.fillText(shape[5], 0, 0);
    pen.restore();
  }
}

/** Write a label as large as fits its place. If it overlaps a box in `taken`, it is shifted, or else left out. */
function write(pen: CanvasRenderingContext2D, { text, place, isBest }: Label, scale: number, taken: Bounds[]): void {
  const [x, y, room] = place.map((length) => length * scale);
  const size = Math.min(Math.max(room / (0.72 * text.length), 10), 18);
  pen.save();
  pen.scale(1 / scale, 1 / scale);
  Object.assign(pen, { font: `700 ${size}px system-ui`, textAlign: "center", textBaseline: "middle" });
  const [width, height] = [pen.measureText(text).width + 0.3 * size, 1.4 * size];
  const boxes = [0, -1, 1].map((shift): Bounds => [x - width / 2, y + (1.05 * shift - 0.5) * height, width, height]);
  const box = boxes.find((own) => !taken.some((other) => overlap(own, other)));
  if (box) {
    taken.push(box);
    pen.fillStyle = isBest ? "#5fd4c4" : "#0b0f16d0";
    pen.beginPath();
    pen.roundRect(...box, 0.3 * size);
    pen.fill();
    pen.fillStyle = isBest ? "#0b0f16" : "white";
    pen.fillText(text, x, box[1] + 0.53 * height);
  }
  pen.restore();
}

const overlap = (a: Bounds, b: Bounds) => [0, 1].every((n) => a[n] < b[n] + b[n + 2] && b[n] < a[n] + a[n + 2]);

/** The bounds of all shapes, with a margin. A text's default size follows from the other shapes. */
function around(shapes: Shape[]): Bounds {
  const [, , ...sides] = enclose(shapes, 0);
  const [x, y, width, height] = enclose(shapes, (Math.max(...sides) || 1) * TEXT_SIZE * 1.1);
  const margin = 0.02 * Math.max(width, height) || 1;
  return [x - margin, y - margin, width + 2 * margin, height + 2 * margin];
}

function enclose(shapes: Shape[], textSize: number): Bounds {
  const corners = shapes.flatMap((shape) => cornersOf(shape, textSize));
  if (!corners.length) return [0, 0, 0, 0];
  const [xs, ys] = [corners.map(([x]) => x), corners.map(([, y]) => y)];
  const [x, y] = [Math.min(...xs), Math.min(...ys)];
  return [x, y, Math.max(...xs) - x, Math.max(...ys) - y];
}

function cornersOf(shape: Shape, textSize: number): number[][] {
  const [, , x, y, extent] = shape;
  const start = shape[0] === "circle" ? [x - extent, y - extent] : [x, y];
  if (shape[0] === "circle") return [start, [x + extent, y + extent]];
  if (shape[0] === "rect") return [start, [x + extent, y + shape[5]]];
  if (shape[0] === "line") return [start, [extent, shape[5]]];
  const size = extent || textSize;
  return [start, [x + 0.65 * size * shape[5].length, y + size]];
}
