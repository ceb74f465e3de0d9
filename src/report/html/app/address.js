// All that a reader has chosen is in the address, after the #, so links, Back and reloading work, even from a file.

import { redraw } from "#dom";

/** Browsers ignore a page that changes its address much more often. */
const WRITE_EVERY_MS = 100;

/** @typedef {Record<string, string | number | string[] | null>} Changes */

let current = new URLSearchParams(location.hash.slice(1));
let [writtenAt, timer] = [-Infinity, 0];

addEventListener("hashchange", () => {
  clearTimeout(timer);
  const next = new URLSearchParams(location.hash.slice(1));
  if (next.get("view") !== current.get("view")) scrollTo(0, 0);
  current = next;
  redraw();
});

/** @type {(name: string) => string} */
export const chosen = (name) => current.get(name) ?? "";
/** @type {(name: string) => string[]} */
export const allChosen = (name) => current.getAll(name);

/** @type {(changes: Changes) => string} This address, with some changes. */
export function link(changes) {
  const next = new URLSearchParams(current);
  for (const [name, values] of Object.entries(changes)) {
    next.delete(name);
    for (const value of [values].flat()) if (value !== null && value !== "") next.append(name, String(value));
  }
  return `#${next}`;
}

/** @type {(changes: Changes) => void} A step that Back undoes. */
export function go(changes) {
  location.hash = link(changes);
}

/** @type {(changes: Changes) => void} Typing and dragging, which leave no trail. */
export function amend(changes) {
  current = new URLSearchParams(link(changes).slice(1));
  const write = () => {
    writtenAt = performance.now();
    history.replaceState(null, "", `#${current}`);
  };
  clearTimeout(timer);
  if (performance.now() - writtenAt > WRITE_EVERY_MS) write();
  else timer = setTimeout(write, WRITE_EVERY_MS);
  redraw();
}

/** What belongs to the event that is open. */
export const NO_EVENT = { event: null, tab: null, campaign: null, all: null, want: null, by: null, whom: null };

/** @type {(id: string) => string} */
export const eventLink = (id) => link({ ...NO_EVENT, event: id });
