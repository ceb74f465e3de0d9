// The page is a function of its data and its address. Each draw changes only the elements that differ, so focus, typing
// and dragging carry on while results come in. Text only ever becomes text nodes.

const SVG = "http://www.w3.org/2000/svg";
const PROPERTIES = new Set(["value", "defaultValue", "checked"]);

/** @typedef {{ node: Element | Text, view: View | string, children: Map<string, Drawn> }} Drawn */

/** @type {(selector: string, props?: Props, ...children: Child[]) => View} A selector is a tag and its classes. */
export function h(selector, props = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  if (props.class) classes.push(String(props.class));
  return { tag, props: classes.length ? { ...props, class: classes.join(" ") } : props, children };
}

/** @type {(children: Child[], path?: string) => Generator<[string, View | string]>} A gap keeps its place. */
function* keyed(children, path = "") {
  for (const [index, child] of children.entries()) {
    if (Array.isArray(child)) yield* keyed(child, `${path}${index}/`);
    else if (child && typeof child === "object") yield [`${path}${child.tag}:${child.props.key ?? `#${index}`}`, child];
    else if (child || child === 0) yield [`${path}${index}`, String(child)];
  }
}

/** @type {(element: Element, old: Props, props: Props) => void} */
function update(element, old, props) {
  for (const name of Object.keys({ ...old, ...props })) {
    const value = props[name];
    if (name === "key" || name === "after" || (value === old[name] && name !== "value")) continue;
    if (name.startsWith("on") || PROPERTIES.has(name)) {
      // What someone is in the middle of typing is left alone.
      const isTyping = value === old[name] && element === document.activeElement;
      if (!isTyping && Reflect.get(element, name) !== value) Reflect.set(element, name, value);
    } else if (value === false || value === null || value === undefined) element.removeAttribute(name);
    else element.setAttribute(name, value === true ? "" : String(value));
  }
}

/** @type {(parent: Element, old: Map<string, Drawn>, children: Child[], hooks: (() => void)[]) => Map<string, Drawn>} */
function patch(parent, old, children, hooks) {
  const wanted = new Map(keyed(children));
  for (const [key, { node }] of old) if (!wanted.has(key)) node.remove();
  const [drawn, inSvg] = [new Map(), parent.namespaceURI === SVG];
  let next = parent.firstChild;
  for (const [key, view] of wanted) {
    const last = old.get(key);
    let [node, inner] = [last?.node, last?.children ?? new Map()];
    if (typeof view === "string") {
      node ??= new Text();
      if (last?.view !== view) node.textContent = view;
    } else {
      node ??= inSvg || view.tag === "svg" ? document.createElementNS(SVG, view.tag) : document.createElement(view.tag);
      const element = /** @type {HTMLElement} */ (node);
      if (view.props.after) hooks.push(() => view.props.after?.(element, !last));
      inner = patch(element, inner, view.children, hooks);
      update(element, typeof last?.view === "object" ? last.view.props : {}, view.props);
    }
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
    drawn.set(key, { node, view, children: inner });
  }
  return drawn;
}

let draw = () => {};
let isDue = false;

/** Call it after changing anything that the page shows. */
export function redraw() {
  if (isDue) return;
  isDue = true;
  queueMicrotask(() => {
    isDue = false;
    draw();
  });
}

/** @type {(root: Element, page: () => Child) => void} */
export function mount(root, page) {
  let drawn = new Map();
  draw = () => {
    const [focused, hooks] = [document.activeElement, /** @type {(() => void)[]} */ ([])];
    drawn = patch(root, drawn, [page()], hooks);
    for (const hook of hooks) hook();
    if (focused instanceof HTMLElement && focused !== document.body && document.activeElement === document.body) {
      // It was moved, or else it is gone and the nearest heading stands in for it.
      const heading = root.querySelector("dialog[open] h2") ?? root.querySelector("main");
      /** @type {HTMLElement | null} */ (focused.isConnected ? focused : heading)?.focus({ preventScroll: true });
    }
  };
  redraw();
}

/** @type {<A extends unknown[], R>(work: (...inputs: A) => R) => (...inputs: A) => R} Keeps the latest result. */
export function remembered(work) {
  /** @type {{ inputs: unknown[], result: ReturnType<typeof work> } | undefined} */
  let last;
  return (...inputs) => {
    if (!last || inputs.some((input, at) => input !== last?.inputs[at])) last = { inputs, result: work(...inputs) };
    return last.result;
  };
}
