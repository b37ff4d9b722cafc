/** Draws the mind's neurons and edges. They are blended additively, so overlaps brighten. */

import * as THREE from "three";
import type { Neuron } from "./layout";
import type { Network } from "./protocol";

const SIGNED = `
  vec3 bySign(float value) { return value < 0.0 ? vec3(1.0, 0.42, 0.2) : vec3(0.2, 0.66, 1.0); }`;

const NEURON_VERTEX = `
  attribute vec4 place, tint, state;
  varying vec2 spot;
  varying vec4 colour, values;
  void main() {
    spot = position.xy;
    colour = tint;
    values = state;
    vec4 seen = modelViewMatrix * vec4(place.xyz, 1);
    gl_Position = projectionMatrix * (seen + vec4(spot * place.w * length(modelMatrix[1].xyz), 0, 0));
  }`;

// colour.a is 0 for a neuron coloured by its sign, 1 for a tinted sense and 2 for an LSTM cell. Interpolation blurs it.
const NEURON_FRAGMENT = `${SIGNED}
  varying vec2 spot;
  varying vec4 colour, values;
  float inside(float radius) { return 1.0 - smoothstep(-1.0, 1.0, (length(spot) - radius) / fwidth(spot.x)); }
  float ring(float radius, float share) {
    float turn = fract(atan(spot.x, spot.y) / 6.2832);
    return (inside(radius) - inside(radius - 0.19)) * (turn < share ? 1.0 : 0.16);
  }
  void main() {
    float level = min(abs(values.x), 1.0);
    vec3 hue = abs(colour.a - 1.0) < 0.5 ? colour.rgb : bySign(values.x);
    float halo = 0.55 * level * pow(max(1.0 - length(spot) / 1.8, 0.0), 2.0);
    vec3 light = hue * halo;
    if (colour.a > 1.5) {
      light += hue * (inside(0.46) - inside(0.2)) * (0.16 + level);
      light += bySign(values.y) * ring(0.73, abs(tanh(clamp(values.y / 2.0, -9.0, 9.0))));
      light += vec3(0.8, 0.92, 0.7) * 0.8 * ring(1.0, values.z);
    } else {
      float shine = pow(max(1.0 - length(spot - vec2(-0.25, 0.3)), 0.0), 2.0);
      light += inside(0.85) * (hue * (0.2 + 0.75 * level) + shine * (0.12 + 0.6 * level));
    }
    gl_FragColor = vec4(light * values.w, 1);
  }`;

const EDGE_VERTEX = `
  attribute vec4 start, end;
  attribute float signal;
  varying float along, weight, flow, phase;
  void main() {
    along = position.x;
    weight = start.w;
    flow = signal;
    phase = fract(7.3 * start.y + 3.1 * end.y);
    vec3 place = mix(start.xyz, end.xyz, along);
    // An edge within an LSTM layer loops out and back; the others swing from layer to layer.
    if (end.w > 0.0) place.xz += vec2(0.3, 0.5) * along * (1.0 - along) * (0.4 + abs(end.y - start.y));
    else place.y = mix(start.y, end.y, mix(along, smoothstep(0.0, 1.0, along), 0.75));
    gl_Position = projectionMatrix * modelViewMatrix * vec4(place, 1);
  }`;

const EDGE_FRAGMENT = `${SIGNED}
  uniform float now, gain;
  varying float along, weight, flow, phase;
  void main() {
    float pulse = pow(fract(along - 0.7 * now + phase), 7.0) * min(abs(flow), 1.0);
    gl_FragColor = vec4(gain * (bySign(weight) * (0.5 * abs(weight) + 1.3 * pulse) + 0.15 * pulse), 1);
  }`;

function additive(vertexShader: string, fragmentShader: string): THREE.ShaderMaterial {
  const uniforms = { now: { value: 0 }, gain: { value: 1 } };
  const light = { blending: THREE.AdditiveBlending, transparent: true, depthTest: false };
  return new THREE.ShaderMaterial({ vertexShader, fragmentShader, uniforms, ...light });
}

function instanced(shape: THREE.BufferGeometry, count: number, sizes: Record<string, number>) {
  const geometry = new THREE.InstancedBufferGeometry().setAttribute("position", shape.attributes.position);
  for (const [name, size] of Object.entries(sizes)) {
    geometry.setAttribute(name, new THREE.InstancedBufferAttribute(new Float32Array(count * size), size));
  }
  return Object.assign(geometry.setIndex(shape.index), { instanceCount: count });
}

