import "./style.css";
import * as THREE from "three";
import { discard } from "../shell/discard";
import { el, freshContext, setText } from "../shell/dom";
import { Glow } from "./glow";
import { drawLabels } from "./labels";
import { layOut, type Neuron, stateOf } from "./layout";
import { MindPanel } from "./panel";
import type { Activity, Network } from "./protocol";

const DISTANCE = 7;
/** In pixels, below the lowest neuron. */
const LEAST_BOTTOM = 10;

/** The part of the canvas that the neurons take. Margins are in pixels, and hold the labels. */
interface Margins {
  left: number;
  right: number;
  top: number;
  heightShare: number;
}

/** A live network, drawn in front of a camera and over whatever the renderer has drawn. */
export class Mind {
  readonly panel: MindPanel;
  readonly labels = el("canvas", "fill mind-labels");
  readonly readout = el("output", "readout");
  readonly scene = new THREE.Scene();
  private drawn?: { network: Network; neurons: Neuron[]; glow: Glow };
  private activity: Activity | null = null;
  private pointed?: number;

  constructor(
    private readonly renderer: THREE.WebGLRenderer,
    private readonly camera: THREE.PerspectiveCamera,
    private readonly margins: Margins,
    setBlind: (groups: string[]) => void,
  ) {
    this.panel = new MindPanel(setBlind);
    this.panel.threshold.oninput = () => this.chooseEdges();
    renderer.domElement.addEventListener("pointermove", (event) => this.point(event.offsetX, event.offsetY));
    renderer.domElement.addEventListener("pointerleave", () => this.point(-99, -99));
  }

  get isPointedAt(): boolean {
    return this.pointed !== undefined;
  }

  setNetwork(network: Network): void {
    this.panel.setNetwork(network);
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

  /** `turn` is in radians. `underlay` draws beneath the labels. */
  draw(mind: Activity | null, time: number, turn = 0, underlay?: (pen: CanvasRenderingContext2D) => void): void {
    const [pen, { drawn }] = [freshContext(this.labels), this];
    // A frame can be older than the network.
    const fits = drawn?.network.layers.every(({ units }, layer) => mind?.layers[layer]?.output.length === units);
    this.activity = fits ? mind : null;
    this.read();
    if (!drawn || !this.activity) return;
    const { activity } = this;
    const states = drawn.neurons.map((neuron) => stateOf(neuron, activity));
    this.hover(drawn.glow, turn);
    drawn.glow.show(states, time);
    this.renderer.render(this.scene, this.camera);
    underlay?.(pen);
    const outputs = states.map(([output]) => output);
    drawLabels(pen, drawn.network, drawn.neurons, outputs, activity.blind, (place) => this.project(place));
  }

  /** Fill the free part of the screen, turned a little so that the layers show their depth. */
  private hover(glow: Glow, turn: number): void {
    const [camera, margins, { clientWidth, clientHeight }] = [this.camera, this.margins, this.labels];
    const pixel = (2 * DISTANCE * Math.tan(THREE.MathUtils.degToRad(camera.fov / 2))) / clientHeight;
    const [width, height] = [
      Math.max(clientWidth - margins.left - margins.right, 200),
      Math.min(margins.heightShare * clientHeight, clientHeight - margins.top - LEAST_BOTTOM),
    ];
    const centre = [margins.left + (width - clientWidth) / 2, (clientHeight - height) / 2 - margins.top];
    glow.position.copy(camera.localToWorld(new THREE.Vector3(centre[0] * pixel, centre[1] * pixel, -DISTANCE)));
    glow.quaternion.copy(camera.quaternion);
    glow.rotateY(0.04 + turn);
    glow.scale.set(width, height, height).multiplyScalar(pixel / 2);
    glow.updateMatrixWorld();
  }

  project(place: THREE.Vector3): THREE.Vector2 {
    return this.onScreen(place.clone().applyMatrix4(this.drawn?.glow.matrixWorld ?? new THREE.Matrix4()));
  }

  onScreen(point: THREE.Vector3): THREE.Vector2 {
    const { x, y } = point.project(this.camera);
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
