/** Every texture is painted here, so the page loads no pictures. */

import { CanvasTexture, RepeatWrapping, SRGBColorSpace } from "three";
import { seeded } from "../../shell/maths";

type Painter = (pen: CanvasRenderingContext2D) => void;

function painted(width: number, height: number, paint: Painter): CanvasTexture {
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  paint(canvas.getContext("2d") as CanvasRenderingContext2D);
  const repeating = { wrapS: RepeatWrapping, wrapT: RepeatWrapping };
  return Object.assign(new CanvasTexture(canvas), repeating, { colorSpace: SRGBColorSpace });
}

function box(pen: CanvasRenderingContext2D, colour: string, x: number, y: number, width: number, height: number) {
  pen.fillStyle = colour;
  pen.fillRect(x, y, width, height);
}

function speckle(pen: CanvasRenderingContext2D, colours: string[], size: number): void {
  const [random, { width, height }] = [seeded(7), pen.canvas];
  for (let n = 0; n < (width * height) / 8; n++) {
    box(pen, colours[n % colours.length], random() * width, random() * height, size, size);
  }
}

function write(pen: CanvasRenderingContext2D, text: string, colour: string, size: number): void {
  const font = `italic 800 ${size}px system-ui, sans-serif`;
  Object.assign(pen, { fillStyle: colour, font, textAlign: "center", textBaseline: "middle" });
  pen.fillText(text, pen.canvas.width / 2, pen.canvas.height / 2 + size * 0.05);
}

export const grass = () =>
  painted(512, 512, (pen) => {
    box(pen, "#62a844", 0, 0, 512, 512);
    box(pen, "#6cb34b", 0, 0, 256, 512);
    speckle(pen, ["#2f6a2818", "#c8e87818"], 2);
  });

export const asphalt = () =>
  painted(512, 512, (pen) => {
    const wear = pen.createLinearGradient(0, 0, 512, 0);
    for (const [at, colour] of ["#565a64", "#484b55", "#4e525c", "#484b55", "#565a64"].entries()) {
      wear.addColorStop(at / 4, colour);
    }
    pen.fillStyle = wear;
    pen.fillRect(0, 0, 512, 512);
    speckle(pen, ["#00000016", "#ffffff10"], 1.3);
    for (const x of [6, 496]) box(pen, "#eceef2", x, 0, 10, 512);
    box(pen, "#eceef266", 253, 0, 6, 150);
  });

export const stripes = (first: string, second: string) =>
  painted(4, 256, (pen) => {
    box(pen, first, 0, 0, 4, 128);
    box(pen, second, 0, 128, 4, 128);
  });

export const chequers = () =>
  painted(256, 32, (pen) => {
    for (let n = 0; n < 32; n++) box(pen, (n + (n >> 4)) % 2 ? "#15171c" : "#f4f4f4", (n % 16) * 16, n & 16, 16, 16);
  });

export const crowd = () =>
  painted(256, 16, (pen) => {
    box(pen, "#39425a", 0, 0, 256, 16);
    const random = seeded(3);
    for (let x = 0; x < 256; x += 4) {
      if (random() < 0.15) continue;
      box(pen, `hsl(${random() * 360} 75% 60%)`, x, 7, 3, 9);
      box(pen, `hsl(25 50% ${30 + random() * 50}%)`, x + 0.5, 2, 2, 5);
    }
  });

export const banner = (text: string) =>
  painted(1024, 128, (pen) => {
    box(pen, "#111728", 0, 0, 1024, 128);
    write(pen, text, "#ffc93c", 92);
  });

export const numberPlate = (number: number, colour: string) =>
  painted(64, 64, (pen) => {
    pen.fillStyle = colour;
    pen.roundRect(4, 4, 56, 56, 16);
    pen.fill();
    write(pen, String(number), "#10131c", 44);
  });
