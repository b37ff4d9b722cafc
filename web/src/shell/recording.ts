import { el } from "./dom";
import type { Shell } from "./shell";

/** Add the Save tool. Its key, O, is one that no game uses for an action. */
export function addRecording(shell: Shell, stream: { send(message: { type: "record" }): void }, what: string): void {
  shell.tool("Save", "o", `Save the ${what} as a page that needs no server`, () => stream.send({ type: "record" }));
}

export function download(name: string, text: string, type = "text/html"): void {
  const href = URL.createObjectURL(new Blob([text], { type }));
  Object.assign(el("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
