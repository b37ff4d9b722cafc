import { el, tinted } from "../../shell/dom";
import { LIVERIES } from "../protocol";

/** A kart's number on its colour. */
export const badge = (kart: number) => tinted(el("span", "badge", String(kart + 1)), LIVERIES[kart]);
