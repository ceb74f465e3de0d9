// The search and the filters, which every list of events shares.

import { amend, chosen, go, link } from "#address";
import { h, remembered } from "#dom";
import { select } from "#widgets";
import { alphabetically, folded, grouped } from "#words";

/** @type {(row: Row) => Map<number, number>} In how many campaigns it came to each nation. */
export function nationCounts({ nations = [] }) {
  const counts = new Map();
  for (let at = 0; at < nations.length; at += 2) counts.set(nations[at], nations[at + 1]);
  return counts;
}

/** What is worked out once for a table. */
export const rowsOf = remembered((/** @type {Table} */ table) => {
  /** @type {Finding[][]} */
  const findings = table.events.map(() => []);
  for (const finding of table.findings) for (const event of finding.events) findings[event].push(finding);
  /** @type {string[][] | undefined} */
  let texts;
  /** @type {(query: string) => number[]} An exact id comes first, then an exact title, and a mere file's name last. */
  const search = (query) => {
    const whole = folded(query.trim());
    const [words, ranks] = [whole.split(/\s+/), /** @type {number[][]} */ ([[], [], [], [], []])];
    texts ??= table.events.map((row) => [row.id, row.title ?? "", table.files[row.file]].map(folded));
    for (const [at, [id, title, file]] of texts.entries()) {
      const has = (/** @type {string} */ text) => words.every((word) => text.includes(word));
      if (!has(`${id} ${title} ${file}`)) continue;
      const tests = [table.events[at].id === query.trim(), id === whole, title === whole, has(`${id} ${title}`), true];
      ranks[tests.indexOf(true)].push(at);
    }
    return ranks.flat();
  };
  return { findings, search, places: new Map(table.events.map((row, at) => [row.id, at])) };
});

/** @type {(table: Table, text: string) => number | undefined} The best match among the events of the latest version. */
export const eventNamed = (table, text) =>
  rowsOf(table)
    .search(text)
    .find((at) => at < table.firstState);

/** @type {Record<string, { label: string, of: (row: Row, table: Table, at: number) => (string | undefined)[] }>} */
const FILTERS = {
  verdict: { label: "Verdict", of: (row) => [row.change?.verdict] },
  nation: {
    label: "Nation",
    of: ({ writtenFor, nations = [] }, table) => {
      const own = new Set(nations.filter((_, at) => at % 2 === 0)).add(writtenFor ?? -1);
      return [...own].map((nation) => table.nations[nation]?.[0]);
    },
  },
  file: { label: "File", of: (row, table) => [table.files[row.file]] },
  kind: { label: "Kind", of: (row) => [row.kind] },
  reach: { label: "Reach", of: (row) => [row.reach] },
  finding: { label: "Finding", of: (_, table, at) => [...new Set(rowsOf(table).findings[at].map((it) => it.code))] },
  grade: { label: "Grade", of: (row) => [row.grade] },
};

export const NO_FILTERS = Object.fromEntries(["q", "urgency", ...Object.keys(FILTERS)].map((name) => [name, null]));

const narrowed = remembered((/** @type {Table} */ table, /** @type {string} */ choices) => {
  const [query, ...values] = JSON.parse(choices);
  const passes = (/** @type {number} */ at) =>
    Object.values(FILTERS).every(
      ({ of }, which) => !values[which] || of(table.events[at], table, at).includes(values[which]),
    );
  return (query.trim() ? rowsOf(table).search(query) : [...table.events.keys()]).filter(passes);
});

/** @type {(table: Table) => number[]} The events that pass the search and every filter. */
export const matching = (table) => narrowed(table, JSON.stringify(["q", ...Object.keys(FILTERS)].map(chosen)));

const tallies = remembered((/** @type {Table} */ table) => {
  const tally = (/** @type {typeof FILTERS[string]} */ { of }) => {
    /** @type {Map<string, number>} */
    const counts = new Map();
    for (const [at, row] of table.events.entries()) {
      for (const value of of(row, table, at)) if (value) counts.set(value, (counts.get(value) ?? 0) + 1);
    }
    return counts;
  };
  return new Map(Object.entries(FILTERS).map(([name, filter]) => [name, tally(filter)]));
});

/** @type {(table: Table, name: string) => Map<string, number>} How many events have each value of a filter. */
export const tallyOf = (table, name) => tallies(table).get(name) ?? new Map();

/** @type {(table: Table, names?: string[], ...more: (View | false)[]) => View} Any that is set is shown too. */
export function filterBar(table, names = Object.keys(FILTERS), ...more) {
  const control = (/** @type {string} */ name) => {
    const counts = tallyOf(table, name);
    const isUseless = !counts.size || [...counts.values()].every((count) => count === table.events.length);
    const isReplaced = more.some((it) => it && it.props.key === FILTERS[name].label);
    if (isReplaced || (!chosen(name) && (isUseless || !names.includes(name)))) return null;
    const values = name === "nation" ? table.nations : [...counts.keys()].map((value) => [value, value]);
    const options = values.map(([value, text]) => [value, `${text} (${grouped(counts.get(value) ?? 0)})`]);
    options.sort((a, b) => alphabetically(a[1], b[1]));
    return select(FILTERS[name].label, chosen(name), [["", "All"], ...options], (value) => amend({ [name]: value }));
  };
  const clear = Object.keys(NO_FILTERS).some(chosen) && h("a.clear", { href: link(NO_FILTERS) }, "Clear filters");
  return h("div.controls", {}, Object.keys(FILTERS).map(control), more, clear);
}

/** @type {(table: Table, isListing: boolean) => View} */
export function searchBox(table, isListing) {
  /** @type {Props["oninput"]} */
  const oninput = ({ target }) => amend({ q: target.value, sort: null, ...(isListing ? {} : { view: "events" }) });
  /** @type {Props["onkeydown"]} */
  const onkeydown = (event) => {
    const [best] = event.key === "Enter" && chosen("q") ? matching(table) : [];
    if (best !== undefined) go({ event: table.events[best].id });
  };
  const props = { id: "search", type: "search", placeholder: "Search events  ( / )", "aria-label": "Search events" };
  return h("search", {}, h("input", { ...props, autocomplete: "off", value: chosen("q"), oninput, onkeydown }));
}
