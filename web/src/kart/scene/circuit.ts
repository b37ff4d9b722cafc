/** The static scenery: road, kerbs, barriers, bridges, the start and the trees. */

import * as THREE from "three";
import { range, seeded, TURN } from "../../shell/maths";
import { type Course, SIDES, type Side } from "./course";
import * as textures from "./textures";

const KERB_BEND = 0.018; // radians per station

type Edge = (station: number) => THREE.Vector3;

function matte(look: THREE.MeshLambertMaterialParameters): THREE.Material {
  return new THREE.MeshLambertMaterial({ side: THREE.DoubleSide, ...look });
}

/** A strip between two edges along the lap. Its texture repeats `repeats` times per station. */
function ribbon(
  course: Course,
  edges: [Edge, Edge],
  material: THREE.Material,
  repeats: number,
  where?: (station: number) => boolean,
) {
  const stations = range(course.count + 1);
  const geometry = new THREE.BufferGeometry().setFromPoints(stations.flatMap((s) => edges.map((edge) => edge(s))));
  const along = stations.flatMap((s) => [0, s * repeats, 1, s * repeats]);
  geometry.setAttribute("uv", new THREE.Float32BufferAttribute(along, 2));
  const drawn = range(course.count).filter((s) => !where || (where(s) && where(s + 1)));
  geometry.setIndex(drawn.flatMap((s) => [0, 1, 2, 1, 3, 2].map((corner) => 2 * s + corner)));
  geometry.computeVertexNormals();
  return Object.assign(new THREE.Mesh(geometry, material), { receiveShadow: true });
}

function roadside(course: Course, side: Side): THREE.Mesh[] {
  const { verge } = course.track;
  const at = (beyond: number, lift: number) => (s: number) => course.beside(s, side, beyond, lift);
  const underside = (s: number) => at(verge + 0.5, -Math.min(course.heightAt(s), 0.6))(s);
  const foot = (s: number) => course.beside(s, side, verge + 0.5).setY(0);
  const isCorner = (s: number) => range(7).some((near) => Math.abs(course.bend(s + near - 3)) > KERB_BEND);
  // Inside a hairpin, the barrier's line would cross the road.
  const isFree = (s: number) => course.clearance(course.beside(s, side, verge), 2) > verge - 0.6;
  const isRaised = (s: number) => course.heightAt(s) > 0;
  const map = textures.stripes("#f3f5fa", side > 0 ? "#2f6fe0" : "#ffc21f");
  const wall = matte({ map, emissiveMap: map, emissive: "#8c8c8c" });
  const barrier = [
    ribbon(course, [at(verge, 0), at(verge + 0.12, 0.85)], wall, 0.25, isFree),
    ribbon(course, [at(verge + 0.12, 0.85), at(verge + 0.5, 0.85)], matte({ color: "#dfe3ec" }), 1, isFree),
    ribbon(course, [at(verge + 0.5, 0.85), underside], wall, 0.25, isFree),
  ];
  for (const part of barrier) Object.assign(part, { castShadow: true, receiveShadow: false });
  const concrete = matte({ color: "#a9adb5" });
  return [
    ...barrier,
    ribbon(
      course,
      [at(-0.05, 0.03), at(1.1, 0.07)],
      matte({ map: textures.stripes("#e5392f", "#f6f6f6") }),
      1,
      isCorner,
    ),
    ribbon(course, [at(0, 0), at(verge + 0.5, 0)], matte({ color: "#62a844" }), 1, isRaised),
    ribbon(course, [underside, foot], concrete, 1, (s) => isRaised(s) && course.clearance(foot(s), 1) > verge),
  ];
}

function block(size: THREE.Vector3Tuple, place: THREE.Vector3Tuple, material: THREE.Material): THREE.Mesh {
  const mesh = new THREE.Mesh(new THREE.BoxGeometry(...size), material);
  mesh.position.set(...place);
  return Object.assign(mesh, { castShadow: true, receiveShadow: true });
}

