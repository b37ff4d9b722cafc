import type { Pace } from "./connection";
import type { Opening } from "./shell";

// Browsers drop or refuse writes to the history beyond about 100 in 10 seconds.
const BURST = { writes: 40, ms: 10_000 };
const DELAY_MS = 250;

/** What the shell keeps in the browser's history, beside the state of any view. */
interface Notes {
  pace?: Pace;
  /** Whether the person left by a link in Home, so that Back leads there. */
  isHome?: boolean;
}

export const noted = (): Notes => history.state ?? {};

export function note(change: Notes): void {
  const state = { ...history.state, ...change };
  if (JSON.stringify(state) !== JSON.stringify(history.state)) history.replaceState(state, "");
}

/**
 * Where the person is within a view. It lives in the browser's history, so it outlasts a reload, and a visit to another
 * page. A state is plain data, and may hold an upload. An address holds the part of it that a link can carry.
 */
export class Place<State> {
  private writtenAt: number[] = [];
  private waiting?: [State, Opening];

  /** `show` is called when Back or Forward leads to another of this view's places. */
  constructor(
    private readonly world: string,
    show: (state: State) => void,
  ) {
    addEventListener("beforeunload", () => this.write());
    addEventListener("popstate", () => {
      this.waiting = undefined;
      const state = this.state;
      if (state === undefined) location.reload();
      else show(state);
    });
  }

  /** The state that was last saved in this history entry; undefined on a first visit. */
  get state(): State | undefined {
    return this.waiting?.[0] ?? history.state?.[this.world];
  }

  /** Save a new state in the current history entry. */
  keep(state: State, address: Opening = {}): void {
    const isDue = this.waiting !== undefined;
    this.waiting = [state, address];
    this.writtenAt = this.writtenAt.filter((time) => performance.now() - time < BURST.ms);
    if (this.writtenAt.length < BURST.writes) this.write();
    else if (!isDue) setTimeout(() => this.write(), DELAY_MS);
  }

  /** Add a history entry, so that Back returns to the current one. An unchanged state adds no entry. */
  go(state: State, address: Opening = {}): void {
    this.write();
    if (this.state === undefined || JSON.stringify(state) === JSON.stringify(this.state)) this.keep(state, address);
    else history.pushState({ ...noted(), [this.world]: state }, "", this.link(address));
  }

  private write(): void {
    if (!this.waiting) return;
    const [state, address] = this.waiting;
    this.waiting = undefined;
    this.writtenAt.push(performance.now());
    history.replaceState({ ...noted(), [this.world]: state }, "", this.link(address));
  }

  private link(address: Opening): string {
    const given = Object.entries({ world: this.world, ...address }).filter(([, value]) => value !== undefined);
    return `?${new URLSearchParams(given)}`;
  }
}
