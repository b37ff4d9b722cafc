import { el, field, input, optionsOf, setOptions } from "../shell/dom";
import type { Shell } from "../shell/shell";
import { fileChooser } from "../shell/upload";
import type { Order, TrackFile } from "./protocol";

/** An upload's key in the list. It cannot clash with a track's name, since no file name starts with a slash. */
const uploadKey = (index: number) => `/${index}`;

/** Choosing a track by name, or a file and its scale. Every file that was uploaded stays in the list. */
export class TrackFields {
  readonly element: HTMLElement;
  private readonly list = el("select");
  private readonly scale = input({ type: "number", min: "0.000001", max: "1000000", step: "any", required: true });
  private readonly scaleField = field("Scale", this.scale);
  private names: string[] = [];
  private readonly uploads: TrackFile[] = [];

  constructor(shell: Shell) {
    const label = "Or upload one: CSV, GeoJSON or GPX";
    const chooser = fileChooser(shell, label, (upload) => this.show({ ...upload, scale: 1 }));
    this.element = el("div", "row", field("Track", this.list), this.scaleField, chooser);
    this.scaleField.classList.add("scale");
    this.scale.title = "Multiplies the file's coordinates and widths: 10 for a 1:10 model";
    this.list.onchange = () => this.showScale();
    this.scale.oninput = () => {
      if (this.upload && this.scale.checkValidity()) this.upload.scale = this.scale.valueAsNumber;
    };
  }

  get chosen(): Order["track"] {
    return this.upload ? { ...this.upload } : this.list.value || undefined;
  }

  reportValidity(): boolean {
    return !this.upload || this.scale.reportValidity();
  }

  /** Refill the list of tracks, and keep what is selected. */
  stock(names: string[]): void {
    this.names = names;
    this.fill(this.list.value);
  }

  show(track: Order["track"]): void {
    this.fill(typeof track === "object" ? this.keep(track) : (track ?? ""));
    this.showScale();
  }

  private get upload(): TrackFile | undefined {
    return this.uploads.find((_, index) => uploadKey(index) === this.list.value);
  }

  /** Add an upload to the list, unless it is there already. Gives its key. */
  private keep(file: TrackFile): string {
    const known = this.uploads.findIndex(({ name, base64 }) => name === file.name && base64 === file.base64);
    const index = known < 0 ? this.uploads.length : known;
    this.uploads[index] = { ...file };
    return uploadKey(index);
  }

  private fill(wanted: string): void {
    const files = this.uploads.map(({ name }, index) => {
      const earlier = this.uploads.slice(0, index).filter((other) => other.name === name).length;
      return new Option(`${name} (${earlier ? `upload ${earlier + 1}` : "uploaded"})`, uploadKey(index));
    });
    setOptions(this.list, [...optionsOf(this.names), ...files], wanted);
  }

  private showScale(): void {
    this.scaleField.hidden = !this.upload;
    this.scale.valueAsNumber = this.upload?.scale ?? 1;
  }
}
