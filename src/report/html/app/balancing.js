// A workbench's tuning and sweeps.

import { allChosen, amend, chosen, go, link, NO_EVENT } from "#address";
import { answer } from "#answers";
import { h, redraw } from "#dom";
import { call, messageOf, study } from "#server";
import { filesStamp, question } from "#session";
import { sweepView } from "#sweep";
import { tuningView } from "#tuning";
import { button, card, command, field, form, problem, select, submit } from "#widgets";
import { alphabetically } from "#words";

/** @type {Map<number, string | null>} The tunings that have been written, each with what went wrong if anything did. */
const written = new Map();
/** A tuning is not asked again when files are saved, as writing it saves them. */
let attempts = 0;

/** @type {(name: string, wish: object | null) => Child} */
function tuned(name, wish) {
  /** @type {import("#server").Study<Tuned>} */
  const own = study(name, question("tune", { wish, set: [] }), attempts);
  return answer(own, ({ summary, obstacle }, job) => {
    const { tuning } = summary;
    if (!tuning) return null;
    const write = async () => {
      const error = await call({ call: "write", job }).then(() => null, messageOf);
      written.set(job, error);
      if (error) redraw();
      else amend({ set: null });
    };
    const [error, canWrite] = [written.get(job), tuning.isMet && tuning.edits.length > 0 && own.shown === own.job];
    const preview = h("a.button", { href: link({ ...NO_EVENT, view: null, set: tuning.settings }) }, "Try it first");
    const tools =
      error === null
        ? h("p.note.good", { role: "status" }, "Written to the files.")
        : [
            tuning.changes.length > 0 &&
              h(
                "p.inline",
                {},
                canWrite && !obstacle && button("Write it to the files", write, { class: "primary" }),
                preview,
              ),
            canWrite && obstacle && h("p.note", {}, obstacle),
            error && problem(error),
          ];
    const apart =
      allChosen("set").length > 0 && h("p.note", {}, "Tuning starts from the files, without your what-ifs.");
    return [apart, tuningView(summary, tuning, tools), command(summary.about.command)];
  });
}

/** @type {(row: Row, table: Table) => Child} */
export function wishTab(row, table) {
  const find = (/** @type {Record<string, string>} */ { want, by }) => {
    attempts += 1;
    amend({ want, by });
  };
  const nations = table.nations.toSorted((a, b) => alphabetically(a[1], b[1]));
  const wish = {
    event: row.id,
    chance: Number((Number(chosen("want")) / 100).toPrecision(12)),
    by: chosen("by") || null,
    nation: chosen("whom") || null,
  };
  return [
    h("p", {}, `Its chance is ${row.cells[0]}. State the one that you want, and portent finds the edit.`),
    form(
      find,
      field(
        "Chance, in %",
        h("input", {
          name: "want",
          type: "number",
          min: 0,
          max: 100,
          step: "any",
          required: true,
          defaultValue: chosen("want"),
        }),
      ),
      field(
        "By (optional)",
        h("input", { name: "by", size: 10, placeholder: table.dates[0].at(-1)?.[1], defaultValue: chosen("by") }),
      ),
      nations.length > 1 && select("For", chosen("whom"), [["", "Any nation"], ...nations], (whom) => amend({ whom })),
      submit("Find the edit"),
    ),
    chosen("want") && tuned(`tune ${row.id}`, wish),
  ];
}

/** @type {(summary: Summary) => Child} */
export function tuneView({ goals }) {
  const start = () => {
    attempts += 1;
    amend({ tune: 1 });
  };
  const hasGoals = goals.some((goal) => goal.between);
  return [
    card(
      "Tune",
      h("p", {}, "To give one event the chance that you want, open it and choose Tune."),
      hasGoals &&
        h(
          "p.inline",
          {},
          button("Meet the scenario's goals", start, { class: "primary" }),
          h("small", {}, "It proposes an edit, and writes nothing until you say so."),
        ),
    ),
    hasGoals && chosen("tune") && tuned("tune", null),
  ];
}

export function liveSweepView() {
  const vary = allChosen("vary");
  /** @type {(name: string, label: string, at: number) => View} */
  const input = (name, label, at) =>
    field(
      label,
      h("input", {
        name,
        size: 34,
        required: !at,
        spellcheck: "false",
        placeholder: "NAME=LOW..HIGH or NAME=A,B,C",
        defaultValue: vary[at] ?? "",
      }),
    );
  /** @type {import("#server").Study<Summary> | null} */
  const own = vary.length ? study("sweep", question("sweep", { vary }), filesStamp()) : null;
  return [
    card(
      "What does a number do?",
      h("p.quiet", {}, "Choose Sweep beside any number, or name one here. A second makes a heat map."),
      form(
        ({ first, second }) => go({ vary: [first, second] }),
        input("first", "Vary", 0),
        input("second", "And (optional)", 1),
        submit("Sweep"),
      ),
    ),
    own &&
      answer(own, ({ sweep, about }) => [
        h("p.quiet", {}, about.isPartial && "So far: ", about.conditions),
        sweep && sweepView(sweep),
        command(about.command),
      ]),
  ];
}
