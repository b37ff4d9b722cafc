import * as THREE from "three";

/** Remove an object and free what it holds on the graphics card. */
export function discard(object: THREE.Object3D): void {
  object.removeFromParent().traverse((child) => {
    const { geometry, material } = child as Partial<THREE.Mesh<THREE.BufferGeometry, THREE.MeshBasicMaterial>>;
    if (child instanceof THREE.InstancedMesh) child.dispose();
    for (const held of [geometry, material, material?.map]) held?.dispose();
  });
}
