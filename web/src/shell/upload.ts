import { field, input } from "./dom";
import type { Shell } from "./shell";

/** A chosen file as the server takes it: bytes, since only the server knows every encoding. */
export interface Upload {
  name: string;
  base64: string;
}

const MEGABYTES = 4;

/**
 * A button that asks for a file, and reads it at once. It keeps no choice, so the same file can be chosen again after
 * an edit. It shows no name either: the view shows the file that is in use.
 */
export function fileChooser(shell: Shell, label: string, chosen: (upload: Upload) => void): HTMLElement {
  const control = input({ type: "file", title: label });
  control.onchange = async () => {
    const file = control.files?.[0];
    if (!file) return;
    const upload = await readUpload(file).catch((error) => shell.notify(error.message));
    control.value = "";
    control.blur();
    if (upload) chosen(upload);
  };
  return field(label, control);
}

function readUpload(file: File): Promise<Upload> {
  return new Promise((resolve, reject) => {
    if (file.size > MEGABYTES * 2 ** 20) throw new Error(`${file.name}: is larger than the limit of ${MEGABYTES} MB`);
    const reader = new FileReader();
    reader.onload = () => resolve({ name: file.name, base64: String(reader.result).split("base64,")[1] ?? "" });
    reader.onerror = () => reject(new Error(`${file.name}: cannot be read; choose it again`));
    reader.readAsDataURL(file);
  });
}
