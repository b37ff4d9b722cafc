/** Building the page. Strings only ever become text nodes, so no name is read as markup. */

type Child = Node | string;

export function el<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, classes = "", ...children: Child[]) {
  const element = document.createElement(tag);
  element.className = classes;
  element.append(...children);
  return element;
}

export function input(properties: Record<string, string | boolean>): HTMLInputElement {
  return Object.assign(document.createElement("input"), properties);
}

export function choice(values: string[]): HTMLSelectElement {
  return el("select", "", ...optionsOf(values));
}

export const optionsOf = (values: string[]) => values.map((value) => new Option(value, value));

export function field(label: string, control: HTMLElement): HTMLElement {
  control.ariaLabel = label;
  return el("label", "field", el("span", "", label), control);
}

export function button(label: string, action: () => void, classes = ""): HTMLButtonElement {
  const element = el("button", classes, label);
  element.onclick = (event) => {
    // After a mouse click, Space and Enter belong to the game again.
    if (event.detail) element.blur();
    action();
  };
  return element;
}

/** Enter in any of the fields within `element` submits them. A text area needs Ctrl too, since Enter is its new line. */
export function onEnter<Container extends HTMLElement>(element: Container, submit: () => void): Container {
  element.addEventListener("keydown", (event) => {
    const fields = event.ctrlKey || event.metaKey ? "textarea" : "select, input:not([type=file])";
    if (event.key !== "Enter" || event.isComposing || !(event.target as Element).matches(fields)) return;
    event.preventDefault();
    event.stopPropagation();
    if (!event.repeat) submit();
  });
  return element;
}

export function setPressed(element: HTMLElement, pressed: boolean): void {
  element.ariaPressed = String(pressed);
}

/** Cheap enough to call on every frame. */
export function setText(element: HTMLElement, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}

/** Replace a list's options, and keep its choice if that is still among them. */
export function setOptions(list: HTMLSelectElement, options: HTMLElement[], wanted = list.value): void {
  list.replaceChildren(...options);
  list.value = wanted;
  if (list.selectedIndex < 0) list.selectedIndex = 0;
}

export function tinted<Element extends HTMLElement>(element: Element, colour: string): Element {
  element.style.setProperty("--tint", colour);
  return element;
}

/** A canvas's context, cleared, sharp on this screen, and measured in CSS pixels. */
export function freshContext(canvas: HTMLCanvasElement): CanvasRenderingContext2D {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((size) => Math.round(size * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d") as CanvasRenderingContext2D;
  context.reset();
  context.scale(devicePixelRatio, devicePixelRatio);
  return context;
}

export function eachFrame(draw: (seconds: number) => void): void {
  let before = performance.now();
  requestAnimationFrame(function frame(now) {
    requestAnimationFrame(frame);
    draw(Math.max(now - before, 0) / 1000);
    before = now;
  });
}
