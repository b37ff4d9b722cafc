import { openDialog } from "../../shell/dialog";
import type { Stage } from "./stage";

const SETTLING_SECONDS = 2;
const BEHIND_DIALOG_SECONDS = 2;

/** Decides when to draw the race: after any change, until the camera has settled. */
export class Redraws {
  private stillSeconds = 0;
  private undrawnSeconds = 0;

  constructor(private readonly stage: Stage) {
    const canvas = stage.renderer.domElement;
    for (const event of ["pointermove", "pointerleave", "wheel"]) {
      canvas.addEventListener(event, () => (stage.cameras.mode === "Free" || stage.cameras.looksUp) && this.ask());
    }
    canvas.addEventListener("webglcontextrestored", () => this.ask());
    new ResizeObserver(() => this.ask()).observe(canvas);
  }

  ask(): void {
    this.stillSeconds = 0;
  }

  /** Call on each frame of the screen. Gives the seconds to move the camera by, or nothing if no drawing is due. */
  due(passed: number, isPaused: boolean): number | undefined {
    const { isPlain } = this.stage;
    if (this.stillSeconds >= SETTLING_SECONDS) return undefined;
    this.undrawnSeconds += passed;
    // Without a graphics card, the race gives way to a dialog, and a paused one settles in a single frame.
    if (isPlain && openDialog() && this.undrawnSeconds < BEHIND_DIALOG_SECONDS) return undefined;
    const seconds = isPlain && isPaused ? SETTLING_SECONDS : this.undrawnSeconds;
    [this.stillSeconds, this.undrawnSeconds] = [this.stillSeconds + seconds, 0];
    return seconds;
  }
}
