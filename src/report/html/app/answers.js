// What a workbench can be asked of one event: why, a chronicle, and its odds if the game does its part.

import { allChosen, chosen, eventLink, link } from "#address";
import { h } from "#dom";
import { study } from "#server";
import { filesStamp, question } from "#session";
import { bars, button, command, part, problem, scroller, shortened } from "#widgets";
import { countOf, percent, prose } from "#words";

/** So many entries of a chronicle are shown on each side of the event, at first. */
const FEW_ENTRIES = 40;

/** @type {<T>(own: import("#server").Study<T>, view: (result: T, job: number) => Child) => Child} */
export function answer({ job, shown }, view) {
  const stop = button("Stop", () => job.end("stop"));
  const progress = job.played ? `Playing: ${countOf(job.played, "campaign")} so far. ` : "Starting. ";
  return [
    !job.isDone && h("p.working", { role: "status" }, progress, stop),
    job.error
      ? problem(job.error)
      : shown?.result && h("div.answer", { "aria-busy": String(shown !== job) }, view(shown.result, shown.number)),
  ];
}

/** @type {(remark: Remark & { reasons?: Remark[] }) => View} */
const remark = ({ message, file, line, reasons }) =>
  h(
    "li",
    {},
    prose(message),
    file && [" ", h("code.place", {}, `${file}:${line}`)],
    Boolean(reasons?.length) && h("ul", {}, reasons?.map(remark)),
  );

/** @type {(heading: string, list: Remark[] | undefined) => Child} */
function remarks(heading, list = []) {
  const [shown, rest] = shortened(`why ${heading}`, list, 8);
  return list.length > 0 && part(heading, h("ul.remarks", {}, shown.map(remark)), rest);
}

/** @type {(clauses: Clause[], depth?: number) => Bar[]} */
const clauseBars = (clauses, depth = 0) =>
  clauses.flatMap(({ text, share, sampled, parts = [] }) => [
    /** @type {Bar} */ (["\u2003".repeat(depth) + text, [share ?? 0], (sampled ? "~" : "") + percent(share)]),
    ...clauseBars(parts, depth + 1),
  ]);

/** @type {(row: Row) => Child} */
export function supposing({ id, reach }) {
  const [all, isOn] = [allChosen("suppose"), allChosen("suppose").includes(id)];
  const href = link({ tab: null, suppose: isOn ? all.filter((other) => other !== id) : [...all, id] });
  const offer =
    reach === "needs-game" ? "It waits for the game." : "Take the game's wars, reforms and so on to come as it needs.";
  return h(
    "p.inline",
    {},
    h("a.button", { href }, isOn ? "Stop supposing" : "Suppose the game does its part"),
    h("small", {}, isOn ? "These odds take the game to do its part." : offer),
  );
}

/** @type {(row: Row) => Child} */
export function whyTab(row) {
  /** @type {import("#server").Study<Why>} */
  const own = study(`why ${row.id}`, question("why", { event: row.id }), filesStamp());
  return answer(own, ({ why, text, command: line }) => {
    const earlier = (/** @type {Explanation} */ it) =>
      h(
        "li",
        {},
        h("a", { href: eventLink(it.event) }, it.event),
        ": ",
        prose(it.summary),
        h("ul", {}, it.blockers.map(remark)),
      );
    const clauses = clauseBars(why.eligibility.clauses);
    return [
      h("p.lead", {}, prose(why.summary)),
      why.partial && h("p.note", {}, "It was stopped early, so this rests on fewer campaigns."),
      remarks("Root cause", why.root_causes),
      remarks("The proof", why.proofs),
      row.reach === "needs-game" && supposing(row),
      remarks("What is in the way", why.blockers),
      clauses.length > 0 &&
        part("How often each condition holds", h("div.clauses", {}, bars(`clauses ${row.id}`, clauses, 30))),
      remarks("What fires it", why.senders),
      remarks("Why it lapsed", why.lapse_reasons),
      why.upstream.length > 0 && part("Going back", h("ul.remarks", {}, why.upstream.map(earlier))),
      h(
        "details",
        {},
        h("summary", {}, "The whole answer, with its mean time and options"),
        scroller("The whole answer", h("pre", {}, text)),
      ),
      command(line),
    ];
  });
}

/** @type {(row: Row) => Child} */
export function chronicleTab({ id }) {
  const asked = {
    event: id,
    from: Math.max(0, Math.floor(Number(chosen("campaign")) || 0)),
    everyNation: Boolean(chosen("all")),
  };
  /** @type {import("#server").Study<Chronicle>} */
  const own = study(`chronicle ${id}`, question("chronicle", asked), filesStamp());
  return answer(own, ({ campaign, nation, entries, command: line }) => {
    const first = Math.max(
      0,
      entries.findIndex((it) => it.event === id),
    );
    const name = `chronicle ${id} ${campaign} ${nation}`;
    const [before, earlier] = shortened(`${name} before`, entries.slice(0, first).reverse(), FEW_ENTRIES);
    const [since, later] = shortened(name, entries.slice(first), FEW_ENTRIES);
    const entry = (/** @type {Chronicle["entries"][0]} */ it) => {
      /** @type {Props["after"]} */
      const after = (element, isNew) => isNew && it === entries[first] && element.scrollIntoView({ block: "center" });
      const title = it.event ? h("a", { href: eventLink(it.event) }, it.title) : it.title;
      const told = [
        h("p", {}, h("b", {}, title), " ", h("small", {}, [it.nation, it.cause].filter(Boolean).join(" "))),
        it.choice && h("p", {}, `“${it.choice}”`),
        h("small", {}, it.changes?.replaceAll(" -> ", " → ")),
      ];
      return h(
        "li",
        { key: entries.indexOf(it), class: it.event === id && "here", after },
        h("time", {}, it.date),
        h("div", {}, told),
      );
    };
    const whose = h(
      "a.button",
      { href: link({ all: asked.everyNation ? null : 1, campaign }) },
      asked.everyNation ? "Only its own nation" : "Every nation",
    );
    return [
      h(
        "p.inline.pinned",
        {},
        h("b", {}, `Campaign ${campaign}`),
        h("a.button", { href: link({ campaign: campaign + 1 }) }, "Another campaign"),
        whose,
      ),
      earlier && h("div.inline", {}, "Before it:", earlier),
      h("ol.chronicle", { key: name }, [...before.toReversed(), ...since].map(entry)),
      later,
      command(line),
    ];
  });
}
