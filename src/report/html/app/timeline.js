// When each chain happens.

import { link } from "#address";
import { h, redraw } from "#dom";
import { filterBar, matching } from "#filters";
import { graphOf } from "#graph";
import { ticks } from "#plot";
import { button, eventName, shortened } from "#widgets";
import { countOf } from "#words";

/** With no more events than this, every chain starts unfolded. */
const FEW_EVENTS = 60;
const FEW_CHAINS = 40;
/** A phone has room for so many along the axis. */
const MAX_YEARS = 8;
/** A folded chain shows the spread of only its likeliest events. */
const FEW_SPANS = 40;
/** Events that only share a file tell no story, so a chain of real links is shown sooner. */
const LOOSE_WORTH = 0.05;

/** @type {Map<string, boolean>} */
const unfolded = new Map();

/** @type {(table: Table, wanted: Set<number>, few: number, isBrief?: boolean) => Child} */
export function timeline(table, wanted, few, isBrief = false) {
  const ends = table.dates.flatMap((dates) => [dates[0][0], dates[dates.length - 1][0]]);
  const [first, last] = [Math.min(...ends), Math.max(...ends)];
  const at = (/** @type {number} */ year) => `${((year - first) / (last - first)) * 100}%`;
  const years = ticks(first, last, MAX_YEARS, 1);
  /** @type {(dates: Dates, chance: number, look?: string) => Child} */
  const span = ([early, median, late], chance, look) => {
    const strength = `--chance:${chance}`;
    return [
      h("i.span", { class: look, style: `left:${at(early)};width:${at(first + late - early)};${strength}` }),
      h("i.dot", { class: look, style: `left:${at(median)};${strength}` }),
    ];
  };
  /** @type {(...content: Child[]) => View} */
  const track = (...content) =>
    h(
      "span.track",
      { "aria-hidden": "true" },
      years.map((year) => h("u", { style: `left:${at(year)}` })),
      content,
    );
  const eventLine = (/** @type {Row} */ row) => {
    const before = row.change?.verdict === "changed" && row.change.first;
    const title = row.first && `${row.cells[3]}, mostly ${row.cells[4]}`;
    const spans = track(before && span(before, 1, "earlier"), row.first && span(row.first, row.chance ?? 0));
    const figures = h("span.figure", {}, h("b", {}, row.cells[0]), ` ${row.cells[3]}`);
    return h("li.line", { key: row.id, title }, h("span.name", {}, eventName(row)), spans, figures);
  };

  const isDrawn = (/** @type {Row} */ row) => row.first || row.change?.first;
  const date = (/** @type {Row} */ row) => (isDrawn(row) ?? [0, 0])[1];
  const all = graphOf(table).chains.map((chain) => {
    const rows = chain.nodes
      .filter((node) => wanted.has(node))
      .map((node) => table.events[node])
      .filter(isDrawn);
    const weight = rows.reduce((sum, row) => sum + (row.chance ?? 0), 0) * (chain.isLinked ? 1 : LOOSE_WORTH);
    return { chain, weight, rows: rows.sort((a, b) => date(a) - date(b)) };
  });
  const chains = all.filter(({ rows }) => rows.length).sort((a, b) => b.weight - a.weight);
  const [total, seen] = [chains.length, chains.reduce((sum, { rows }) => sum + rows.length, 0)];
  const [shown, rest] = isBrief ? [chains.slice(0, few), null] : shortened("timeline", chains, few);
  const middle = (/** @type {typeof all[0]} */ { rows }) => date(rows[(rows.length - 1) >> 1]);
  shown.sort((a, b) => middle(a) - middle(b));
  const chainLines = (/** @type {typeof all[0]} */ { chain, rows }) => {
    const id = table.events[chain.nodes[0]].id;
    const isOpen = unfolded.get(`${isBrief} ${id}`) ?? (!isBrief && seen <= FEW_EVENTS);
    const toggle = () => {
      unfolded.set(`${isBrief} ${id}`, !isOpen);
      redraw();
    };
    const likeliest = rows.toSorted((a, b) => (b.chance ?? 0) - (a.chance ?? 0)).slice(0, FEW_SPANS);
    const spans = !isOpen && likeliest.map((row) => row.first && span(row.first, row.chance ?? 0, "folded"));
    const name = button(chain.name, toggle, { "aria-expanded": String(isOpen), title: chain.file });
    const href = link({ view: "chains", chain: id, around: null, from: null, to: null });
    const size = countOf(rows.length, "event");
    const heading = h(
      "div.line",
      {},
      h("span.name", {}, name),
      track(spans),
      h("span.figure", {}, chain.isLinked ? h("a", { href }, size) : size),
    );
    const [own, more] = isOpen ? shortened(`timeline ${id}`, rows, FEW_EVENTS) : [[], null];
    return h("li", { key: id }, heading, isOpen && h("ul", {}, own.map(eventLine)), more);
  };
  if (!total) return h("p.quiet", {}, "None of these events happened.");
  const axis = h(
    "span.track",
    {},
    years.map((year) => h("small", { style: `left:${at(year)}` }, year)),
  );
  const unseen = wanted.size - seen;
  return [
    h(
      "div.timeline",
      {},
      h("div.line.axis", { "aria-hidden": "true" }, h("span.name"), axis, h("span.figure")),
      h("ul", {}, shown.map(chainLines)),
    ),
    rest,
    h(
      "p.quiet",
      {},
      "A dot is the median date of an event's first time, and eight campaigns in ten that see it fall within its bar. ",
      "The paler, the rarer. ",
      table.dates.length > 1 && "A hollow one is where a changed event was before. ",
      shown.length < total && `These are the ${shown.length} busiest of ${countOf(total, "chain")}. `,
      !isBrief &&
        unseen > 0 &&
        `${countOf(unseen, "event")} never happened, and ${unseen === 1 ? "is" : "are"} left out.`,
    ),
  ];
}

/** @type {(table: Table) => Child} */
export const timelineView = (table) => [
  filterBar(table, ["verdict", "nation", "file", "kind"]),
  h("div.card", {}, timeline(table, new Set(matching(table)), FEW_CHAINS)),
];
