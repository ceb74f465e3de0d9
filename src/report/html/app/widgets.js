// Small parts that several views use.

import { eventLink, link } from "#address";
import { h, redraw } from "#dom";
import { grouped, titleOf } from "#words";

/** @type {Map<string, number>} How far each list has been unfolded. */
const unfolded = new Map();

/**
 * The start of a long list, and a notice of the rest with a way to see it.
 * @type {<T>(name: string, items: T[], few: number) => [T[], Child]}
 */
export function shortened(name, items, few) {
  const shown = unfolded.get(name) ?? few;
  if (items.length <= shown) return [items, null];
  const step = Math.min(items.length - shown, Math.max(shown, 100));
  const onclick = () => {
    unfolded.set(name, shown + step);
    redraw();
  };
  const notice = `Showing ${grouped(shown)} of ${grouped(items.length)}. `;
  return [items.slice(0, shown), h("p.more", {}, notice, button(`Show ${grouped(step)} more`, onclick))];
}

/** @type {(label: Child, onclick: () => void, props?: Props) => View} */
export const button = (label, onclick, props = {}) => h("button", { type: "button", onclick, ...props }, label);

/** @type {(text: string, tone?: string) => View} */
export const badge = (text, tone = text) => h("span.badge", { "data-tone": tone }, text);

/** @type {(row: Row) => View} */
export const eventName = (row) =>
  h("a.event", { href: eventLink(row.id), key: row.id }, titleOf(row), row.title && [" ", h("small", {}, row.id)]);

/** @type {(heading: string, ...content: Child[]) => View} */
export const card = (heading, ...content) => h("section.card", { key: heading }, h("h2", {}, heading), content);

/** @type {(heading: string, ...content: Child[]) => View} */
export const part = (heading, ...content) => h("section.part", { key: heading }, h("h3", {}, heading), content);

/** @type {(label: string, ...content: Child[]) => View} It can be scrolled by keyboard too. */
export const scroller = (label, ...content) =>
  h("div.scroller", { tabindex: 0, role: "group", "aria-label": label }, content);

/** @type {(text: string) => View} As the terminal would print it. */
export const problem = (text) => h("pre.problem", { role: "alert", tabindex: 0 }, text);

/** @type {(share: number | null, props?: Props) => View} */
export const meter = (share, props = {}) =>
  h("span.meter", { "aria-hidden": "true", ...props }, h("i", { style: `width:${(share ?? 0) * 100}%` }));

/** @type {(name: string, rows: Bar[], few?: number) => Child} */
export function bars(name, rows, few = 12) {
  const [shown, rest] = shortened(name, rows, few);
  const row = (/** @type {Bar} */ [label, shares, caption]) => {
    const meters = shares.map((share, at) => meter(share, { class: at < shares.length - 1 && "earlier" }));
    return h("li", {}, h("span", {}, label), h("span", {}, meters), h("span.figure", {}, caption));
  };
  return [h("ul.bars", {}, shown.map(row)), rest];
}

let copied = "";

/** @type {(line: string | null) => Child} The command that gives the same answer. */
export function command(line) {
  if (!line) return null;
  const copy = async () => {
    await navigator.clipboard.writeText(line);
    copied = line;
    redraw();
  };
  // A page that is served over plain HTTP has no clipboard.
  const copier = navigator.clipboard && button(copied === line ? "Copied" : "Copy", copy);
  // A line would otherwise break between the hyphens of a flag.
  const parts = line.split(/(?<= )(--?[a-z-]+)/).map((text, at) => (at % 2 ? h("b", {}, text) : text));
  return h("div.command", {}, h("span", {}, "In a terminal"), h("code", {}, parts), copier);
}

/** @type {(label: string, parameter: string, tabs: Tab[], current: Tab) => View} */
export function tabBar(label, parameter, tabs, current) {
  const tab = (/** @type {Tab} */ it) => {
    const href = link({ [parameter]: it === tabs[0] ? null : it.name });
    const count = it.count !== undefined && [" ", h("small", {}, grouped(it.count))];
    return h("a", { key: it.name, href, "aria-current": it === current && "page" }, it.label, count);
  };
  return h("nav.tabs", { "aria-label": label }, tabs.map(tab));
}

/** @type {(label: string, value: string, options: string[][], choose: (value: string) => void) => View} */
export function select(label, value, options, choose) {
  const all = options.some(([own]) => own === value) ? options : [...options, [value]];
  const items = all.map(([own, text]) => h("option", { key: own, value: own }, text ?? own));
  const onchange = (/** @type {{ target: HTMLInputElement }} */ { target }) => choose(target.value);
  return field(label, h("select", { value, onchange, "aria-label": label }, items));
}

/** @type {(label: string, control: View) => View} */
export const field = (label, control) => h("label.field", { key: label }, h("span", {}, label), control);

/** @type {(submit: (values: Record<string, string>, form: HTMLFormElement) => void, ...content: Child[]) => View} */
export function form(submit, ...content) {
  /** @type {Props["onsubmit"]} */
  const onsubmit = (event) => {
    event.preventDefault();
    const values = [...new FormData(event.target)].map(([name, value]) => [name, String(value).trim()]);
    submit(Object.fromEntries(values), event.target);
  };
  return h("form.controls", { onsubmit }, content);
}

/** @type {(label: string) => View} */
export const submit = (label) => h("button.primary", { type: "submit" }, label);
