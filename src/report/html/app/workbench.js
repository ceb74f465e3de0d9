// The page, live: it plays what its address asks for, and plays it again when a file is saved.

import { chosen, go, link, NO_EVENT } from "#address";
import { chronicleTab, supposing, whyTab } from "#answers";
import { liveSweepView, tuneView, wishTab } from "#balancing";
import { h, redraw } from "#dom";
import { numbersOfEvent, sidePanel, whatIfs } from "#numbers";
import { banner, page } from "#page";
import { call, dropUnused, lookUp, study } from "#server";
import { campaigns, filesStamp, question, session, watch } from "#session";
import { startPage } from "#start";
import { button, problem, select } from "#widgets";
import { grouped } from "#words";

const SIZES = [100, 300, 1000, 3000, 10_000, 100_000];
let replays = 0;

/** @type {(job: number, title: string) => Promise<void>} */
async function savePage(job, title) {
  const href = URL.createObjectURL(new Blob([await call({ call: "page", job })], { type: "text/html" }));
  Object.assign(document.createElement("a"), { href, download: `${title}.html` }).click();
  URL.revokeObjectURL(href);
}

/** @type {(odds: import("#server").Study<Summary>) => Child} */
function status({ job, shown }) {
  const [wanted, summary] = [campaigns(), shown?.result];
  const counted = shown === job ? (summary?.table?.campaigns ?? 0) : 0;
  const played = Math.min(wanted, job.isDone ? counted : job.played);
  let words = `${job.isDone ? "Played" : "Playing"} ${grouped(played)} of ${grouped(wanted)}`;
  if (job.error) words = "Cannot play";
  else if (!job.isDone && !played) words = "Reading the files";
  else if (job.isDone && played < wanted) words = `Stopped at ${grouped(played)} of ${grouped(wanted)}`;
  const again = () => {
    replays += 1;
    redraw();
  };
  const plain = () => {
    session.sinceSave = false;
    redraw();
  };
  const isSinceSave = session.sinceSave && summary?.comparison && !chosen("set");
  const sizes = [...new Set([...SIZES, wanted])].sort((a, b) => a - b).map((n) => [String(n), grouped(n)]);
  const error = session.isLost
    ? "portent has been closed. Run `portent open` again, and use the address that it prints."
    : job.error;
  return h(
    "section.status",
    { "aria-label": "The workbench", "data-state": job.isDone ? "done" : "playing" },
    h(
      "div.inline",
      {},
      h("progress", { max: wanted, value: played, "aria-label": "Campaigns played" }),
      h("span.words", {}, words),
      job.isDone ? played < wanted && button("Play again", again) : button("Stop", () => job.end("stop")),
      whatIfs(),
      isSinceSave &&
        h(
          "span.inline",
          { role: "status" },
          "Compared with the files before your save.",
          button("Show only the odds", plain),
        ),
      h("span.gap"),
      select("Campaigns", String(wanted), sizes, (n) => go({ n })),
      shown && summary && button("Save as a page", () => savePage(shown.number, summary.about.title)),
      session.state?.examples && h("a", { href: link({ ...NO_EVENT, view: "start" }) }, "Open another"),
    ),
    error && [problem(error), summary && h("p.quiet", {}, "The figures below are the last that could be played.")],
  );
}

function current() {
  const { state } = session;
  if (!state) return session.isLost && problem("portent does not answer. Run `portent open` again.");
  if (state.examples && (state.version === null || chosen("view") === "start")) return startPage(state.examples);
  /** @type {import("#server").Study<Summary>} */
  const odds = study(
    `odds ${state.opened}`,
    question("odds", { sinceSave: session.sinceSave, yearly: Boolean(chosen("yearly")) }),
    [filesStamp(), replays],
  );
  const { shown, job } = odds;
  const [summary, table] = [shown?.result, shown?.result?.table];
  if (!shown || !summary || !table) return [banner("portent"), status(odds), h("main", { tabindex: -1 })];
  return page({
    summary,
    detail(at) {
      const event = table.events[at].id;
      /** @type {{ reply?: Detail | null }} */
      const { reply } = lookUp(`detail ${event}`, { call: "detail", job: shown.number, event }, shown.serial);
      return reply;
    },
    status: status(odds),
    side: sidePanel(summary, table),
    tabs: [
      { name: "sweep", label: "Sweep", view: liveSweepView },
      { name: "tune", label: "Tune", view: () => tuneView(summary) },
    ],
    eventTools: (row) => [job.error && problem(job.error), numbersOfEvent(row), row.grade && supposing(row)],
    eventTabs: (row) => [
      { name: "why", label: "Why", view: () => whyTab(row) },
      { name: "chronicle", label: "Chronicle", view: () => chronicleTab(row) },
      { name: "tune", label: "Tune", view: () => wishTab(row, table) },
    ],
  });
}

/** @type {() => () => Child} */
export function workbench() {
  watch();
  return () => {
    const view = current();
    dropUnused();
    return view;
  };
}
