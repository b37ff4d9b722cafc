import * as THREE from "three";
import { TURN } from "../../shell/maths";

const REACH = 120;

/** The followed kart's range finders, in its own frame: warm where something is near. */
export class Rays extends THREE.Group {
  constructor(degrees: number[]) {
    super();
    const beam = new THREE.PlaneGeometry(1, 0.04).rotateX(-TURN / 4).translate(0.5, 0, 0);
    const spot = new THREE.SphereGeometry(0.07, 8, 6);
    for (const angle of degrees) {
      const material = new THREE.MeshBasicMaterial({ transparent: true, opacity: 0.8, depthWrite: false });
      const ray = new THREE.Group().add(new THREE.Mesh(beam, material), new THREE.Mesh(spot, material));
      ray.position.y = 0.25;
      this.add(ray.rotateY((angle * TURN) / 360));
    }
  }

  show(lengths: number[], kart: THREE.Object3D): void {
    this.position.copy(kart.position);
    this.quaternion.copy(kart.quaternion);
    for (const [index, length] of lengths.entries()) {
      const [beam, spot] = this.children[index].children as THREE.Mesh<THREE.BufferGeometry, THREE.MeshBasicMaterial>[];
      beam.scale.set(Math.max(length, 0.01), 1, 1 + length / 60);
      beam.material.color.setHSL(0.5 * Math.min(length / 40, 1), 1, 0.55);
      spot.position.x = length;
      spot.scale.setScalar(1 + length / 14);
      spot.visible = length < REACH;
    }
  }
}
