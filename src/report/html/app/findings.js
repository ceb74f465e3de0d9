// What to mend, in order.

import { amend, chosen } from "#address";
import { h } from "#dom";
import { filterBar, matching } from "#filters";
import { badge, eventName, select, shortened } from "#widgets";
import { capitalised, countOf, folded, grouped, prose } from "#words";

const [FEW_FINDINGS, FEW_EVENTS, FEW_ASSUMED] = [40, 6, 6];

/** @type {(table: Table, finding: Finding) => View} */
export function findingItem(table, finding) {
  const { code, urgency, message, help, assumed, place, isNew } = finding;
  const rank = table.findings.indexOf(finding) + 1;
  const [events, rest] = shortened(`finding ${rank}`, finding.events, FEW_EVENTS);
  const where = place && h("code.place", {}, `${table.files[place[0]]}:${place[1]}`);
  const guesses = assumed.length > FEW_ASSUMED ? countOf(assumed.length, "assumption") : assumed.join(", ");
  return h(
    "li",
    { key: rank, "data-rank": rank },
    h("p", {}, isNew && badge("new", "missed"), badge(urgency), badge(code, ""), where),
    h("p.message", {}, prose(message)),
    help && h("p.quiet", {}, prose(capitalised(help))),
    guesses && h("p.quiet", {}, `This rests on assumed values: ${guesses}.`),
    events.length > 0 &&
      h(
        "p.names",
        {},
        events.map((at) => eventName(table.events[at])),
      ),
    rest,
  );
}

/** @type {(table: Table) => Child} */
export function findingsView(table) {
  const [wanted, words] = [new Set(matching(table)), folded(chosen("q")).split(/\s+/)];
  const ofEvents = ["nation", "kind", "reach", "grade", "verdict"].some(chosen);
  const fits = (/** @type {Finding} */ { code, urgency, message, place, events }) => {
    if ((chosen("finding") || code) !== code || (chosen("urgency") || urgency) !== urgency) return false;
    const file = place ? table.files[place[0]] : "";
    const isNamed = () => words.every((word) => folded(`${message} ${file}`).includes(word));
    return events.some((at) => wanted.has(at)) || (!ofEvents && (chosen("file") || file) === file && isNamed());
  };
  const found = table.findings.filter(fits);
  const [shown, rest] = shortened("findings", found, FEW_FINDINGS);
  /** @type {(label: string, name: string, of: (finding: Finding) => string) => View | false} */
  const filter = (label, name, of) => {
    const values = table.findings.map(of);
    const options = [...new Set(values)].map((it) => [
      it,
      `${it} (${grouped(values.filter((own) => own === it).length)})`,
    ]);
    return (
      options.length > 1 && select(label, chosen(name), [["", "All"], ...options], (value) => amend({ [name]: value }))
    );
  };
  const narrowed = found.length < table.findings.length && ` ${grouped(found.length)} of them fit the filters.`;
  return [
    table.findings.length > 0 &&
      filterBar(
        table,
        ["nation", "file"],
        filter("Finding", "finding", (it) => it.code),
        filter("Urgency", "urgency", (it) => it.urgency),
      ),
    h("p.quiet", { id: "count" }, table.findingsHeading.replace(/\.?$/, "."), narrowed),
    found.length > 0 &&
      h(
        "div.card",
        {},
        h(
          "ol.findings",
          {},
          shown.map((it) => findingItem(table, it)),
        ),
        rest,
      ),
  ];
}
