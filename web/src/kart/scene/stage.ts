import * as THREE from "three";
import { discard } from "../../shell/discard";
import { mix, mixAngles, range, wrap } from "../../shell/maths";
import { type Frame, type Kart, type Race, SEATS, type Track } from "../protocol";
import { Cameras } from "./cameras";
import { buildCircuit } from "./circuit";
import { Course } from "./course";
import { Effects } from "./effects";
import { KartModel } from "./model";
import { Outdoors } from "./outdoors";
import { Rays } from "./rays";

const SLOW_FRAME_SECONDS = 1 / 24;
const FEWEST_PIXELS = 0.5; // the lowest pixel ratio

/** Whether WebGL runs without a graphics card. Shadows and antialiasing are then too slow. */
function drawsInSoftware(): boolean {
  const probe = document.createElement("canvas").getContext("webgl2");
  const names = probe?.getExtension("WEBGL_debug_renderer_info");
  return /swiftshader|llvmpipe|basic render/i.test(names && probe?.getParameter(names.UNMASKED_RENDERER_WEBGL));
}

/** The race in 3D. The constructor throws where there is no WebGL. */
export class Stage {
  readonly renderer: THREE.WebGLRenderer;
  readonly cameras: Cameras;
  readonly models = range(SEATS).map((number) => new KartModel(number));
  /** Whether the race is drawn in software, where each frame takes time from the rest of the page. */
  readonly isPlain: boolean;
  showsRays = true;
  private readonly scene = new THREE.Scene().add(...this.models);
  private readonly outdoors: Outdoors;
  private circuit?: { key: string; course: Course; scenery: THREE.Group };
  private race?: { course: Course; effects: Effects; rays: Rays; all: THREE.Group };
  private time = 0;
  private slowSeconds = 0;

  constructor(
    canvas: HTMLCanvasElement,
    private readonly keepsDetail: boolean,
  ) {
    this.isPlain = !keepsDetail && drawsInSoftware();
    // Get the context here, since three.js fills the console with errors if there is no WebGL.
    const context = canvas.getContext("webgl2", { antialias: !this.isPlain, alpha: false });
    if (!context) throw new Error("no WebGL 2");
    this.renderer = new THREE.WebGLRenderer({ canvas, context });
    this.renderer.setPixelRatio(this.isPlain ? FEWEST_PIXELS : Math.min(devicePixelRatio, 2));
    this.renderer.shadowMap.enabled = !this.isPlain;
    THREE.Texture.DEFAULT_ANISOTROPY = this.isPlain ? 1 : 8;
    this.outdoors = new Outdoors(this.scene);
    this.renderer.autoClear = false;
    this.cameras = new Cameras(canvas);
    new ResizeObserver(() => {
      this.renderer.setSize(canvas.clientWidth, canvas.clientHeight, false);
      this.cameras.camera.aspect = canvas.clientWidth / canvas.clientHeight;
    }).observe(canvas);
  }

  begin(race: Race): void {
    if (this.race) discard(this.race.all);
    const [course, effects, rays] = [this.lay(race.track), new Effects(), new Rays(race.rayDegrees)];
    this.race = { course, effects, rays, all: new THREE.Group().add(effects, rays) };
    this.scene.add(this.race.all);
    for (const model of this.models) model.scale.set(race.car.length / 2, race.car.width / 1.4, race.car.width / 1.4);
    this.cameras.cut();
  }

  /** Another race on the same track keeps its scenery, which is slow to build. */
  private lay(track: Track): Course {
    const key = JSON.stringify(track);
    if (this.circuit?.key !== key) {
      if (this.circuit) discard(this.circuit.scenery);
      const course = new Course(track);
      this.circuit = { key, course, scenery: buildCircuit(course, this.isPlain ? 150 : 1800) };
      this.scene.add(this.circuit.scenery);
    }
    return this.circuit.course;
  }

  /** Draw the simulated `time`, which is `share` of the way between two frames. */
  draw([before, after, share]: [Frame, Frame, number], time: number, seconds: number, speed: number): void {
    if (!this.race) return;
    const { course, effects, rays } = this.race;
    const passed = Math.max(time - this.time, 0);
    this.time = time;
    const karts = after.karts.map((kart, number) => between(before.karts[number], kart, share, course.count));
    effects.setClock(time, this.renderer.domElement.height);
    for (const [number, model] of this.models.entries()) {
      model.visible = number < karts.length;
      if (!model.visible) continue;
      model.pose(karts[number], course, passed, number === after.watched && this.cameras.mode === "Chase");
      effects.trail(karts[number], model, passed);
    }
    const [watched, { camera }] = [this.models[after.watched], this.cameras];
    rays.visible = this.showsRays;
    rays.show(
      after.rays.map((length, ray) => mix(before.rays[ray], length, share)),
      watched,
    );
    this.cameras.follow(karts[after.watched], watched.position, seconds, speed);
    const ahead = camera.getWorldDirection(new THREE.Vector3()).setY(0).multiplyScalar(35);
    this.outdoors.follow(camera, ahead.add(watched.position));
    this.adaptDetail(seconds);
    this.renderer.clear();
    this.renderer.render(this.scene, camera);
  }

  /** A machine that cannot keep up gets fewer pixels. */
  private adaptDetail(seconds: number): void {
    this.slowSeconds = seconds > SLOW_FRAME_SECONDS ? this.slowSeconds + Math.min(seconds, 0.25) : 0;
    if (this.keepsDetail || this.slowSeconds < 2 || this.renderer.getPixelRatio() <= FEWEST_PIXELS) return;
    this.renderer.setPixelRatio(Math.max(this.renderer.getPixelRatio() * 0.7, FEWEST_PIXELS));
    this.slowSeconds = 0;
  }
}

function between(before: Kart, after: Kart, share: number, stations: number): Kart {
  if (before.deaths !== after.deaths) return after;
  const gained = wrap(after.station - before.station + stations / 2, stations) - stations / 2;
  return {
    ...after,
    x: mix(before.x, after.x, share),
    y: mix(before.y, after.y, share),
    heading: mixAngles(before.heading, after.heading, share),
    station: before.station + gained * share,
  };
}
