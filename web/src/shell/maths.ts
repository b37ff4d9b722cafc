export const TURN = 2 * Math.PI;

export const clamp = (value: number, low: number, high: number) => Math.min(Math.max(value, low), high);
export const mix = (from: number, to: number, share: number) => from + (to - from) * share;
export const wrap = (value: number, period: number) => ((value % period) + period) % period;
export const range = (count: number) => Array.from({ length: count }, (_, index) => index);

/** Interpolate between two angles, the short way round. */
export const mixAngles = (from: number, to: number, share: number) =>
  from + (wrap(to - from + Math.PI, TURN) - Math.PI) * share;

/** The share of a gap that closes in `seconds`, the same at any frame rate. */
export const ease = (rate: number, seconds: number) => 1 - Math.exp(-rate * seconds);

/** Numbers from 0 to 1 that are the same on every visit, for scenery. */
export function seeded(seed: number): () => number {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}
