import { Dialog } from "../shell/dialog";
import { button, choice, el, field, input, onEnter } from "../shell/dom";
import type { Create } from "./protocol";

const AS_PRESET = "as the preset";

/** The dialog for a new world. It starts from the current one, and closes once the server accepts the order. */
export function newWorldDialog(current: () => Create, start: (order: Create) => Promise<boolean>): Dialog {
  const [preset, terrain] = [choice(["classic", "predators", "foragers"]), choice([AS_PRESET, "uniform", "generated"])];
  const seed = input({ type: "number", min: "0", max: String(Number.MAX_SAFE_INTEGER), required: true });
  const dialog = new Dialog("A new world", "", () => {
    const order = current();
    [preset.value, terrain.value, seed.value] = [order.preset, order.terrain ?? AS_PRESET, String(order.seed ?? 0)];
  });
  const create = async () => {
    if (!seed.reportValidity()) return;
    const ground = terrain.value === AS_PRESET ? null : terrain.value;
    if (await start({ type: "create", preset: preset.value, terrain: ground, seed: seed.valueAsNumber }))
      dialog.element.close();
  };
  const fields = [field("Preset", preset), field("Terrain", terrain), field("Seed", seed)];
  const advice = "A world made here is not saved. To keep one for days, use evoarena life run, and open it from Home.";
  dialog.body.append(
    onEnter(el("div", "row", ...fields, button("Create", create, "primary")), create),
    el("p", "faint", advice),
  );
  return dialog;
}
