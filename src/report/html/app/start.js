// With nothing open: the examples, and the folders of this computer.

import { chosen, go, link } from "#address";
import { h, redraw } from "#dom";
import { banner } from "#page";
import { call, lookUp, messageOf } from "#server";
import { refresh } from "#session";
import { button, card, field, form, problem, shortened } from "#widgets";

let failure = "";

/** @type {(path: string, example: boolean) => Promise<void>} */
async function open(path, example) {
  failure = await call({ call: "open", path, example }).then(() => "", messageOf);
  if (!failure) location.hash = "";
  await refresh();
  redraw();
}

function picker() {
  /** @type {{ reply?: Listing, error?: string }} */
  const { reply: listing, error } = lookUp("folder", { call: "list", path: chosen("folder") });
  const folder = (/** @type {string[]} */ [name, path]) =>
    h("li", { key: path }, h("a", { href: link({ folder: path }) }, name));
  const file = (/** @type {string[]} */ [name, path]) =>
    h(
      "li",
      { key: path },
      button(`Open ${name}`, () => open(path, false)),
    );
  const up = listing?.parent ? [["↑ Up", listing.parent]] : [];
  const items = [
    ...up.map(folder),
    ...(listing?.files.map(file) ?? []),
    ...(listing?.folders.map(([name, path]) => folder([`${name}/`, path])) ?? []),
  ];
  const [shown, rest] = shortened(`folder ${listing?.path}`, items, 200);
  const path = h("input", {
    key: listing?.path,
    name: "folder",
    size: 60,
    spellcheck: "false",
    defaultValue: listing?.path ?? "",
  });
  return card(
    "Your own mod",
    h("p.quiet", {}, "Go to the mod's folder, or paste its path."),
    // Windows puts quotes round a path that is copied.
    form(
      ({ folder }) => go({ folder: folder.replace(/^"(.*)"$/, "$1") }),
      field("Folder", path),
      h("button", { type: "submit" }, "Go"),
      listing && !error && button("Open this folder", () => open(listing.path, false), { class: "primary" }),
    ),
    h("ul.inline.shortcuts", { "aria-label": "Usual places" }, listing?.shortcuts.map(folder)),
    (error || failure) && problem(error || failure),
    h("ul.folders", {}, shown),
    rest,
  );
}

/** @type {(examples: NonNullable<ServerState["examples"]>) => Child} */
export function startPage(examples) {
  document.title = "portent";
  const example = (/** @type {typeof examples[0]} */ { path, name, about }) =>
    h(
      "button.card.example",
      { type: "button", onclick: () => open(path, true) },
      h("b", {}, name),
      h("span", {}, about),
    );
  return [
    banner(
      "portent",
      h("div.about", {}, h("p", {}, "Plays a mod's events through thousands of campaigns, and shows you the odds.")),
    ),
    h(
      "div.frame",
      {},
      h("main", { tabindex: -1 }, h("h2", {}, "Try an example"), h("div.goals", {}, examples.map(example)), picker()),
    ),
  ];
}
