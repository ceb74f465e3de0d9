// Numbers to drag, and the other what-ifs. None of them changes a file.

import { allChosen, amend, chosen, go, link, NO_EVENT } from "#address";
import { h, redraw } from "#dom";
import { lookUp } from "#server";
import { filesStamp, premises } from "#session";
import { button, field, form, part, select, submit } from "#widgets";
import { alphabetically, grouped } from "#words";

const STEPS = 40;
/** A slider goes from this fraction of the number as written, to so many times it. */
const REACH = 16;

const nameOf = (/** @type {string} */ setting) => setting.split("=")[0].trim();

/** @type {(name: string, value: string | number | null) => void} */
function set(name, value) {
  const others = allChosen("set").filter((setting) => nameOf(setting) !== name);
  amend({ set: value === null ? others : [...others, `${name}=${value}`].sort() });
}

/** @type {(number: Tunable) => number[]} The values that its slider stops at. */
export function stops({ name, owner, value }) {
  const isWhole = !owner && Number.isInteger(value);
  const steps = Array.from({ length: 2 * STEPS + 1 }, (_, at) => at / STEPS - 1);
  const isYear = isWhole && value >= 1400 && value <= 2100;
  const isShare = !owner && value > 0 && value < 1;
  const at = (/** @type {number} */ step) => {
    if (isYear) return value + Math.round(step * STEPS);
    if (isShare) return Number(((step + 1) / 2).toPrecision(3));
    const exact = value === 0 ? (step + 1) * (owner ? 50 : 5) : value * REACH ** step;
    return isWhole ? Math.round(Number(exact.toPrecision(2))) : Number(exact.toPrecision(2));
  };
  const zero = name.endsWith(".weight") ? [0] : [];
  return [...new Set([...steps.map(at), value, ...zero])].sort((a, b) => a - b);
}

/** @type {(number: Tunable, withOwner: boolean) => View} */
function slider(number, withOwner) {
  const { name, owner, label, value: written } = number;
  const setting = allChosen("set").find((it) => nameOf(it) === name);
  const value = setting ? Number(setting.split("=")[1]) : written;
  const values = stops(number);
  const nearest = values.reduce(
    (best, it, at) => (Math.abs(it - value) < Math.abs(values[best] - value) ? at : best),
    0,
  );
  const move = (/** @type {number} */ to) => set(name, to === written ? null : to);
  const spoken = owner ? `${owner}: ${label}` : label;
  const range = {
    type: "range",
    min: 0,
    max: values.length - 1,
    value: String(nearest),
    "aria-valuetext": String(value),
  };
  /** @type {Props["onchange"]} */
  const typed = ({ target }) => move(Number.isFinite(target.valueAsNumber) ? target.valueAsNumber : written);
  const sweep = link({
    ...NO_EVENT,
    view: "sweep",
    vary: `${name}=${values[Math.floor(values.length / 5)]}..${values[Math.floor(values.length * 0.8)]}`,
  });
  return h(
    "li.number",
    { key: name, class: setting && "moved", "data-name": name },
    h("span", { title: name }, withOwner && owner && h("b", {}, owner), h("small", {}, label)),
    h("input", {
      type: "number",
      step: "any",
      value: String(value),
      "aria-label": `${spoken}, exactly`,
      onchange: typed,
    }),
    h("input", { ...range, "aria-label": spoken, oninput: ({ target }) => move(values[Number(target.value)]) }),
    setting
      ? button(`↺ ${written}`, () => set(name, null), { "aria-label": `Put ${spoken} back to ${written}` })
      : h("a", { href: sweep, "aria-label": `Sweep ${spoken}` }, "Sweep"),
  );
}

/** @type {(event: string | null, search: string) => Tunables | undefined} */
const numbers = (event, search) =>
  /** @type {{ reply?: Tunables }} */ (
    lookUp(`numbers ${event}`, { call: "numbers", premises: premises(), event, search }, filesStamp())
  ).reply;

/** @type {(row: Row) => Child} */
export function numbersOfEvent(row) {
  const listed = numbers(row.id, "")?.listed ?? [];
  return (
    listed.length > 0 &&
    part(
      "Drag a number",
      h(
        "ul.numbers",
        {},
        listed.map((it) => slider(it, false)),
      ),
    )
  );
}

/** Those that are in force, each with a way to take it back. */
export function whatIfs() {
  /** @type {(name: string, prefix: string) => View[]} */
  const chips = (name, prefix) =>
    allChosen(name).map((value) => {
      const remove = () => amend({ [name]: allChosen(name).filter((other) => other !== value) });
      return h(
        "li",
        { key: value },
        h("code", {}, prefix + value),
        button("×", remove, { "aria-label": `Take back ${prefix}${value}` }),
      );
    });
  const all = [chips("set", ""), chips("suppose", "suppose "), chips("ask", "ask "), chips("only", "only ")];
  return all.flat().length > 0 && h("ul.chips", {}, all);
}

let search = "";

/** @type {(summary: Summary, table: Table) => View} */
export function sidePanel({ goals, comparison }, table) {
  const found = numbers(null, search);
  /** @type {Props["oninput"]} */
  const oninput = ({ target }) => {
    search = target.value;
    redraw();
  };
  /** @type {(label: string, placeholder: string, verb: string, add: (text: string) => void) => View} */
  const adder = (label, placeholder, verb, add) => {
    const use = (/** @type {Record<string, string>} */ { text }, /** @type {HTMLFormElement} */ own) => {
      add(text);
      own.reset();
    };
    return form(
      use,
      field(label, h("input", { name: "text", placeholder, required: true, spellcheck: "false" })),
      submit(verb),
    );
  };
  const nations = table.nations.toSorted((a, b) => alphabetically(a[1], b[1]));
  const cut = found && found.total > found.listed.length;
  return h(
    "aside",
    { "aria-label": "What-ifs" },
    h(
      "details.card",
      { after: (element, isNew) => isNew && element.toggleAttribute("open", innerWidth >= 1000) },
      h("summary", {}, h("h2", {}, "What if")),
      h("input", {
        type: "search",
        placeholder: "Find a number",
        "aria-label": "Find a number",
        value: search,
        oninput,
      }),
      h(
        "ul.numbers",
        {},
        found?.listed.map((it) => slider(it, true)),
      ),
      found &&
        (cut || !found.total) &&
        h(
          "p.more",
          {},
          cut ? `Showing ${found.listed.length} of ${grouped(found.total)}. Search for the others.` : "No number fits.",
        ),
      adder("Set anything", "end=1900", "Set", (text) =>
        go({ set: [...allChosen("set").filter((it) => nameOf(it) !== nameOf(text)), text] }),
      ),
      adder("Ask a question", "How things end", "Ask", (text) =>
        go({ ask: [...new Set([...allChosen("ask"), text])], view: null }),
      ),
      goals.length > 0 &&
        !comparison &&
        h(
          "label.tick",
          {},
          h("input", {
            type: "checkbox",
            checked: Boolean(chosen("yearly")),
            onchange: ({ target }) => amend({ yearly: target.checked ? 1 : null }),
          }),
          "Follow the goals year by year",
        ),
      nations.length > 1 &&
        select("Count the events of", chosen("only"), [["", "Every nation"], ...nations], (only) => go({ only })),
    ),
  );
}
