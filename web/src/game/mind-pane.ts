import * as THREE from "three";
import { Mind } from "../mind/mind";
import type { Network } from "../mind/protocol";
import { el, setText } from "../shell/dom";
import type { Frame } from "./protocol";

const MARGINS = { left: 130, right: 135, top: 44, heightShare: 0.88 };
const FEW_EDGES = 400;

/** The mind on a canvas of its own. The constructor throws where there is no WebGL. */
export class MindPane {
  readonly element: HTMLElement;
  readonly mind: Mind;
  private readonly renderer: THREE.WebGLRenderer;
  private readonly title = el("h3");
  private isDue = true;
  private hasNetwork = false;

  constructor(setBlind: (groups: string[]) => void) {
    const [canvas, camera] = [el("canvas", "fill"), new THREE.PerspectiveCamera(30)];
    const context = canvas.getContext("webgl2", { alpha: false });
    if (!context) throw new Error("no WebGL 2");
    this.renderer = new THREE.WebGLRenderer({ canvas, context });
    this.renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
    this.renderer.setClearColor("#0a0e19");
    this.mind = new Mind(this.renderer, camera, MARGINS, setBlind);
    this.mind.panel.element.classList.add("details");
    this.mind.panel.element.prepend(this.title);
    this.element = el("div", "fill", canvas, this.mind.labels, this.mind.readout);
    new ResizeObserver(() => {
      if (!canvas.clientHeight) return;
      this.renderer.setSize(canvas.clientWidth, canvas.clientHeight, false);
      camera.aspect = canvas.clientWidth / canvas.clientHeight;
      camera.updateProjectionMatrix();
      this.ask();
    }).observe(canvas);
    for (const event of ["pointermove", "pointerleave"]) canvas.addEventListener(event, () => this.ask());
    this.mind.panel.threshold.addEventListener("input", () => this.ask());
  }

  setNetwork(network: Network): void {
    if (!this.hasNetwork && network.edgeCount <= FEW_EDGES) this.mind.panel.threshold.value = "1";
    this.hasNetwork = true;
    this.mind.setNetwork(network);
    this.ask();
  }

  ask(): void {
    this.isDue = true;
  }

  /** Call on each frame of the screen. */
  draw({ mind, seats }: Frame): void {
    if (!this.isDue) return;
    this.isDue = false;
    setText(this.title, mind && seats.length > 1 ? `The mind in seat ${mind.seat + 1}` : "The mind");
    this.mind.panel.show(mind, "Only a champion has a network, and none has a seat.");
    this.renderer.clear();
    this.mind.draw(mind, performance.now() / 1000);
  }
}
