// The table of events: their odds, or in a comparison how each has changed.

import { amend, chosen } from "#address";
import { h } from "#dom";
import { filterBar, matching, nationCounts, rowsOf } from "#filters";
import { badge, button, eventName, meter, shortened } from "#widgets";
import { alphabetically, grouped, percent, prose, titleOf } from "#words";

const FEW_ROWS = 100;

/**
 * `size` orders it, the greatest first; a row without one comes last either way.
 * @typedef {{ name: string, label: string, order: string, cell: (row: Row) => Child,
 *             size?: (row: Row) => number | null | undefined }} Column
 */

/** @type {(main: Child, aside: Child) => Child} */
const twoLines = (main, aside) => [h("span", {}, main), aside && h("small", {}, aside)];

/** @type {Column[]} */
const ODDS = [
  {
    name: "chance",
    label: "Chance",
    order: "chance",
    size: (row) => row.chance,
    cell: ({ cells, chance }) => twoLines([h("b", {}, cells[0]), meter(chance)], cells[1]),
  },
  { name: "times", label: "Times", order: "times", size: (row) => row.times, cell: (row) => row.cells[2] },
  {
    name: "first",
    label: "First",
    order: "first date",
    size: (row) => row.first && -row.first[1],
    cell: ({ cells }) => twoLines(cells[3], cells[4]),
  },
  { name: "options", label: "Options", order: "", cell: ({ cells }) => !cells[5].startsWith("(") && cells[5] },
];

/** @type {(shift: Shift | null | undefined) => Child} */
export function shiftCell(shift) {
  if (!shift) return null;
  const [size, isSignificant, [aspect, before, after, change, interval, doubt]] = shift;
  const what = aspect.startsWith("option") ? `${aspect}: ` : "";
  if (size === 0) return !what && h("small", {}, after);
  const look = { class: isSignificant && (size > 0 ? "up" : "down"), title: interval && `95% range: ${interval}` };
  return twoLines([h("b.shift", look, change), doubt && [" ", h("small", {}, doubt)]], `${what}${before} → ${after}`);
}

/** @type {Column[]} */
export const CHANGES = [
  ["chance", "Chance", "the change in chance"],
  ["times", "Times", "the change in times"],
  ["first", "First date", "the change in first date"],
  ["options", "Options", "the change in an option's share"],
].map(([name, label, order], at) => ({
  name,
  label,
  order: `the size of ${order}`,
  size: (row) => Math.abs(row.change?.shifts[at]?.[0] ?? 0),
  cell: (row) => shiftCell(row.change?.shifts[at]),
}));

/** @type {(table: Table) => Column[]} */
function ofNation(table) {
  const nation = table.nations.findIndex(([id]) => id === chosen("nation"));
  if (nation < 0) return [];
  const size = (/** @type {Row} */ row) => row.chance && (nationCounts(row).get(nation) ?? 0) / table.campaigns;
  const label = `For ${table.nations[nation][1]}`;
  return [
    { name: "nation", label, order: `chance for ${table.nations[nation][1]}`, size, cell: (row) => percent(size(row)) },
  ];
}

/** @type {(table: Table, row: Row) => Child} What there is to know of an event at a glance. */
export function badges(table, row) {
  const findings = rowsOf(table).findings[rowsOf(table).places.get(row.id) ?? -1];
  const { verdict = "", labels = [] } = row.change ?? {};
  const plain = new Set([row.kind, row.reach, row.grade, ...labels, verdict]);
  const codes = new Set(findings.map((finding) => finding.code));
  const isNews = (/** @type {string | undefined} */ text) =>
    text && !codes.has(text) && !["event", "seen", "exact", "changed"].includes(text);
  return [
    [...codes].map((code) => badge(code, "finding")),
    [...plain].filter(isNews).map((text) => badge(String(text))),
  ];
}

/** @type {(table: Table, rows: Row[], columns: Column[], sorting?: (column: Column) => [Props, Child]) => View} */
export function eventTable(table, rows, columns, sorting) {
  const heading = (/** @type {Column} */ column) => {
    const [props, content] = sorting?.(column) ?? [{}, column.label];
    return h("th", { scope: "col", ...props }, content);
  };
  const line = (/** @type {Row} */ row) => {
    const cells = columns.map((column) => h("td", { "data-label": column.label }, column.cell(row)));
    return h("tr", { key: row.id }, h("th", { scope: "row" }, eventName(row), badges(table, row)), cells);
  };
  return h(
    "table.events",
    {},
    h("thead", {}, h("tr", {}, [NAME, ...columns].map(heading))),
    h("tbody", {}, rows.map(line)),
  );
}

/** @type {Column} */
const NAME = { name: "name", label: "Event", order: "title", cell: () => null };

/** @type {(rows: Row[], column: Column, sign?: number) => Row[]} */
export function sorted(rows, column, sign = 1) {
  const { size } = column;
  if (!size) return rows.toSorted((a, b) => sign * alphabetically(titleOf(a), titleOf(b)));
  const sized = rows.map((row) => ({ row, key: -sign * (size(row) ?? -sign * Number.MAX_VALUE) }));
  return sized.sort((a, b) => Number(a.key > b.key) - Number(a.key < b.key)).map(({ row }) => row);
}

/** @type {(row: Row) => number} Those that are shown to have changed, or were edited, come first. */
export const doubtOf = ({ change }) =>
  change?.labels.some((it) => ["edited", "added", "removed"].includes(it)) || change?.verdict === "changed" ? 0 : 1;

/** @type {(summary: Summary, table: Table) => Child} */
export function eventsView({ comparison }, table) {
  const columns = comparison ? CHANGES : [...ofNation(table), ...ODDS];
  const name = chosen("sort").replace(/^-/, "") || (chosen("q") ? "" : comparison ? "chance" : "first");
  const [column, sign] = [[NAME, ...columns].find((it) => it.name === name), chosen("sort").startsWith("-") ? -1 : 1];
  const found = matching(table).map((at) => table.events[at]);
  // Ties keep this order.
  const rows = column
    ? sorted(
        found.sort((a, b) => doubtOf(a) - doubtOf(b)),
        column,
        sign,
      )
    : found;
  const [shown, rest] = shortened("events", rows, FEW_ROWS);
  /** @type {(own: Column) => [Props, Child]} */
  const sorting = (own) => {
    if (!own.order) return [{}, own.label];
    const isRising = (own === NAME || (own.name === "first" && !comparison)) === sign > 0;
    const sort = () => amend({ sort: own === column && sign > 0 ? `-${own.name}` : own.name });
    return [{ "aria-sort": own === column && (isRising ? "ascending" : "descending") }, button(own.label, sort)];
  };
  const count = `${grouped(rows.length)} of ${grouped(table.events.length)}`;
  const order = column ? `sorted by ${column.order}` : "the best match first";
  const notes = comparison ? [comparison.caveat] : table.footnotes;
  return [
    filterBar(table),
    h("p.quiet", { id: "count" }, rows.length ? `${count}, ${order}.` : "No event fits the search and the filters."),
    rows.length > 0 && h("div.card.flush", {}, eventTable(table, shown, columns, sorting), rest),
    h("p.quiet", {}, prose(notes.join(" "))),
  ];
}
