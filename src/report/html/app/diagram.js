// Some nodes of the graph as a picture, with the odds on each event.

import { eventLink, link } from "#address";
import { h, redraw, remembered } from "#dom";
import { layOut } from "#layout";
import { button, meter } from "#widgets";
import { countOf, grouped } from "#words";

/** More cannot be followed by eye. */
const MAX_LINKS = 2000;
/** A box's size along and across the flow, and the gaps. A focus tree grows downwards, as in the game. */
const RIGHTWARDS = { length: 172, breadth: 58, gap: 46, space: 12 };
const DOWNWARDS = { length: 76, breadth: 128, gap: 34, space: 10 };
const MARGIN = 16;
/** The first box is put no lower than this, as the rest of the frame may be below the window. */
const NEAR_TOP = 110;
/** It shrinks to fit by itself only so far. */
const LEGIBLE = 0.7;

/** @typedef {import("#graph").Graph} Graph */

const laidOut = remembered((/** @type {string} */ shape) => {
  const [count, links, breadth] = JSON.parse(shape);
  return layOut(count, links, breadth);
});

/** @type {{ of: string, scale: number | null, room: number, lit: number | null }} */
const viewer = { of: "", scale: null, room: 0, lit: null };

addEventListener("resize", redraw);

/** @type {(changes: Partial<typeof viewer>) => void} */
function change(changes) {
  Object.assign(viewer, changes);
  redraw();
}

/** @type {(graph: Graph, node: number) => Child} */
function caption(graph, node) {
  const row = graph.row(node);
  if (!row) return h("small", {}, "variable or modifier");
  const [chance, , , first] = row.cells;
  const shift = row.change?.shifts[0];
  const moved = shift?.[1] && h("b.moved", {}, ` ${shift[0] > 0 ? "▲" : "▼"} was ${shift[2][1]}`);
  return [
    h("small", {}, h("b", {}, chance), moved || ` · ${row.first ? first : (row.reach ?? first)}`),
    meter(row.chance),
  ];
}

/**
 * `faint` nodes belong to other chains, and `here` is scrolled to.
 * @type {(graph: Graph, picture: { name: string, nodes: number[], faint?: Set<number>, here?: number }) => Child}
 */
