import * as THREE from "three";
import { Mind } from "../mind/mind";
import { el, setText } from "../shell/dom";
import { ease, mix } from "../shell/maths";
import { badge } from "./hud/badge";
import { type Entrant, type Frame, type KartNetwork, LIVERIES, ranking } from "./protocol";
import type { Stage } from "./scene/stage";

const MARGINS = { left: 170, right: 385, top: 44, heightShare: 0.72 };
/** The margins in a narrow window, where the mind's panel lies below the mind. The width matches style.css. */
const NARROW = { query: matchMedia("(width < 900px)"), margins: { left: 135, right: 115, top: 34, heightShare: 0.62 } };
const FACTS = ["Epoch", "Wave", "Rank", "Driving fitness", "Algebra fitness", "Beat fitness", "Pace", "Aggression"];
const NO_NETWORK = "This driver has no network. Press [ or ] for another.";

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

/** A kart's mind, hovering in front of the camera above it. */
export class Hologram {
  readonly mind: Mind;
  private readonly title = el("h2", "who");
  private readonly names = FACTS.map((name) => el("dt", "", name));
  private readonly values = FACTS.map(() => el("dd"));
  private readonly margins = { ...MARGINS };
  private kart?: number;
  private sway = 0;

  constructor(
    private readonly stage: Stage,
    setBlind: (groups: string[]) => void,
  ) {
    this.mind = new Mind(stage.renderer, stage.cameras.camera, this.margins, setBlind);
    this.mind.scene.add(veil());
    const { element, details } = this.mind.panel;
    element.classList.add("panel");
    element.prepend(this.title);
    details.prepend(el("dl", "facts", ...this.names.flatMap((name, index) => [name, this.values[index]])));
  }

  setNetwork(network: KartNetwork): void {
    this.kart = network.kart;
    this.mind.setNetwork(network);
  }

  draw(frame: Frame, entrant: Entrant, time: number, seconds: number, absence = NO_NETWORK): void {
    const { mind } = this;
    Object.assign(this.margins, NARROW.query.matches ? NARROW.margins : MARGINS);
    this.describe(frame, entrant);
    mind.panel.show(frame.mind, absence);
    if (!mind.isPointedAt) this.sway = mix(this.sway, 0.03 * frame.karts[frame.watched].steer, ease(1.5, seconds));
    mind.draw(frame.mind?.kart === this.kart ? frame.mind : null, time, this.sway, (pen) => this.tether(pen, frame));
  }

  /** Whose mind it is, and how it is doing in this race. */
  private describe({ watched, karts, mind }: Frame, entrant: Entrant): void {
    if (this.title.textContent !== `${watched + 1}${entrant.name}`) {
      this.title.replaceChildren(badge(watched), el("span", "", entrant.name));
    }
    if (!mind) return;
    const [{ drive, algebra, beat }, { pace, aggression }] = [mind.fitness, entrant.dials];
    const [isKart, isRacer] = [entrant.kind === "network", entrant.kind === "racer"];
    const facts = [
      entrant.epoch ?? "–",
      entrant.wave ?? "–",
      `${ranking(karts).indexOf(watched) + 1} of ${karts.length}`,
      ...[drive.toFixed(0), algebra.toFixed(1), beat.toFixed(2)].map((fitness) => isKart && fitness),
      ...[pace, aggression].map((dial) => isRacer && dial?.toFixed(2)),
    ];
    for (const [index, fact] of facts.entries()) {
      setText(this.values[index], String(fact));
      this.names[index].hidden = this.values[index].hidden = fact === false;
    }
  }

  /** A beam from the kart up to the mind's lower edge. */
  private tether(pen: CanvasRenderingContext2D, { watched }: Frame): void {
    const kart = this.mind.onScreen(this.stage.models[watched].localToWorld(new THREE.Vector3(-0.2, 1.1, 0)));
    const ends = [-0.6, 0.6].map((x) => this.mind.project(new THREE.Vector3(x, -0.9, 0)));
    const fade = pen.createLinearGradient(0, kart.y, 0, Math.min(...ends.map(({ y }) => y)));
    fade.addColorStop(0, `${LIVERIES[watched]}88`);
    fade.addColorStop(1, `${LIVERIES[watched]}00`);
    pen.fillStyle = fade;
    for (const { x, y } of [kart, ...ends]) pen.lineTo(x, y);
    pen.fill();
  }
}
