/** Sky, hills, ground and sunlight. They move with the camera, so a track of any size has them all round. */

import * as THREE from "three";
import { range, seeded, TURN } from "../../shell/maths";
import { grass } from "./textures";

const HAZE = "#cfe4f5";
const RADIUS = 1500;
const TILE = 24;
const SHADOW_PIXELS = 2048;
const TO_SUN = new THREE.Vector3(-0.1, 0.62, 0.7).normalize();

function sky(): THREE.Mesh {
  const geometry = new THREE.SphereGeometry(RADIUS, 24, 40);
  const { position } = geometry.attributes;
  const colours = range(position.count).flatMap((vertex) => {
    const altitude = Math.max(position.getY(vertex) / RADIUS, 0);
    return new THREE.Color(HAZE).lerp(new THREE.Color("#2f7fe6"), 1 - Math.exp(-6 * altitude)).toArray();
  });
  geometry.setAttribute("color", new THREE.Float32BufferAttribute(colours, 3));
  return new THREE.Mesh(
    geometry,
    new THREE.MeshBasicMaterial({ vertexColors: true, side: THREE.BackSide, fog: false }),
  );
}

function horizon(): THREE.Object3D[] {
  const random = seeded(11);
  const distant = (color: string, emissive: string) =>
    new THREE.MeshLambertMaterial({ color, emissive, flatShading: true, fog: false });
  const hills = new THREE.InstancedMesh(new THREE.ConeGeometry(1, 1, 6, 1, true), distant("#44607a", "#7f9fbd"), 60);
  const clouds = new THREE.InstancedMesh(new THREE.IcosahedronGeometry(1, 1), distant("#666666", "#d8e2f0"), 88);
  const put = (mesh: THREE.InstancedMesh, index: number, angle: number, height: number, size: THREE.Vector3) => {
    const pose = new THREE.Matrix4().makeRotationY(random() * TURN).scale(size);
    mesh.setMatrixAt(index, pose.setPosition(0.8 * RADIUS * Math.cos(angle), height, 0.8 * RADIUS * Math.sin(angle)));
  };
  for (const hill of range(hills.count)) {
    const [width, height] = [130 + 130 * random(), 35 + 110 * random() ** 2];
    put(hills, hill, (hill / hills.count) * TURN, height / 2 - 5, new THREE.Vector3(width, height, width));
  }
  for (const cloud of range(clouds.count / 4)) {
    const [angle, height] = [((cloud + random()) * 4 * TURN) / clouds.count, 170 + 260 * random()];
    for (const puff of range(4)) {
      const size = new THREE.Vector3(1, 0.42, 1).multiplyScalar((puff % 3 ? 46 : 28) + 14 * random());
      put(clouds, 4 * cloud + puff, angle + 0.034 * puff, height + size.y / 2, size);
    }
  }
  return [hills, clouds];
}

export class Outdoors {
  private readonly far = new THREE.Group().add(sky(), ...horizon());
  private readonly ground: THREE.Mesh;
  private readonly sun = new THREE.DirectionalLight("#fff2dc", 2.7);

  constructor(scene: THREE.Scene) {
    const map = grass();
    map.repeat.setScalar((2 * RADIUS) / TILE);
    const plane = new THREE.PlaneGeometry(2 * RADIUS, 2 * RADIUS, 24, 24).rotateX(-TURN / 4);
    // The ground writes no depth, so the road never flickers through it in the distance.
    this.ground = new THREE.Mesh(plane, new THREE.MeshLambertMaterial({ map, depthWrite: false }));
    Object.assign(this.ground, { receiveShadow: true, renderOrder: -1 });
    const [dome] = this.far.children as THREE.Mesh<THREE.BufferGeometry, THREE.Material>[];
    dome.renderOrder = -2;
    dome.material.depthWrite = false;
    this.sun.castShadow = true;
    this.sun.shadow.mapSize.setScalar(SHADOW_PIXELS);
    this.sun.shadow.normalBias = 0.06;
    this.sun.shadow.bias = -0.0003;
    Object.assign(this.sun.shadow.camera, { left: -64, right: 64, top: 64, bottom: -64, far: 300 });
    scene.fog = new THREE.Fog(HAZE, 160, 1000);
    scene.add(this.far, this.ground, this.sun, this.sun.target, new THREE.HemisphereLight("#d5e6ff", "#76865f", 1.35));
  }

  /** Shadows are drawn around `focus`. */
  follow(camera: THREE.Camera, focus: THREE.Vector3): void {
    const { x, z } = camera.position;
    this.far.position.set(x, 0, z);
    this.ground.position.set(Math.round(x / TILE) * TILE, 0, Math.round(z / TILE) * TILE);
    // Moving the light by whole pixels of its shadow keeps the shadows' edges from crawling.
    const { quaternion, left, right } = this.sun.shadow.camera;
    const pixel = (right - left) / SHADOW_PIXELS;
    const target = this.sun.target.position.copy(focus).applyQuaternion(quaternion.clone().invert());
    target.divideScalar(pixel).round().multiplyScalar(pixel).applyQuaternion(quaternion);
    this.sun.position.copy(target).addScaledVector(TO_SUN, 150);
  }
}
