import * as THREE from "three";
import { el, freshContext, setText } from "../../shell/dom";
import { ease, mix } from "../../shell/maths";
import { type Activity, type Entrant, type Frame, LIVERIES, type Network } from "../protocol";
import { discard, type Stage } from "../scene/stage";
import { Glow } from "./glow";
import { drawLabels, drawTether } from "./labels";
import { layOut, type Neuron, stateOf } from "./layout";
import { MindPanel } from "./panel";

const DISTANCE = 7;
const MARGINS = { left: 170, right: 385, top: 44 }; // in pixels, for the labels and the panel
const HEIGHT_SHARE = 0.72;

/** Darkens the race behind the mind, and less so around the kart. */
function veil(): THREE.Mesh {
  const vertexShader = "varying float up; void main() { up = uv.y; gl_Position = vec4(position.xy, 0, 1); }";
  const fragmentShader = `varying float up;
    void main() { gl_FragColor = vec4(0.015, 0.025, 0.07, mix(0.15, 0.88, smoothstep(0.06, 0.32, up))); }`;
  const material = new THREE.ShaderMaterial({ vertexShader, fragmentShader, transparent: true, depthTest: false });
  return Object.assign(new THREE.Mesh(new THREE.PlaneGeometry(2, 2), material), {
    frustumCulled: false,
    renderOrder: -1,
  });
}

/** A kart's live network, hovering in front of the camera above it. */
export class Mind {
  readonly panel: MindPanel;
  readonly labels = el("canvas", "fill mind-labels");
  readonly readout = el("output", "readout");
  private readonly scene = new THREE.Scene().add(veil());
  private drawn?: { network: Network; neurons: Neuron[]; glow: Glow };
  private activity: Activity | null = null;
  private pointed?: number;
  private sway = 0;

  constructor(
    private readonly stage: Stage,
    setBlind: (groups: string[]) => void,
  ) {
    this.panel = new MindPanel(setBlind);
    this.panel.threshold.oninput = () => this.chooseEdges();
    stage.renderer.domElement.addEventListener("pointermove", (event) => this.point(event.offsetX, event.offsetY));
    stage.renderer.domElement.addEventListener("pointerleave", () => this.point(-99, -99));
  }

  setNetwork(network: Network): void {
    if (this.drawn?.network.shape !== network.shape) this.pointed = undefined;
    const [old, neurons] = [this.drawn?.glow, layOut(network)];
    this.drawn = { network, neurons, glow: new Glow(network.edges, neurons) };
    this.scene.add(this.drawn.glow);
    this.activity = null;
    this.chooseEdges();
    // Later, so that the shaders that both use are not compiled again.
    if (old) requestAnimationFrame(() => requestAnimationFrame(() => discard(old)));
    old?.removeFromParent();
  }

  /** Where the neurons are on the canvas. */
  spots(): THREE.Vector2[] {
    return this.activity && this.drawn ? this.drawn.neurons.map(({ place }) => this.project(place)) : [];
  }

  draw(frame: Frame, entrant: Entrant, time: number, seconds: number): void {
    const [pen, { drawn }, { mind }] = [freshContext(this.labels), this, frame];
    this.panel.show(frame, entrant, drawn?.network);
    // A frame can be older than the network.
    const fits = drawn?.network.layers.every(({ units }, layer) => mind?.layers[layer]?.output.length === units);
    this.activity = fits && mind?.kart === drawn?.network.kart ? mind : null;
    this.read();
    if (!drawn || !this.activity) return;
    const { activity } = this;
    const states = drawn.neurons.map((neuron) => stateOf(neuron, activity));
    if (this.pointed === undefined)
      this.sway = mix(this.sway, 0.06 * frame.karts[frame.watched].steer, ease(1.5, seconds));
    this.hover(drawn.glow);
    drawn.glow.show(states, time);
    this.stage.renderer.render(this.scene, this.stage.cameras.camera);
    const kart = this.onScreen(this.stage.models[frame.watched].localToWorld(new THREE.Vector3(-0.2, 1.1, 0)));
    const ends = [-0.6, 0.6].map((x) => this.project(new THREE.Vector3(x, -0.9, 0)));
    drawTether(pen, kart, ends, LIVERIES[frame.watched]);
    const outputs = states.map(([output]) => output);
    drawLabels(pen, drawn.network, drawn.neurons, outputs, activity.blind, (place) => this.project(place));
  }

  /** Fill the free part of the screen, turned a little so that the layers show their depth. */
  private hover(glow: Glow): void {
    const [{ camera }, { clientWidth, clientHeight }] = [this.stage.cameras, this.labels];
    const pixel = (2 * DISTANCE * Math.tan(THREE.MathUtils.degToRad(camera.fov / 2))) / clientHeight;
    const [width, height] = [Math.max(clientWidth - MARGINS.left - MARGINS.right, 200), HEIGHT_SHARE * clientHeight];
    const centre = [MARGINS.left + (width - clientWidth) / 2, (clientHeight - height) / 2 - MARGINS.top];
    glow.position.copy(camera.localToWorld(new THREE.Vector3(centre[0] * pixel, centre[1] * pixel, -DISTANCE)));
    glow.quaternion.copy(camera.quaternion);
    glow.rotateY(0.04 + this.sway / 2);
    glow.scale.set(width, height, height).multiplyScalar(pixel / 2);
    glow.updateMatrixWorld();
  }

  private project(place: THREE.Vector3): THREE.Vector2 {
    return this.onScreen(place.clone().applyMatrix4(this.drawn?.glow.matrixWorld ?? new THREE.Matrix4()));
  }

  private onScreen(point: THREE.Vector3): THREE.Vector2 {
    const { x, y } = point.project(this.stage.cameras.camera);
    return new THREE.Vector2(((1 + x) * this.labels.clientWidth) / 2, ((1 - y) * this.labels.clientHeight) / 2);
  }

  private point(x: number, y: number): void {
    const distances = this.spots().map((spot) => Math.hypot(spot.x - x, spot.y - y));
    const nearest = distances.reduce((best, distance, index) => (distance < distances[best] ? index : best), 0);
    const pointed = distances[nearest] < 22 ? nearest : undefined;
    this.readout.style.translate = `${x + 16}px ${y + 14}px`;
    if (pointed === this.pointed) return;
    this.pointed = pointed;
    this.chooseEdges();
    this.read();
  }

  private chooseEdges(): void {
    if (!this.drawn) return;
    this.drawn.glow.choose(this.panel.edgeShare, this.pointed);
    this.panel.countEdges(this.drawn.glow.shown, this.drawn.network);
  }

  private read(): void {
    const neuron = this.drawn?.neurons[this.pointed ?? -1];
    this.readout.hidden = !neuron || !this.activity;
    if (!neuron || !this.activity) return;
    const [h, c, forget] = stateOf(neuron, this.activity).map((value) => value.toFixed(3));
    setText(this.readout, `${neuron.name}: ${neuron.role === "lstm" ? `h ${h}, c ${c}, forget ${forget}` : h}`);
  }
}
