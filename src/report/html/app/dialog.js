// One event, opened over whatever view it was reached from.

import { chosen, go, link, NO_EVENT } from "#address";
import { linkWords, nodeName } from "#chains";
import { chart } from "#chart";
import { h } from "#dom";
import { badges, CHANGES, shiftCell } from "#events";
import { nationCounts, rowsOf } from "#filters";
import { findingItem } from "#findings";
import { graphOf } from "#graph";
import { bars, button, command, part, scroller, shortened, tabBar } from "#widgets";
import { alphabetically, capitalised, percent, prose, titleOf } from "#words";

const FEW_LINKS = 8;

/** @type {(table: Table, detail: Detail) => Plot} */
function curve(table, { curves, campaigns }) {
  const places = [...new Map(table.dates.flat())].sort((a, b) => a[0] - b[0]);
  const line = (/** @type {number[]} */ counts, /** @type {number} */ version) => {
    const [dates, shares] = [table.dates[version] ?? table.dates[0], new Map()];
    let sum = 0;
    for (const [at, count] of counts.entries()) {
      sum += count;
      shares.set(dates[at]?.[0], sum / campaigns);
    }
    const figure = (/** @type {number | null} */ share) =>
      /** @type {Figure} */ ([share, null, null, percent(share), ""]);
    const name = curves.length > 1 ? ["was", "now"][version] : "";
    return {
      name,
      isEarlier: version < curves.length - 1,
      figures: places.map(([x]) => figure(shares.get(x) ?? null)),
    };
  };
  const title = "Chance of having happened";
  return {
    title,
    axis: "Before",
    places,
    scale: "dates",
    isShare: true,
    wanted: null,
    marks: [],
    lines: curves.map(line),
  };
}

/** @type {(table: Table, row: Row, detail: Detail) => Child} Those that it never came to are listed too. */
function entities(table, row, { entities, entitiesHeading }) {
  if (!entities.length) return null;
  if (row.kind.endsWith(" event")) return part(entitiesHeading, bars(`entities ${row.id}`, entities));
  const [names, counts, listed] = [new Map(table.nations), nationCounts(row), new Set(entities.map(([id]) => id))];
  const missed = table.nations.filter(([id], at) => !counts.has(at) && !listed.has(id) && (table.nation ?? id) === id);
  /** @type {Bar[]} */
  const seen = entities.map(([id, shares, caption]) => [names.get(id) ?? id, shares, caption]);
  const zero = h(
    "details",
    {},
    h("summary", {}, `${missed.length} at 0%`),
    h(
      "p.quiet",
      {},
      missed
        .map(([, name]) => name)
        .sort(alphabetically)
        .join(", "),
    ),
  );
  return part(entitiesHeading, bars(`entities ${row.id}`, seen), missed.length > 0 && zero);
}

/** @type {(table: Table, node: number) => Child} */
function links(table, node) {
  const graph = graphOf(table);
  const row = graph.row(node);
  if (!row || !graph.neighbours(node).length) return null;
  /** @type {(heading: string, edges: Edge[], end: 0 | 1) => Child} */
  const list = (heading, edges, end) => {
    const [shown, rest] = shortened(`${heading} ${row.id}`, edges, FEW_LINKS);
    const item = (/** @type {Edge} */ edge) => {
      const other = edge[end];
      const around = link({ ...NO_EVENT, view: "chains", around: `state ${graph.name(other)}`, from: null, to: null });
      const name = graph.row(other) ? nodeName(graph, other) : h("a", { href: around }, nodeName(graph, other));
      return h("li", {}, name, h("small", {}, linkWords(edge)));
    };
    return edges.length > 0 && part(heading, h("ul.links", {}, shown.map(item)), rest);
  };
  const href = link({ ...NO_EVENT, view: "chains", around: row.id, from: null, to: null });
  return [
    h("div.columns", {}, list("Comes from", graph.into[node], 0), list("Leads to", graph.outOf[node], 1)),
    h("p.onward", {}, h("a", { href }, "See it in the graph →")),
  ];
}

