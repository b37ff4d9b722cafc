import type { Keys } from "../shell/keys";
import type { Field } from "./field";
import type { PodsStream, Point } from "./protocol";

const READ_MS = 25;
const FULL_THRUST = 200;

/** Flying a pod: at the mouse while it is held, or by the keys. */
export function addStick(keys: Keys, field: Field, stream: PodsStream, isFlying: () => boolean): void {
  let target: Point | undefined;
  const send = (special?: "boost" | "shield") => {
    const thrust = target || forward() ? FULL_THRUST : 0;
    if (isFlying()) stream.send({ type: "fly", target, turn: Number(right()) - Number(left()), thrust, special });
  };
  const forward = keys.bind(["arrowup", "w"], "Thrust (or hold the mouse where you want to go)");
  const left = keys.bind(["arrowleft", "a"], "Turn left");
  const right = keys.bind(["arrowright", "d"], "Turn right");
  keys.bind([" "], "Shield, except in bronze", () => send("shield"));
  keys.bind(["b"], "Boost, once a race", () => send("boost"));
  for (const kind of ["pointerdown", "pointermove", "pointerup", "pointerleave"] as const) {
    field.canvas.addEventListener(kind, (event) => {
      target = event.buttons && kind !== "pointerleave" ? field.placeAt(event.offsetX, event.offsetY) : undefined;
    });
  }
  setInterval(send, READ_MS);
}
