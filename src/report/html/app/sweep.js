// A sweep: a plot for each figure if one thing was varied, and a heat map if two were.

import { chart } from "#chart";
import { h } from "#dom";
import { card, scroller, shortened } from "#widgets";
import { countOf, prose } from "#words";

const FEW_PICTURES = 6;

/** @type {(plot: Plot, line: Plot["lines"][0], across: [string, string[]]) => View} */
function heatMap({ title, axis, places, wanted }, { name, figures }, [second, values]) {
  const known = figures.flatMap(([value]) => value ?? []);
  const [least, greatest] = [Math.min(...known), Math.max(...known)];
  const cell = (/** @type {Figure} */ [value, , , text, interval]) => {
    const heat = value === null ? 0 : (value - least) / (greatest - least || 1);
    const isWanted = value !== null && wanted && (wanted[0] ?? value) <= value && value <= (wanted[1] ?? value);
    const props = { style: `--heat:${heat}`, class: isWanted && "wanted", title: interval && `95% range: ${interval}` };
    return h("td", props, text, isWanted && " ✓");
  };
  const row = (/** @type {[number, string]} */ [, place], /** @type {number} */ at) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, place),
      figures.slice(at * values.length, (at + 1) * values.length).map(cell),
    );
  const head = h(
    "tr",
    {},
    h("td"),
    values.map((value) => h("th", { scope: "col" }, value)),
  );
  const caption = h(
    "caption",
    {},
    name && h("b", {}, `${name}: `),
    `${axis} down, and ${second} across.`,
    wanted && " A tick marks what is wanted.",
  );
  return scroller(
    `${title} ${name}`,
    h("table.heat", {}, caption, h("thead", {}, head), h("tbody", {}, places.map(row))),
  );
}

/** @type {(sweep: Sweep) => Child} */
export function sweepView({ across, goals, events, notes, unplotted }) {
  const picture = (/** @type {Plot} */ plot) => {
    if (!across) return card(plot.title, chart(`sweep ${plot.axis} ${plot.title}`, plot));
    const [lines, rest] = shortened(`sweep ${plot.title}`, plot.lines, FEW_PICTURES);
    return card(
      plot.title,
      lines.map((line) => heatMap(plot, line, across)),
      rest,
    );
  };
  const [moved, rest] = shortened("sweep", events, FEW_PICTURES);
  return [
    goals.length > 0 && [h("h2", {}, "Goals"), h("div.plots", {}, goals.map(picture))],
    notes.map((note) => h("p.quiet", {}, prose(note))),
    h("h2", {}, "Events that move, the most first"),
    !events.length && h("p.quiet", {}, "No event's chance, times or choices moved by more than luck could explain."),
    h("div.plots", {}, moved.map(picture)),
    rest,
    !rest &&
      unplotted > 0 &&
      h("p.more", {}, `${countOf(unplotted, "more event")} moved less. The command's CSV has every figure.`),
  ];
}
