// A chart whose values are read off by pointing, by tapping, by the arrow keys, or from a table.

import { h, redraw } from "#dom";
import { across, COLOURS, colourOf, drawing } from "#plot";
import { scroller, shortened } from "#widgets";

/** @type {Map<string, number>} The place that each chart is being read at. */
const readings = new Map();
/** @type {Set<string>} */
const tabulated = new Set();

/** @type {(name: string, plot: Plot) => Child} */
function tableOf(name, { axis, places, lines, title }) {
  const [shown, rest] = shortened(`table ${name}`, places, 250);
  const cell = (/** @type {Figure} */ figure) => h("td", {}, figure[3], figure[4] && h("small", {}, ` (${figure[4]})`));
  const row = (/** @type {[number, string]} */ [, place], /** @type {number} */ at) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, place),
      lines.map((line) => cell(line.figures[at])),
    );
  const headings = [axis, ...lines.map((line) => line.name || "Result")].map((text) => h("th", { scope: "col" }, text));
  return [
    scroller(
      `Table: ${title}`,
      h("table.plain", {}, h("thead", {}, h("tr", {}, headings)), h("tbody", {}, shown.map(row))),
    ),
    rest,
  ];
}

/** @type {(name: string, plot: Plot) => View} */
export function chart(name, plot) {
  const { places, lines, axis, title } = plot;
  const [scale, mark] = [across(plot), plot.marks.at(-1)];
  const nearest = (/** @type {number} */ percentage) => {
    const gaps = places.map(([x]) => Math.abs(scale(x) - percentage));
    return gaps.indexOf(Math.min(...gaps));
  };
  const at = Math.min(readings.get(name) ?? (mark ? nearest(scale(mark[0])) : Infinity), places.length - 1);
  const read = (/** @type {number} */ place) => {
    if (place === at) return;
    readings.set(name, place);
    redraw();
  };
  const point = (/** @type {PointerEvent} */ event) => {
    const { left, width } = /** @type {HTMLElement} */ (event.currentTarget).getBoundingClientRect();
    read(nearest((100 * (event.clientX - left)) / width));
  };
  const shown = lines.slice(0, COLOURS);
  const words = shown.map(({ name, figures }) => `${name} ${figures[at][3]}`.trim());
  const value = (/** @type {Plot["lines"][0]} */ line, /** @type {number} */ which) => {
    const [, , , text, interval] = line.figures[at];
    const swatch = h("i.swatch", { style: `background:${colourOf(plot, which)}` });
    return h(
      "span",
      {},
      lines.length > 1 && swatch,
      `${line.name} `,
      h("b", {}, text),
      lines.length === 1 && interval && h("small", {}, ` (${interval})`),
    );
  };
  const slider = {
    type: "range",
    min: 0,
    max: places.length - 1,
    value: String(at),
    "aria-label": `${title}: ${axis}`,
  };
  const ontoggle = (/** @type {ToggleEvent} */ event) => {
    tabulated[event.newState === "open" ? "add" : "delete"](name);
    redraw();
  };
  return h(
    "figure.chart",
    { key: name },
    h("figcaption", {}, h("span.place", {}, `${axis} ${places[at][1]}:`), " ", shown.map(value)),
    h("div.plot", { onpointermove: point, onpointerdown: point, "aria-hidden": "true" }, drawing(plot, at)),
    h("input", {
      ...slider,
      "aria-valuetext": `${places[at][1]}: ${words.join(", ")}`,
      oninput: ({ target }) => read(Number(target.value)),
    }),
    lines.length > COLOURS && h("p.more", {}, `Showing ${COLOURS} of ${lines.length} lines. The table has them all.`),
    h("details", { ontoggle }, h("summary", {}, "As a table"), tabulated.has(name) && tableOf(name, plot)),
  );
}
