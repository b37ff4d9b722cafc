import type { Keys } from "../shell/keys";
import { clamp } from "../shell/maths";
import type { Controls, Kart, KartStream } from "./protocol";

const READS_PER_SECOND = 60;
const STEER_PER_SECOND = 6;
const DEAD_ZONE = 0.12;
// In the standard gamepad layout.
const [BUTTON_A, LEFT_TRIGGER, RIGHT_TRIGGER] = [0, 6, 7];

/** Keys and gamepad, read on a timer so that a slow screen does not slow the steering. */
export function addWheel(keys: Keys, stream: KartStream, ownKart: () => Kart | undefined): void {
  const forward = keys.bind(["arrowup", "w"], "Accelerate (gamepad: right trigger)");
  const back = keys.bind(["arrowdown", "s"], "Brake, then reverse (left trigger)");
  const left = keys.bind(["arrowleft", "a"], "Steer left (left stick)");
  const right = keys.bind(["arrowright", "d"], "Steer right");
  const handbrake = keys.bind([" "], "Handbrake (A)");
  let [keySteer, before] = [0, performance.now()];
  setInterval(() => {
    const [kart, reach] = [ownKart(), (STEER_PER_SECOND * (performance.now() - before)) / 1000];
    before = performance.now();
    if (!kart) return;
    const pad = navigator.getGamepads?.().find(Boolean);
    const pressed = (held: boolean, button: number) => Math.max(Number(held), pad?.buttons[button]?.value ?? 0);
    const stick = pad?.axes[0] ?? 0;
    keySteer += clamp(Number(left()) - Number(right()) - keySteer, -reach, reach);
    const isRolling = kart.vx * Math.cos(kart.heading) + kart.vy * Math.sin(kart.heading) > 0.5;
    const slowing = pressed(back(), LEFT_TRIGGER);
    const controls: Controls = {
      steer: clamp(keySteer - (Math.abs(stick) > DEAD_ZONE ? stick : 0), -1, 1),
      throttle: pressed(forward(), RIGHT_TRIGGER) - (isRolling ? 0 : slowing),
      brake: isRolling ? slowing : 0,
      handbrake: pressed(handbrake(), BUTTON_A),
    };
    stream.send({ type: "drive", ...controls });
  }, 1000 / READS_PER_SECOND);
}