export class Glow extends THREE.Group {
  /** The edges that are drawn, as positions in the network's list. */
  shown: number[] = [];
  private readonly bulbs: THREE.Mesh<THREE.InstancedBufferGeometry>;
  private readonly lines: THREE.Line<THREE.InstancedBufferGeometry, THREE.ShaderMaterial>;
  private readonly strong: number;
  /** The indexes of the neurons that are drawn as bulbs, rather than as cells of a block. */
  private readonly singles: number[];
  private lit?: Set<number>;

  constructor(
    private readonly edges: Network["edges"],
    private readonly neurons: Neuron[],
  ) {
    super();
    this.singles = [...neurons.keys()].filter((neuron) => neurons[neuron].radius);
    const quads = instanced(new THREE.PlaneGeometry(3.6, 3.6), this.singles.length, { place: 4, tint: 4, state: 4 });
    for (const [index, neuron] of this.singles.entries()) {
      const { place, radius, colour, role } = neurons[neuron];
      const { r, g, b } = new THREE.Color(colour ?? "white").convertLinearToSRGB();
      quads.attributes.place.setXYZW(index, place.x, place.y, place.z, radius);
      quads.attributes.tint.setXYZW(index, r, g, b, role === "lstm" ? 2 : Number(role === "sense"));
    }
    const curve = new THREE.BufferGeometry().setFromPoints(
      new THREE.LineCurve3(new THREE.Vector3(), new THREE.Vector3(1)).getPoints(14),
    );
    const curves = instanced(curve, edges.weight.length, { start: 4, end: 4, signal: 1 });
    this.bulbs = new THREE.Mesh(quads, additive(NEURON_VERTEX, NEURON_FRAGMENT));
    this.lines = new THREE.Line(curves, additive(EDGE_VERTEX, EDGE_FRAGMENT));
    this.bulbs.frustumCulled = this.lines.frustumCulled = false;
    this.strong = Math.abs(edges.weight[Math.floor(edges.weight.length / 50)]) || 1;
    this.add(this.lines, this.bulbs);
  }

  /** Draw the strongest `share` of the edges, or else all those of one neuron. */
  choose(share: number, isolated?: number): void {
    const [{ from, to, weight }, { geometry, material }] = [this.edges, this.lines];
    const all = [...weight.keys()];
    const own = all.filter((edge) => from[edge] === isolated || to[edge] === isolated);
    this.shown = isolated === undefined ? all.slice(0, Math.round(share * all.length)) : own;
    this.lit =
      isolated === undefined ? undefined : new Set([isolated, ...own.flatMap((edge) => [from[edge], to[edge]])]);
    const { start, end } = geometry.attributes;
    for (const [index, edge] of this.shown.entries()) {
      const [source, target] = [this.neurons[from[edge]], this.neurons[to[edge]]];
      start.setXYZW(index, ...source.place.toArray(), THREE.MathUtils.clamp(weight[edge] / this.strong, -1.3, 1.3));
      end.setXYZW(index, ...target.place.toArray(), Number(source.layer === target.layer));
    }
    start.needsUpdate = end.needsUpdate = true;
    geometry.instanceCount = this.shown.length;
    // Edges that leave a block of features lie close together, and would add up to white.
    const light = this.neurons.some(({ role }) => role === "feature") ? 7 : 20;
    material.uniforms.gain.value = Math.min(light / Math.sqrt(this.shown.length + 1), 3);
  }

  show(states: [number, number, number][], now: number): void {
    const [{ state }, { signal }] = [this.bulbs.geometry.attributes, this.lines.geometry.attributes];
    for (const [index, neuron] of this.singles.entries()) {
      state.setXYZW(index, ...states[neuron], this.lit?.has(neuron) === false ? 0.25 : 1);
    }
    for (const [index, edge] of this.shown.entries()) {
      signal.setX(index, (states[this.edges.from[edge]][0] * this.edges.weight[edge]) / this.strong);
    }
    state.needsUpdate = signal.needsUpdate = true;
    this.lines.material.uniforms.now.value = now;
  }
}
