import { Place } from "../shell/place";
import type { Opening } from "../shell/shell";
import { firstOrder, hasHuman, racerOf } from "./orders";
import type { Entry, KartStream, Order, TrainingOrder } from "./protocol";

export type Switches = Record<"training" | "mind" | "rays" | "muted", boolean>;

/** Asks for races, and keeps the one that the server confirms, so that it outlasts a reload or a lost connection. */
export class Organiser {
  /** The current race. */
  order: Order;
  readonly switches: Switches;
  /** The racer that the page was first opened on. It is kept here, since the next race drops it from the address. */
  readonly racer: Entry;
  onTakingWheel = () => {};
  private readonly place: Place<{ order: Order; switches: Switches; racer: Entry }>;
  /** The newest order that has not been refused, so that quick changes build on one another. */
  private asked: Order;
  private beforeTraining?: Order;
  private isNewPlace = false;
  private isFirstVisit: boolean;
  readonly isRestored: boolean;

  constructor(
    private readonly stream: KartStream,
    private readonly opening: Opening,
  ) {
    this.place = new Place(opening.world ?? "kart", ({ order }) => this.restore(order));
    const kept = this.place.state;
    this.order = this.asked = kept?.order ?? firstOrder(opening);
    this.racer = kept?.racer ?? racerOf(opening);
    this.switches = kept?.switches ?? { training: Boolean(opening.run), mind: false, rays: true, muted: false };
    [this.isFirstVisit, this.isRestored] = [!kept, Boolean(kept)];
    stream.onOpen = () => this.restore(this.order);
  }

  /** Start another race, as a new step in the browser's history. */
  async go(order: Order): Promise<boolean> {
    this.isNewPlace = await this.ask(order);
    if (this.isNewPlace && hasHuman(order)) this.onTakingWheel();
    return this.isNewPlace;
  }

  change(changing: (order: Order) => Order): void {
    this.ask(changing(this.asked));
  }

  async train(training: TrainingOrder): Promise<void> {
    this.beforeTraining = this.order;
    this.isNewPlace = await this.stream.request({ type: "train", ...training });
  }

  /** On a first visit, follow the run that the server is training. Gives whether the page joined that run. */
  joins(run: string | null): boolean {
    const joins = this.isFirstVisit && run !== null && !this.asked.follow;
    this.isFirstVisit = false;
    if (joins) {
      this.switches.training = true;
      this.ask({ ...this.asked, follow: run });
    }
    return joins;
  }

  confirm(order: Order): void {
    if (hasHuman(order) && !hasHuman(this.order)) this.onTakingWheel();
    const isSame = JSON.stringify(order) === JSON.stringify(this.order);
    this.order = this.asked = order;
    this.remember(this.isNewPlace && !isSame ? "go" : "keep");
    this.isNewPlace = false;
  }

  /** Stop following a run that does not exist, and go back to an ordinary race. */
  abandon(run: string): void {
    const { beforeTraining, order } = this;
    if (order.follow !== run) return;
    const entries = order.entries.length ? order.entries : firstOrder({}).entries;
    this.restore(beforeTraining && beforeTraining.follow !== run ? beforeTraining : { track: order.track, entries });
  }

  flip(name: keyof Switches, isOn: boolean): void {
    this.switches[name] = isOn;
    this.remember("keep");
  }

  private remember(how: "go" | "keep"): void {
    const [{ order, switches, racer }, { agent, detail }] = [this, this.opening];
    const track = typeof order.track === "string" ? order.track : undefined;
    this.place[how]({ order, switches, racer }, { run: order.follow, agent, track, detail });
  }

  /** Race the order. If it is refused, try the default drivers on its track, and then the default race. */
  private async restore(order: Order): Promise<void> {
    const usual = firstOrder({ world: this.opening.world });
    for (const attempt of [order, { ...usual, track: order.track }, usual]) if (await this.ask(attempt)) return;
  }

  private async ask(order: Order): Promise<boolean> {
    this.asked = order;
    const isAccepted = await this.stream.request({ type: "race", ...order });
    if (!isAccepted) this.asked = this.order;
    return isAccepted;
  }
}
