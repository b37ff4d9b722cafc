import { PerspectiveCamera, Vector3 } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { ease, mix, mixAngles } from "../../shell/maths";
import { type Kart, speedOf } from "../protocol";
import { inScene } from "./course";

const MODES = ["Chase", "Overhead", "Free"] as const;

/** The camera, in chase, overhead or free mode. In free mode, the person orbits and zooms around the followed kart. */
export class Cameras {
  readonly camera = new PerspectiveCamera(55, 1, 0.5, 3200);
  mode: (typeof MODES)[number] = "Chase";
  /** Whether to leave room above the kart for its mind. */
  looksUp = false;
  private readonly orbit: OrbitControls;
  private readonly followed = new Vector3();
  private heading?: number;
  private lift = 0;

  constructor(surface: HTMLElement) {
    this.orbit = new OrbitControls(this.camera, surface);
    Object.assign(this.orbit, { enabled: false, minDistance: 3, maxDistance: 450, maxPolarAngle: 1.52 });
    this.orbit.screenSpacePanning = false;
  }

  next(): void {
    this.mode = MODES[(MODES.indexOf(this.mode) + 1) % MODES.length];
    this.orbit.enabled = this.mode === "Free";
    this.orbit.target.copy(this.followed);
    this.camera.position.copy(this.followed).add(this.along(9, 5, 0.9));
  }

  /** Jump rather than swing to the next pose. */
  cut(): void {
    this.heading = undefined;
  }

  /** `seconds` is real time, and `speed` is simulated seconds per real second. */
  follow(kart: Kart, place: Vector3, seconds: number, speed: number): void {
    const { camera } = this;
    const pace = seconds * Math.max(speed, 1);
    this.heading = mixAngles(this.heading ?? kart.heading, kart.heading, ease(5, pace));
    this.lift = mix(this.lift, Number(this.looksUp), ease(6, seconds));
    if (this.mode === "Free") {
      const moved = place.clone().sub(this.followed);
      camera.position.add(moved);
      this.orbit.target.add(moved);
      this.orbit.update();
    } else if (this.mode === "Chase") {
      camera.position.copy(place).add(this.along(-6.4 - 4.5 * this.lift, 2.8 + 0.6 * this.lift));
      camera.lookAt(place.clone().add(this.along(6, 0.7 + 4 * this.lift)));
    } else {
      const aim = place.clone().add(new Vector3(0, 0, -26 * this.lift));
      camera.position.copy(aim).add(new Vector3(0, 62, 20));
      camera.lookAt(aim);
    }
    this.followed.copy(place);
    const rush = this.mode === "Chase" ? 0.25 * speedOf(kart) * (1 - this.lift) : 0;
    camera.fov = mix(camera.fov, 52 + rush, ease(3, seconds));
    camera.updateProjectionMatrix();
    camera.updateMatrixWorld();
  }

  private along(forward: number, height: number, turn = 0): Vector3 {
    const heading = (this.heading ?? 0) + turn;
    return inScene(forward * Math.cos(heading), forward * Math.sin(heading), height);
  }
}
