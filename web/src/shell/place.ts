import type { Opening } from "./shell";

/**
 * Where the person is within a view. It lives in the browser's history, so it outlasts a reload, and a visit to another
 * page. A state is plain data, and may hold an upload. An address holds the part of it that a link can carry.
 */
export class Place<State> {
  /** `show` is called when Back or Forward leads to another of this view's places. */
  constructor(
    private readonly world: string,
    show: (state: State) => void,
  ) {
    addEventListener("popstate", () => {
      const state = this.state;
      if (state === undefined) location.reload();
      else show(state);
    });
  }

  /** What was last kept here; nothing on a first visit. */
  get state(): State | undefined {
    return history.state?.[this.world];
  }

  /** The same place has changed. Browsers allow a few calls a second. */
  keep(state: State, address: Opening = {}): void {
    history.replaceState({ [this.world]: state }, "", this.link(address));
  }

  /** On to another place, from which Back returns to this one. Going to the same place again adds no step. */
  go(state: State, address: Opening = {}): void {
    if (this.state === undefined || JSON.stringify(state) === JSON.stringify(this.state)) this.keep(state, address);
    else history.pushState({ [this.world]: state }, "", this.link(address));
  }

  private link(address: Opening): string {
    const given = Object.entries({ world: this.world, ...address }).filter(([, value]) => value !== undefined);
    return `?${new URLSearchParams(given)}`;
  }
}
