// The first view: the chief things of each of the others.

import { link } from "#address";
import { h } from "#dom";
import { CHANGES, doubtOf, eventTable, sorted } from "#events";
import { NO_FILTERS, tallyOf } from "#filters";
import { findingItem } from "#findings";
import { goalCards } from "#goals";
import { timeline } from "#timeline";
import { card } from "#widgets";
import { countOf, grouped, prose } from "#words";

const [FEW_FINDINGS, FEW_CHANGES, FEW_CHAINS] = [3, 6, 10];

/** @type {(view: string, text: string) => View} */
const onward = (view, text) => h("p.onward", {}, h("a", { href: link({ ...NO_FILTERS, view }) }, `${text} →`));

/** @type {(table: Table) => Child} */
function reach(table) {
  const counts = tallyOf(table, "reach");
  if (!table.reaches.length) return null;
  const piece = (/** @type {Table["reaches"][0]} */ [name]) =>
    h("i", { "data-reach": name, style: `flex:${counts.get(name)}` });
  const entry = (/** @type {Table["reaches"][0]} */ [name, meaning]) => {
    const href = link({ ...NO_FILTERS, view: "events", reach: name });
    const label = h(
      "a",
      { href },
      h("i.swatch", { "data-reach": name }),
      h("b", {}, grouped(counts.get(name) ?? 0)),
      ` ${name}`,
    );
    return h("li", {}, label, h("small", {}, meaning?.replace(/^.*?: | \(\)|\.$/g, "") ?? "it came in some campaign"));
  };
  return card(
    "Which events come",
    h("div.strip", { "aria-hidden": "true" }, table.reaches.map(piece)),
    h("ul.reaches", {}, table.reaches.map(entry)),
  );
}

/** @type {(comparison: NonNullable<Summary["comparison"]>, table: Table) => Child} */
function changes({ summary, remarks }, table) {
  const changed = sorted(
    table.events.filter((row) => doubtOf(row) === 0),
    CHANGES[0],
  );
  return card(
    "What moved most",
    [...summary, ...remarks].map((sentence) => h("p.quiet", {}, prose(sentence))),
    changed.length > 0 && [
      eventTable(table, changed.slice(0, FEW_CHANGES), CHANGES),
      onward("events", "Every event, by the size of the change in its chance"),
    ],
  );
}

/** @type {(table: Table) => Child} */
function firstFindings(table) {
  const fresh = table.findings.filter((finding) => finding.isNew);
  const shown = (fresh.length ? fresh : table.findings).slice(0, FEW_FINDINGS);
  if (!shown.length) return null;
  return card(
    fresh.length ? `What is now wrong: ${countOf(fresh.length, "new finding")}` : "What to mend first",
    h(
      "ol.findings",
      {},
      shown.map((finding) => findingItem(table, finding)),
    ),
    table.findings.length > shown.length && onward("findings", `All ${grouped(table.findings.length)} findings`),
  );
}

/** @type {(source: Source, table: Table) => Child} */
export function overview({ summary: { goals, comparison } }, table) {
  const isWorse = table.findings.some((finding) => finding.isNew);
  return [
    isWorse && firstFindings(table),
    goalCards(goals),
    comparison?.goalNotes.map((note) => h("p.quiet", {}, prose(note))),
    comparison ? changes(comparison, table) : table.reaches.length > 1 && reach(table),
    !isWorse && firstFindings(table),
    card(
      "When things happen",
      timeline(table, new Set(table.events.keys()), FEW_CHAINS, true),
      onward("timeline", "The whole timeline"),
    ),
  ];
}
