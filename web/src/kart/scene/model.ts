/** A kart. In its own frame x is forward, y up and z to the right. */

import * as THREE from "three";
import { RoundedBoxGeometry } from "three/addons/geometries/RoundedBoxGeometry.js";
import { ease, mix, TURN } from "../../shell/maths";
import { type Kart, LIVERIES, speedOf } from "../protocol";
import { type Course, inScene, SIDES } from "./course";
import { numberPlate } from "./textures";

const WHEEL_RADIUS = 0.25;
export const REAR_WHEEL = new THREE.Vector3(-0.65, 0, 0.58);

const gloss = (color: string, shininess = 70) => new THREE.MeshPhongMaterial({ color, shininess, specular: "#555555" });

function part(geometry: THREE.BufferGeometry, material: THREE.Material, ...place: THREE.Vector3Tuple): THREE.Mesh {
  const mesh = new THREE.Mesh(geometry, material);
  mesh.position.set(...place);
  return Object.assign(mesh, { castShadow: true });
}

const slab = (...size: THREE.Vector3Tuple) => new RoundedBoxGeometry(...size, 1, Math.min(...size) * 0.35);
const tube = (radius: number, length: number, faces = 12) => new THREE.CylinderGeometry(radius, radius, length, faces);

/** Four tails and two noses make eight shapes, so that karts differ by more than colour. */
function bodywork(number: number, paint: THREE.Material, trim: THREE.Material, dark: THREE.Material): THREE.Mesh[] {
  const pair = (make: (side: number) => THREE.Mesh) => SIDES.map(make);
  const tails = [
    () => [
      part(slab(0.32, 0.05, 1.2), paint, -0.92, 0.86, 0),
      ...pair((s) => part(slab(0.36, 0.44, 0.05), trim, -0.92, 0.72, s * 0.58)),
    ],
    () =>
      pair((s) =>
        part(slab(0.5, 0.5, 0.06), paint, -0.82, 0.68, s * 0.34)
          .rotateX(s * 0.4)
          .rotateZ(0.35),
      ),
    () => pair((s) => part(tube(0.13, 0.6), paint, -0.78, 0.66, s * 0.3).rotateZ(1.3)),
    () => [
      part(new THREE.TorusGeometry(0.42, 0.05, 6, 14, TURN / 2), paint, -0.62, 0.62, 0).rotateY(TURN / 4),
      part(slab(0.3, 0.05, 0.95), trim, -0.92, 0.62, 0).rotateZ(-0.3),
    ],
  ];
  const nose =
    number < 4
      ? [
          part(slab(0.85, 0.2, 0.42), paint, 0.55, 0.34, 0).rotateZ(-0.2),
          part(slab(0.26, 0.07, 1.25), trim, 0.92, 0.17, 0),
        ]
      : [part(slab(0.75, 0.3, 0.72), paint, 0.6, 0.32, 0), part(slab(0.12, 0.14, 1.1), trim, 0.98, 0.22, 0)];
  return [
    ...tails[number % tails.length](),
    ...nose,
    ...pair((s) => part(slab(0.72, 0.24, 0.3), paint, 0, 0.27, s * 0.5)),
    part(slab(1.8, 0.12, 0.8), dark, 0, 0.17, 0),
    part(slab(0.5, 0.32, 0.74), paint, -0.7, 0.38, 0),
    part(slab(0.12, 0.5, 0.46), dark, -0.42, 0.5, 0).rotateZ(0.2),
    part(slab(0.3, 0.44, 0.46), trim, -0.24, 0.54, 0),
    ...pair((s) => part(slab(0.44, 0.1, 0.1), trim, 0, 0.62, s * 0.2)),
    part(new THREE.SphereGeometry(0.21, 14, 10), paint, -0.2, 0.94, 0),
    part(slab(0.2, 0.13, 0.31), dark, -0.08, 0.95, 0),
    part(new THREE.TorusGeometry(0.14, 0.025, 5, 12), dark, 0.24, 0.6, 0).rotateY(TURN / 4),
  ];
}

export class KartModel extends THREE.Group {
  private readonly body = new THREE.Group();
  private readonly hubs: THREE.Group[] = [];
  private readonly brakeLight = new THREE.MeshBasicMaterial();
  private readonly plate: THREE.Sprite;
  private steer = 0;

  constructor(number: number) {
    super();
    const [paint, trim, dark] = [gloss(LIVERIES[number]), gloss("#f2f4f8"), gloss("#1c1f28", 20)];
    this.body.add(...bodywork(number, paint, trim, dark), part(slab(0.05, 0.09, 0.5), this.brakeLight, -0.96, 0.42, 0));
    for (const x of [0.62, REAR_WHEEL.x]) {
      for (const side of SIDES) {
        const wheel = part(tube(WHEEL_RADIUS, 0.27, 16).rotateX(TURN / 4), dark, 0, 0, 0);
        wheel.add(part(tube(0.14, 0.29, 5).rotateX(TURN / 4), trim, 0, 0, 0));
        const hub = new THREE.Group().add(wheel);
        hub.position.set(x, WHEEL_RADIUS, side * REAR_WHEEL.z);
        this.hubs.push(hub);
      }
    }
    const map = numberPlate(number + 1, LIVERIES[number]);
    this.plate = new THREE.Sprite(new THREE.SpriteMaterial({ map, sizeAttenuation: false }));
    this.plate.scale.setScalar(0.03);
    this.plate.center.set(0.5, -0.4);
    this.plate.position.y = 1.2;
    this.body.add(...this.hubs);
    this.add(this.body, this.plate);
    this.rotation.order = "YZX";
  }

  pose(kart: Kart, course: Course, seconds: number, isWatched: boolean): void {
    this.position.copy(inScene(kart.x, kart.y, course.heightAt(kart.station) + 0.02));
    const slope = (course.heightAt(kart.station + 0.5) - course.heightAt(kart.station - 0.5)) / 3;
    this.rotation.set(0, kart.heading, Math.atan(slope));
    this.steer = mix(this.steer, kart.steer, ease(14, seconds));
    const lean = 0.003 * this.steer * speedOf(kart);
    const roll = mix(this.body.rotation.x, kart.inverted > 0 ? TURN / 2 : lean, ease(10, seconds));
    this.body.rotation.set(roll, 0, mix(this.body.rotation.z, 0.003 * kart.acceleration, ease(8, seconds)));
    this.body.position.y = 1.05 * Math.abs(Math.sin(roll / 2));
    const forward = kart.vx * Math.cos(kart.heading) + kart.vy * Math.sin(kart.heading);
    for (const [index, hub] of this.hubs.entries()) {
      hub.rotation.y = index < 2 ? 0.5 * this.steer : 0;
      hub.children[0].rotation.z -= (forward * seconds) / WHEEL_RADIUS;
    }
    this.brakeLight.color.set(kart.brake > 0.3 ? "#ff2a1a" : "#5a1414");
    this.plate.visible = !isWatched;
  }
}