/** The line, the gantry and a grandstand on each side that has room. Here x is forward and z to the right. */
function start(course: Course): THREE.Group {
  const group = new THREE.Group();
  group.position.lerpVectors(course.beside(0, 1, 0), course.beside(0, -1, 0), 0.5);
  group.rotation.y = course.headings[0];
  group.updateMatrixWorld();
  const half = (course.width(0, 1) + course.width(0, -1)) / 2;
  const [reach, steel] = [half + course.track.verge + 0.9, matte({ color: "#2b3350" })];
  const line = block([2 * half, 0.05, 1.5], [0, 0.02, 0], matte({ map: textures.chequers() })).rotateY(TURN / 4);
  const sign = block([0.6, 1.9, 15], [0, 6.9, 0], new THREE.MeshBasicMaterial({ map: textures.banner("evoarena") }));
  group.add(line, sign, block([0.4, 0.5, 2 * reach], [0, 6.9, 0], steel));
  const people = matte({ map: textures.crowd() });
  for (const side of SIDES) {
    group.add(block([0.6, 7.2, 0.6], [0, 3.6, side * reach], steel));
    const out = (metres: number) => side * (reach + metres);
    const corners = [-22, 0, 22].flatMap((x) =>
      [2, 11].map((z) => group.localToWorld(new THREE.Vector3(x, 0, out(z)))),
    );
    if (corners.some((corner) => course.clearance(corner) < course.track.verge + 1)) continue;
    for (const tier of range(6)) {
      group.add(block([42, 0.9, 1.3], [0, 1.3 + 0.9 * tier, out(3 + 1.3 * tier)], people));
    }
    group.add(block([42, 0.9, 8], [0, 0.42, out(6.3)], steel), block([42, 8, 0.3], [0, 4, out(10.4)], steel));
    group.add(block([44, 0.3, 9], [0, 8.2, out(6.5)], matte({ color: side > 0 ? "#e5392f" : "#2f6fe0" })));
  }
  return group;
}

function trees(course: Course, most: number): THREE.Object3D[] {
  const [random, { verge }] = [seeded(course.count), course.track];
  const spots = range(Math.min(3 * course.count, most))
    .map(() =>
      course.beside(Math.floor(random() * course.count), random() < 0.5 ? 1 : -1, verge + 5 + 130 * random() ** 2),
    )
    .filter((spot) => course.clearance(spot) > verge + 4 && spot.distanceTo(course.beside(0, 1, 0)) > 48);
  const plant = (geometry: THREE.BufferGeometry, hue: number, lightness: number, those: THREE.Vector3[]) => {
    const mesh = new THREE.InstancedMesh(geometry, new THREE.MeshLambertMaterial({ flatShading: true }), those.length);
    for (const [index, spot] of those.entries()) {
      const size = 0.8 + 0.9 * Math.abs(Math.sin(spot.x * 7));
      const pose = new THREE.Matrix4().makeRotationY(spot.z).scale(new THREE.Vector3(size, size, size));
      mesh.setMatrixAt(index, pose.setPosition(spot.x, 0, spot.z));
      const shade = [hue * (1 - 0.3 * random() ** 3), 0.5, lightness + 0.1 * random()] as const;
      mesh.setColorAt(index, new THREE.Color().setHSL(...shade, THREE.SRGBColorSpace));
    }
    return Object.assign(mesh, { castShadow: true });
  };
  const half = Math.floor(spots.length / 2);
  return [
    plant(new THREE.CylinderGeometry(0.22, 0.32, 2.4, 5, 1, true).translate(0, 1.2, 0), 0.09, 0.22, spots),
    plant(new THREE.ConeGeometry(2, 6, 7).translate(0, 4.6, 0), 0.39, 0.27, spots.slice(0, half)),
    plant(new THREE.IcosahedronGeometry(2.4).translate(0, 4, 0), 0.27, 0.36, spots.slice(half)),
  ];
}

export function buildCircuit(course: Course, mostTrees: number): THREE.Group {
  const edges = SIDES.map((side) => (s: number) => course.beside(s, side, 0, 0.02)) as [Edge, Edge];
  const road = ribbon(course, edges, matte({ map: textures.asphalt() }), 0.25);
  road.castShadow = course.heights.some(Boolean);
  return new THREE.Group().add(
    road,
    ...SIDES.flatMap((side) => roadside(course, side)),
    start(course),
    ...trees(course, mostTrees),
  );
}
