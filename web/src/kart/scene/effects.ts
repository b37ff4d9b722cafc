/** Skid marks, dust and sparks. Each uses a ring buffer, so a long race costs no more than a short one. */

import * as THREE from "three";
import { range } from "../../shell/maths";
import { type Kart, speedOf } from "../protocol";
import { inScene, SIDES } from "./course";
import { type KartModel, REAR_WHEEL } from "./model";

const MARKS = 6000;
const PARTICLES = 600;
const SKID_SLIP = 0.3;

function buffer(geometry: THREE.BufferGeometry, name: string, count: number, size: number): THREE.BufferAttribute {
  const attribute = new THREE.BufferAttribute(new Float32Array(count * size), size).setUsage(THREE.DynamicDrawUsage);
  geometry.setAttribute(name, attribute);
  return attribute;
}

class SkidMarks extends THREE.Mesh {
  private readonly corners = buffer(this.geometry, "position", 6 * MARKS, 3);
  private readonly colours = buffer(this.geometry, "color", 6 * MARKS, 4);
  private laid = 0;

  constructor() {
    const look = { vertexColors: true, transparent: true, depthWrite: false, side: THREE.DoubleSide };
    super(
      new THREE.BufferGeometry(),
      new THREE.MeshBasicMaterial({ ...look, polygonOffset: true, polygonOffsetFactor: -2 }),
    );
    this.frustumCulled = false;
  }

  lay(from: THREE.Vector3, to: THREE.Vector3, colour: THREE.Vector4Tuple): void {
    const across = new THREE.Vector3(to.z - from.z, 0, from.x - to.x).setLength(0.12);
    const first = 6 * (this.laid++ % MARKS);
    for (const [index, corner] of [0, 1, 2, 1, 3, 2].entries()) {
      const { x, y, z } = (corner < 2 ? from : to).clone().addScaledVector(across, corner % 2 ? 1 : -1);
      this.corners.setXYZ(first + index, x, y + 0.01, z);
      this.colours.setXYZW(first + index, ...colour);
    }
    for (const attribute of [this.corners, this.colours]) {
      attribute.addUpdateRange(first * attribute.itemSize, 6 * attribute.itemSize);
      attribute.needsUpdate = true;
    }
  }
}

interface Look {
  colour: string;
  opacity: number;
  seconds: number;
  sizes: [number, number];
  gravity: number;
  scatter: number;
}

/** Each particle is given its birth and velocity once; the shader moves and fades it. */
class Particles extends THREE.Points<THREE.BufferGeometry, THREE.ShaderMaterial> {
  private readonly places = buffer(this.geometry, "position", PARTICLES, 3);
  private readonly launches = buffer(this.geometry, "launch", PARTICLES, 4);
  private born = 0;

  constructor(private readonly look: Look) {
    const vertexShader = `
      attribute vec4 launch;
      uniform float now, pixels, seconds, gravity;
      uniform vec2 sizes;
      varying float life;
      void main() {
        float age = now - launch.w;
        life = launch.w > 0.0 ? 1.0 - age / seconds : 0.0;
        vec4 seen = modelViewMatrix * vec4(position + launch.xyz * age - vec3(0, gravity * age * age / 2.0, 0), 1);
        gl_Position = life > 0.0 ? projectionMatrix * seen : vec4(2, 2, 2, 1);
        gl_PointSize = min(mix(sizes.y, sizes.x, life) * pixels / -seen.z, pixels / 5.0);
      }`;
    const fragmentShader = `
      uniform vec3 colour;
      uniform float opacity;
      varying float life;
      void main() {
        gl_FragColor = vec4(colour, opacity * life * (1.0 - smoothstep(0.1, 0.5, length(gl_PointCoord - 0.5))));
      }`;
    const values = { ...look, colour: new THREE.Color(look.colour).convertLinearToSRGB(), now: 0, pixels: 1 };
    const uniforms = Object.fromEntries(Object.entries(values).map(([name, value]) => [name, { value }]));
    const blending = look.gravity > 0 ? THREE.AdditiveBlending : THREE.NormalBlending;
    const material = { vertexShader, fragmentShader, uniforms, blending, transparent: true, depthWrite: false };
    super(new THREE.BufferGeometry(), new THREE.ShaderMaterial(material));
    this.frustumCulled = false;
  }

  /** Emit `expected` particles on average, which may be a fraction. */
  emit(expected: number, place: THREE.Vector3, drift: THREE.Vector3): void {
    for (const _ of range(Math.min(Math.floor(expected + Math.random()), 12))) {
      const { x, y, z } = new THREE.Vector3().randomDirection().multiplyScalar(this.look.scatter);
      const index = this.born++ % PARTICLES;
      this.places.setXYZ(index, place.x, place.y + 0.2, place.z);
      this.launches.setXYZW(index, drift.x + x, Math.abs(y), drift.z + z, this.material.uniforms.now.value);
      this.places.needsUpdate = this.launches.needsUpdate = true;
    }
  }
}

export class Effects extends THREE.Group {
  private readonly marks = new SkidMarks();
  private readonly dust = new Particles({
    colour: "#c9b383",
    opacity: 0.5,
    seconds: 1.1,
    sizes: [0.5, 2.6],
    gravity: -1,
    scatter: 1.4,
  });
  private readonly smoke = new Particles({
    colour: "#eef0f4",
    opacity: 0.25,
    seconds: 0.7,
    sizes: [0.3, 1.6],
    gravity: -1,
    scatter: 0.8,
  });
  private readonly sparks = new Particles({
    colour: "#ffb547",
    opacity: 1,
    seconds: 0.5,
    sizes: [0.2, 0.06],
    gravity: 12,
    scatter: 6,
  });
  private readonly lastMarks = new Map<string, THREE.Vector3>();

  constructor() {
    super();
    this.add(this.marks, this.dust, this.smoke, this.sparks);
  }

  setClock(now: number, screenHeight: number): void {
    for (const { material } of [this.dust, this.smoke, this.sparks]) {
      material.uniforms.now.value = now;
      material.uniforms.pixels.value = screenHeight;
    }
  }

  trail(kart: Kart, model: KartModel, seconds: number): void {
    const [velocity, isMoving] = [inScene(kart.vx, kart.vy), speedOf(kart) > 3];
    const scraping = kart.impact > 0.3 || (kart.inverted > 0 && isMoving);
    if (scraping) this.sparks.emit(300 * seconds, model.position, velocity.clone().multiplyScalar(0.8));
    velocity.multiplyScalar(0.45);
    const skid = kart.onRoad ? Math.max(kart.slip - SKID_SLIP, -kart.acceleration / 12 - 0.6) : 0.3;
    for (const side of SIDES) {
      const [key, wheel] = [`${model.id} ${side}`, model.localToWorld(REAR_WHEEL.clone().setZ(side * REAR_WHEEL.z))];
      if (skid <= 0 || !isMoving) {
        this.lastMarks.delete(key);
        continue;
      }
      (kart.onRoad ? this.smoke : this.dust).emit(130 * skid * seconds, wheel, velocity);
      const last = this.lastMarks.get(key);
      const gap = last?.distanceTo(wheel) ?? Number.POSITIVE_INFINITY;
      if (gap < 0.5) continue;
      const rubber: THREE.Vector4Tuple = kart.onRoad ? [0, 0, 0, Math.min(0.12 + skid, 0.55)] : [0.1, 0.07, 0.02, 0.4];
      if (last && gap < 12) this.marks.lay(last, wheel, rubber);
      this.lastMarks.set(key, wheel);
    }
  }
}