export function diagram(graph, { name, nodes, faint, here }) {
  if (viewer.of !== name) Object.assign(viewer, { of: name, scale: null, lit: null });
  const places = new Map(nodes.map((node, at) => [node, at]));
  const isDrawn = (/** @type {Edge} */ [from, to]) =>
    from !== to && places.has(to) && !(faint?.has(from) && faint.has(to));
  // Of two links between one pair, the one that fires is drawn.
  const inside = nodes.flatMap((node) => graph.outOf[node].filter(isDrawn)).sort((a, b) => a[2].localeCompare(b[2]));
  const all = [...new Map(inside.map((edge) => [`${edge[0]} ${edge[1]}`, edge])).values()];
  const edges = all.slice(-MAX_LINKS);
  const isTree = nodes.filter((node) => graph.row(node)?.kind === "focus").length * 2 > nodes.length;
  const { length, breadth, gap, space } = isTree ? DOWNWARDS : RIGHTWARDS;
  const links = edges.map(([from, to, kind]) => [places.get(from), places.get(to), Number(kind !== "fires")]);
  const layout = laidOut(JSON.stringify([nodes.length, links, breadth + space]));
  const hidden = layout.routes.filter((route) => !route.length).length;

  /** @type {(along: number, across: number) => number[]} */
  const turned = (along, across) => (isTree ? [across, along] : [along, across]).map(Math.round);
  const start = (/** @type {{ layer: number }} */ slot) => MARGIN + slot.layer * (length + gap);
  const [width, height] = turned(layout.size[0] * (length + gap) - gap + 2 * MARGIN, layout.size[1] + 2 * MARGIN);
  const whole = Math.min(1, (viewer.room || width) / width);
  const scale = viewer.scale ?? (whole >= LEGIBLE ? whole : 0.85);

  const arrow = (/** @type {Edge} */ [from, to, kind, via], /** @type {number} */ at) => {
    const isLit = viewer.lit === from || viewer.lit === to;
    if (!isLit && !layout.routes[at].length) return null;
    const ends = [from, to].map((node) => layout.nodes[Number(places.get(node))]);
    const route = layout.routes[at].length ? layout.routes[at] : ends;
    const isBack = route[0].layer > route[1].layer;
    const [near, far] = isBack ? [length, 0] : [0, length];
    const steps = route.slice(1).map((slot, step) => {
      const [leaves, arrives] = [start(route[step]) + far, start(slot) + near];
      const [a, b] = [route[step].at, slot.at].map((across) => across + MARGIN + (isBack ? 10 : 0));
      const middle = (leaves + arrives) / 2;
      return `${step ? "L" : "M"}${turned(leaves, a)}C${turned(middle, a)} ${turned(middle, b)} ${turned(arrives, b)}`;
    });
    const look = `${kind}${isLit ? " lit" : ""}`;
    return h("path", { d: steps.join(""), class: look, "marker-end": "url(#head)" }, via && h("title", {}, via));
  };
  const box = (/** @type {number} */ node, /** @type {number} */ at) => {
    const [row, slot] = [graph.row(node), layout.nodes[at]];
    const [left, top] = turned(start(slot), slot.at + MARGIN - breadth / 2);
    const looks = { state: !row, never: row && !row.first, faint: faint?.has(node), here: node === here };
    const [light, unlight] = [() => change({ lit: node }), () => change({ lit: null })];
    const props = {
      key: node,
      class: Object.entries(looks)
        .flatMap(([look, holds]) => (holds ? [look] : []))
        .join(" "),
      href: row ? eventLink(row.id) : link({ around: `state ${graph.name(node)}`, chain: null, from: null, to: null }),
      title: row ? `${graph.name(node)} (${row.id})` : graph.name(node),
      style: `left:${left}px;top:${top}px`,
      ...{ onpointerenter: light, onpointerleave: unlight, onfocus: light, onblur: unlight },
    };
    return { slot, view: h("a.node", props, h("span", {}, graph.name(node)), caption(graph, node)) };
  };
  // The Tab key then goes with the flow.
  const boxes = nodes.map(box).sort((a, b) => a.slot.layer - b.slot.layer || a.slot.at - b.slot.at);

  /** @type {Props["after"]} */
  const after = (frame, isNew) => {
    if (frame.clientWidth !== viewer.room) change({ room: frame.clientWidth });
    if (!isNew) return;
    const slot = layout.nodes[places.get(here ?? -1) ?? -1] ?? boxes[0].slot;
    const [x, y] = turned(start(slot) + length / 2, slot.at + MARGIN);
    frame.scrollTo(x * scale - frame.clientWidth / 2, y * scale - Math.min(frame.clientHeight / 2, NEAR_TOP));
  };
  const onpointermove = (/** @type {PointerEvent} */ event) => {
    const frame = /** @type {HTMLElement} */ (event.currentTarget);
    if (event.buttons && event.pointerType === "mouse") frame.scrollBy(-event.movementX, -event.movementY);
  };
  const head = h(
    "marker",
    {
      id: "head",
      viewBox: "0 0 8 8",
      refX: 7,
      refY: 4,
      markerWidth: 8,
      markerHeight: 8,
      markerUnits: "userSpaceOnUse",
      orient: "auto",
    },
    h("path", { d: "M0 0L8 4L0 8z" }),
  );
  const [boxWidth, boxHeight] = turned(length, breadth);
  const style = `width:${width}px;height:${height}px;scale:${scale};--width:${boxWidth}px;--height:${boxHeight}px`;
  const picture = h(
    "div.picture",
    { style, class: isTree && "tree" },
    h("svg", { width, height, "aria-hidden": "true" }, head, edges.map(arrow)),
    boxes.map((it) => it.view),
  );
  return [
    h(
      "div.legend",
      {},
      h("span", {}, h("i.fires"), "fires it"),
      h("span", {}, h("i.enables"), "it waits for this"),
      h("span", {}, "Each box has the chance, and the usual first date."),
      h(
        "span.zoom",
        {},
        button("−", () => change({ scale: Math.max(0.05, scale / 1.25) }), { "aria-label": "Zoom out" }),
        button("+", () => change({ scale: Math.min(2, scale * 1.25) }), { "aria-label": "Zoom in" }),
        button("Fit", () => change({ scale: whole })),
      ),
    ),
    h(
      "div.diagram",
      { key: name, after, onpointermove },
      h("div", { style: `width:${Math.floor(width * scale)}px;height:${height * scale}px` }, picture),
    ),
    hidden > 0 &&
      h("p.more", {}, `${countOf(hidden, "link")} that others imply, or that run back, show when you point at a box.`),
    all.length > edges.length &&
      h(
        "p.more",
        {},
        `Showing ${grouped(edges.length)} of ${grouped(all.length)} links. Each event lists all of its own.`,
      ),
  ];
}