/** @type {(row: Row) => View} */
function figures({ cells, change }) {
  /** @type {(label: string, ...content: Child[]) => View} */
  const tile = (label, ...content) => h("div", { key: label }, h("dt", {}, label), h("dd", {}, content));
  const own = [
    ["Chance", cells[0], cells[1]],
    ["Times", cells[2], "in a campaign"],
    ["First", cells[3], cells[4]],
  ];
  const shift = (/** @type {number} */ at) => change?.shifts[at]?.[0] && h("div", {}, shiftCell(change.shifts[at]));
  const tiles = own.map(([label, main, aside], at) =>
    tile(label, h("strong", {}, main), shift(at) || h("small", {}, aside.replaceAll("\u00a0", " "))),
  );
  return h("dl.tiles", {}, tiles, Boolean(shift(3)) && tile(CHANGES[3].label, shift(3)));
}

/** @type {(source: Source, table: Table, at: number) => Child} */
function odds(source, table, at) {
  const [row, detail, findings] = [table.events[at], source.detail(at), rowsOf(table).findings[at]];
  const isSeen = detail?.curves.some((counts) => counts.length);
  return [
    figures(row),
    detail?.notes.map((note) => h("p.note", {}, prose(note))),
    detail && isSeen && part("Chance of having happened, by date", chart(`event ${row.id}`, curve(table, detail))),
    source.eventTools?.(row),
    findings.length > 0 &&
      part(
        "Findings",
        h(
          "ol.findings",
          {},
          findings.map((it) => findingItem(table, it)),
        ),
      ),
    detail && isSeen && detail.options.length > 1 && part("Options", bars(`options ${row.id}`, detail.options)),
    detail && entities(table, row, detail),
    links(table, at),
    detail?.grade && part("Grade", h("p.quiet", {}, prose(`${capitalised(detail.grade)}.`))),
    detail?.sources.map(([heading, text]) => text && part(heading, scroller(heading, h("pre", {}, text)))),
    command(source.summary.about.command),
    detail && !source.eventTabs && part("What holds it back, or brings it", command(detail.why)),
  ];
}

/** @type {(source: Source, table: Table) => View} */
export function eventDialog(source, table) {
  const id = chosen("event");
  const at = rowsOf(table).places.get(id);
  const close = () => go(NO_EVENT);
  /** @type {(heading: string, ...rest: Child[]) => View} */
  const header = (heading, ...rest) => {
    const after = (/** @type {HTMLElement} */ element, /** @type {boolean} */ isNew) => isNew && element.focus();
    const title = h("h2", { id: "event-title", tabindex: -1, after }, heading);
    return h("header", {}, title, button("Close", close, { class: "close" }), rest);
  };
  let content = null;
  if (at !== undefined) {
    const [row, line] = [table.events[at], source.detail(at)?.line];
    const tabs = [
      { name: "odds", label: "Odds", view: () => odds(source, table, at) },
      ...(source.eventTabs?.(row) ?? []),
    ];
    const tab = tabs.find((it) => it.name === chosen("tab")) ?? tabs[0];
    const place = h("code.place", {}, table.files[row.file], line && `:${line}`);
    const facts = h("p", {}, h("code", {}, row.id), place, badges(table, row));
    content = [
      header(titleOf(row), facts, tabs.length > 1 && tabBar("Of this event", "tab", tabs, tab)),
      h("div.body", { key: tab.name }, tab.view()),
    ];
  } else if (id) {
    content = [
      header("No such event"),
      h("div.body", {}, h("p", {}, "This page has no event with the id ", h("code", {}, id), ".")),
    ];
  }
  /** @type {Props["after"]} */
  const after = (element) => {
    const dialog = /** @type {HTMLDialogElement} */ (element);
    if (id && !dialog.open) dialog.showModal();
    if (!id && dialog.open) dialog.close();
  };
  const onpointerdown = (/** @type {PointerEvent} */ event) => void (event.target === event.currentTarget && close());
  const onclose = (/** @type {Event} */ event) => {
    if (chosen("event") && !(/** @type {HTMLDialogElement} */ (event.target).open)) close();
  };
  return h(
    "dialog",
    { "aria-labelledby": "event-title", after, onpointerdown, onclose },
    content && h("div", { key: id }, content),
  );
}
