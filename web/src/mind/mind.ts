import "./style.css";
import * as THREE from "three";
import { discard } from "../shell/discard";
import { el, freshContext, setText } from "../shell/dom";
import { percent, sizeOf } from "./blocks";
import { Glow } from "./glow";
import { chanceOf, drawBlocks, drawLabels } from "./labels";
import { type Layout, layOut, stateOf } from "./layout";
import { MindPanel } from "./panel";
import type { Activity, Network } from "./protocol";

const DISTANCE = 7;
/** The least margin below the lowest neuron, in pixels. */
const LEAST_BOTTOM = 10;
/** The share of the canvas's width for a margin that holds a grid or entities. */
const BLOCK_SHARE = 0.27;

/** The part of the canvas that the neurons take. Margins are in pixels, and hold the labels. */
interface Margins {
  left: number;
  right: number;
  top: number;
  heightShare: number;
}

const hasBlocks = ({ blocks }: Network) => Object.values(blocks).some((column) => column.length);

/** Whether the activity belongs to this network. A frame can be older than the network. */
function fits(network: Network, activity: Activity): boolean {
  const features = network.blocks.feature.reduce((count, block) => count + sizeOf(block), 0);
  const hasLayers = network.layers.every(({ units }, layer) => activity.layers[layer]?.output.length === units);
  return hasLayers && activity.features.length === features;
}

/** A live network, drawn in front of a camera and over whatever the renderer has drawn. */
export class Mind {
  readonly panel: MindPanel;
  readonly labels = el("canvas", "fill mind-labels");
  readonly readout = el("output", "readout");
  readonly scene = new THREE.Scene();
  private drawn?: Layout & { network: Network; glow: Glow };
  /** The canvas's size when it was last drawn. */
  private readonly size = new THREE.Vector2();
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
    this.activity = null;
    this.build(network);
  }

  private build(network: Network): void {
    const { left, right, width, height } = this.box(network);
    const layout = layOut(network, { pixel: new THREE.Vector2(2 / width, 2 / height), left, right });
    const old = this.drawn?.glow;
    this.drawn = { ...layout, network, glow: new Glow(network.edges, layout.neurons) };
    this.scene.add(this.drawn.glow);
    this.chooseEdges();
    // Free the old glow only after the new one is drawn, so that their shared shaders are not compiled again.
    if (old) requestAnimationFrame(() => requestAnimationFrame(() => discard(old)));
    old?.removeFromParent();
  }

  /** Where the neurons are on the canvas. */
  spots(): THREE.Vector2[] {
    return this.activity && this.drawn ? this.drawn.neurons.map(({ place }) => this.project(place)) : [];
  }

  /** `turn` is in radians. `underlay` draws beneath the labels. */
  draw(mind: Activity | null, time: number, turn = 0, underlay?: (pen: CanvasRenderingContext2D) => void): void {
    const size = new THREE.Vector2(this.labels.clientWidth, this.labels.clientHeight);
    const isResized = !size.equals(this.size);
    this.size.copy(size);
    // A block's cells are square on the screen, so its place depends on the canvas.
    if (isResized && this.drawn?.blocks.length) this.build(this.drawn.network);
    const [pen, { drawn }] = [freshContext(this.labels), this];
    this.activity = drawn && mind && fits(drawn.network, mind) ? mind : null;
    this.read();
    if (!drawn || !this.activity) return;
    const { activity } = this;
    const states = drawn.neurons.map((neuron) => stateOf(neuron, activity));
    this.hover(drawn.network, drawn.glow, turn);
    drawn.glow.show(states, time);
    this.renderer.render(this.scene, this.camera);
    underlay?.(pen);
    drawBlocks(pen, drawn.network, drawn, activity, (place) => this.project(place));
    drawLabels(pen, drawn.network, drawn, activity, (place) => this.project(place));
  }

  /** The free part of the canvas and the margins beside it, in pixels. */
  private box({ blocks }: Network): Record<"left" | "right" | "width" | "height", number> {
    const [margins, { x: wide, y: high }] = [this.margins, this.size];
    const left = Math.max(margins.left, blocks.sense.length ? BLOCK_SHARE * wide : 0);
    const right = Math.max(margins.right, blocks.action.length ? BLOCK_SHARE * wide : 0);
    const height = Math.min(margins.heightShare * high, high - margins.top - LEAST_BOTTOM);
    return { left, right, width: Math.max(wide - left - right, 200), height: Math.max(height, 1) };
  }

  /** Fill the free part of the screen. Without flat blocks, it is turned a little so that the layers show their depth. */
  private hover(network: Network, glow: Glow, turn: number): void {
    const [{ camera, margins, size }, { left, width, height }] = [this, this.box(network)];
    const pixel = (2 * DISTANCE * Math.tan(THREE.MathUtils.degToRad(camera.fov / 2))) / size.y;
    const centre = [left + (width - size.x) / 2, (size.y - height) / 2 - margins.top];
    glow.position.copy(camera.localToWorld(new THREE.Vector3(centre[0] * pixel, centre[1] * pixel, -DISTANCE)));
    glow.quaternion.copy(camera.quaternion);
    glow.rotateY(hasBlocks(network) ? 0 : 0.04 + turn);
    glow.scale.set(width, height, height).multiplyScalar(pixel / 2);
    glow.updateMatrixWorld();
  }

  project(place: THREE.Vector3): THREE.Vector2 {
    return this.onScreen(place.clone().applyMatrix4(this.drawn?.glow.matrixWorld ?? new THREE.Matrix4()));
  }

  onScreen(point: THREE.Vector3): THREE.Vector2 {
    const { x, y } = point.project(this.camera);
    return new THREE.Vector2(((1 + x) * this.size.x) / 2, ((1 - y) * this.size.y) / 2);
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
    // The cells of the senses and of a choice have only shared weights, and so no edges of their own.
    const neuron = this.drawn.neurons[this.pointed ?? -1];
    const hasEdges = neuron && (neuron.radius > 0 || neuron.role === "feature");
    this.drawn.glow.choose(this.panel.edgeShare, hasEdges ? this.pointed : undefined);
    this.panel.countEdges(this.drawn.glow.shown, this.drawn.network);
  }

  private read(): void {
    const neuron = this.drawn?.neurons[this.pointed ?? -1];
    this.readout.hidden = !neuron || !this.activity;
    if (!neuron || !this.activity || !this.drawn) return;
    const [h, c, forget] = stateOf(neuron, this.activity).map((value) => value.toFixed(3));
    const chance = chanceOf(neuron, this.drawn.network, this.activity);
    const plain = chance === null ? h : `${h}, chance ${percent(chance)}`;
    setText(this.readout, `${neuron.name}: ${neuron.role === "lstm" ? `h ${h}, c ${c}, forget ${forget}` : plain}`);
  }
}
