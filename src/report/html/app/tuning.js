// A tuning: what to change, and what comes of it.

import { chart } from "#chart";
import { h } from "#dom";
import { goalCards } from "#goals";
import { card, scroller } from "#widgets";
import { prose } from "#words";

/** @type {(summary: Summary, tuning: Tuning, tools?: Child) => Child} */
export function tuningView({ goals }, { isMet, outcome, headings, changes, edits, shortfalls, plots }, tools) {
  const head = h(
    "tr",
    {},
    headings.map((text) => h("th", { scope: "col" }, text.replace(/^>/, ""))),
  );
  const rows = changes.map((cells) =>
    h(
      "tr",
      {},
      cells.map((text) => h("td", {}, text.replace(" -> ", " → "))),
    ),
  );
  const edit = (/** @type {Tuning["edits"][0]} */ [place, before, after]) =>
    h("div.edit", {}, h("code.place", {}, place), h("del", {}, before), h("ins", {}, after));
  const sentences = (/** @type {string[]} */ lines) => lines.map((line) => h("p", {}, prose(line)));
  return [
    card(
      isMet && changes.length ? "The edit" : "The outcome",
      sentences(outcome),
      changes.length > 0 && scroller("Changes", h("table.plain", {}, h("thead", {}, head), h("tbody", {}, rows))),
      edits.map(edit),
      tools,
    ),
    shortfalls.map(([goal, lines]) => card(`Why “${goal}” was not reached`, sentences(lines))),
    goalCards(goals),
    h(
      "div.plots",
      {},
      plots.map((plot, at) => card(plot.title, chart(`tuning ${at} ${plot.title}`, plot))),
    ),
  ];
}
