// The page around the views: what it is about, the search, and the tabs.

import { chosen } from "#address";
import { chainsView } from "#chains";
import { eventDialog } from "#dialog";
import { h } from "#dom";
import { eventsView } from "#events";
import { rowsOf, searchBox } from "#filters";
import { findingsView } from "#findings";
import { overview } from "#overview";
import { sweepView } from "#sweep";
import { timelineView } from "#timeline";
import { tuningView } from "#tuning";
import { badge, command, tabBar } from "#widgets";
import { capitalised, countOf, prose, titleOf } from "#words";

const LISTINGS = ["events", "findings", "timeline", "chains"];

addEventListener("keydown", (event) => {
  const isTyping = event.target instanceof HTMLInputElement && event.target.type !== "range";
  if (event.key !== "/" || isTyping || chosen("event")) return;
  event.preventDefault();
  document.getElementById("search")?.focus();
});

/** @type {(source: Source) => Tab[]} */
function tabsOf(source) {
  const { summary } = source;
  const { table, tuning, sweep, comparison } = summary;
  if (tuning) return [{ name: "tuning", label: "Tuning", view: () => tuningView(summary, tuning) }];
  if (sweep) return [{ name: "sweep", label: "Sweep", view: () => sweepView(sweep) }];
  if (!table) return [];
  return [
    { name: "overview", label: "Overview", view: () => overview(source, table) },
    {
      name: "events",
      label: comparison ? "Changes" : "Events",
      count: table.events.length,
      view: () => eventsView(summary, table),
    },
    { name: "findings", label: "Findings", count: table.findings.length, view: () => findingsView(table) },
    { name: "timeline", label: "Timeline", view: () => timelineView(table) },
    { name: "chains", label: "Chains", view: () => chainsView(table) },
  ];
}

/** @type {(about: About) => Child} */
function premises({ resumed, assumed, supposed }) {
  /** @type {(heading: string, lines: Child[]) => Child} */
  const list = (heading, lines) =>
    lines.length > 0 &&
    h(
      "details.premises",
      {},
      h("summary", {}, heading),
      h(
        "ul",
        {},
        lines.map((line) => h("li", {}, line)),
      ),
    );
  return [
    resumed.length > 0 && h("p.note", {}, h("b", {}, "Resumed: "), prose(resumed.map((it) => it.value).join(" "))),
    list(
      `Supposed: ${countOf(supposed.length, "test")} of the game's state`,
      supposed.map((it) => prose(it.value)),
    ),
    list(
      `These figures rest on ${countOf(assumed.length, "assumption")}`,
      assumed.map((it) => [h("code", {}, it.name), " = ", prose(it.value)]),
    ),
  ];
}

/** @type {(title: string, ...content: Child[]) => View} */
export function banner(title, ...content) {
  const icon = document.querySelector("link[rel=icon]")?.getAttribute("href");
  return h(
    "header.banner",
    {},
    h("div.masthead", {}, h("img", { src: icon, alt: "portent" }), h("h1", {}, title)),
    content,
  );
}

/** @type {(source: Source) => Child} */
export function page(source) {
  const { about, table } = source.summary;
  const own = tabsOf(source);
  const tabs = [...own, ...(source.tabs ?? [])];
  const tab = tabs.find((it) => it.name === chosen("view")) ?? tabs[0];
  const opened = table?.events[rowsOf(table).places.get(chosen("event")) ?? -1];
  document.title = `${opened ? `${titleOf(opened)} · ` : ""}${about.title}: ${about.kind}`;
  const whatIfs = about.whatIfs.length > 0 && [" · What if ", about.whatIfs.map((it) => [h("code", {}, it), " "])];
  /** @type {Props["onclick"]} */
  const skip = (event) => {
    event.preventDefault();
    document.querySelector("main")?.focus();
  };
  return [
    h("a.skip", { href: "#main", onclick: skip }, "Skip to the results"),
    banner(
      about.title,
      h(
        "div.about",
        {},
        h("p", {}, h("b", {}, capitalised(about.kind)), ` · ${about.scenario}`, whatIfs),
        h("p", {}, about.isPartial && badge("partial", "unsure"), about.conditions),
      ),
      table && searchBox(table, LISTINGS.includes(tab.name)),
      tabs.length > 1 && tabBar("Views", "view", tabs, tab),
    ),
    source.status,
    h(
      "div.frame",
      {},
      source.side,
      h(
        "main",
        { id: "main", tabindex: -1 },
        premises(about),
        h("div.view", { key: tab.name }, tab.view()),
        own.includes(tab) && command(about.command),
      ),
    ),
    table && eventDialog(source, table),
  ];
}
