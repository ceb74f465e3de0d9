// The view of what leads to what: one chain, all that surrounds one event, or the path between two.

import { chosen, go } from "#address";
import { diagram } from "#diagram";
import { h } from "#dom";
import { eventNamed, filterBar, matching, rowsOf } from "#filters";
import { graphOf } from "#graph";
import { card, eventName, field, form, select, shortened, submit } from "#widgets";
import { countOf, titleOf } from "#words";

/** A mod with no more nodes than this can be drawn whole. */
const SMALL = 80;
/** So many are drawn at first: of a chain, of what surrounds an event, and of a chain's neighbours. */
const [FEW_OF_CHAIN, FEW_AROUND, FEW_OUTSIDE] = [400, 30, 16];
const SUGGESTIONS = 12;
const NO_PICTURE = { chain: null, around: null, from: null, to: null };

/** @typedef {import("#graph").Graph} Graph */

/** @type {(graph: Graph, node: number) => Child} */
export function nodeName(graph, node) {
  const row = graph.row(node);
  return row ? eventName(row) : h("code", {}, graph.name(node));
}

/** @type {(edge: Edge) => string} */
export const linkWords = ([, , kind, via]) =>
  kind === "fires" ? `fires${via && ` with “${via}”`}` : `opens the way${via && ` through ${via}`}`;

/** @type {(graph: Graph) => Child} */
function path(graph) {
  const ends = [chosen("from"), chosen("to")];
  const [from, to] = ends.map((text) => eventNamed(graph.table, text));
  if (from === undefined || to === undefined) {
    return h("p.note", { role: "status" }, `No event is called “${ends[from === undefined ? 0 : 1]}”.`);
  }
  const steps = graph.path(from, to);
  if (!steps) {
    const reversed = graph.path(to, from) && " There is a path the other way round.";
    return h(
      "p.note",
      { role: "status" },
      "No link leads from ",
      nodeName(graph, from),
      " to ",
      nodeName(graph, to),
      ".",
      reversed,
    );
  }
  const step = (/** @type {Edge} */ edge) => h("li", {}, h("small", {}, linkWords(edge)), nodeName(graph, edge[1]));
  return card(
    `From ${graph.name(from)} to ${graph.name(to)}, in ${countOf(steps.length, "link")}`,
    diagram(graph, { name: ends.join(" "), nodes: [from, ...steps.map((edge) => edge[1])] }),
    h("ol.path", {}, h("li", {}, nodeName(graph, from)), steps.map(step)),
  );
}

/** @type {(graph: Graph, name: string) => Child} */
function surroundings(graph, name) {
  const state = graph.table.states.findIndex((own) => name === `state ${own}`);
  const here = state < 0 ? rowsOf(graph.table).places.get(name) : graph.table.firstState + state;
  if (here === undefined || (state < 0 && !graph.row(here))) return h("p.note", {}, `No event is called “${name}”.`);
  const [nodes, rest] = shortened(`around ${name}`, graph.around(here), FEW_AROUND);
  return card(`Before and after ${graph.name(here)}`, diagram(graph, { name: `around ${name}`, nodes, here }), rest);
}

/** @type {(graph: Graph, chain: import("#graph").Chain) => Child} */
function oneChain(graph, chain) {
  const name = `chain ${chain.nodes[0]}`;
  // If it has to be cut, what is kept hangs together.
  const [members, order] = [new Set(chain.nodes), new Set(chain.nodes.slice(0, 1))];
  for (const node of order) for (const other of graph.neighbours(node)) if (members.has(other)) order.add(other);
  const [own, rest] = shortened(name, [...new Set([...order, ...members])], FEW_OF_CHAIN);
  const outside = [...new Set(own.flatMap(graph.neighbours))].filter((node) => !members.has(node));
  const [faint, others] = shortened(`${name} outside`, outside, FEW_OUTSIDE);
  return card(
    chain.name,
    h(
      "p.quiet",
      {},
      `${countOf(members.size, "event")} from ${chain.file}.`,
      outside.length > 0 && " Pale boxes belong to other chains.",
    ),
    diagram(graph, { name, nodes: [...own, ...faint], faint: new Set(faint) }),
    rest,
    others && h("div.inline", {}, "Pale boxes:", others),
  );
}

/** @type {(table: Table) => Child} */
export function chainsView(table) {
  const [graph, wanted] = [graphOf(table), new Set(matching(table))];
  const chains = graph.chains.filter((it) => it.isLinked && it.nodes.some((node) => wanted.has(node)));
  // What is drawn unasked is a focus tree, or else a chain that fits on a screen or two.
  const isReadable = (/** @type {number[]} */ nodes) =>
    nodes.length <= FEW_AROUND || graph.row(nodes[0])?.kind === "focus";
  const seen = (/** @type {typeof chains[0]} */ { nodes }) =>
    isReadable(nodes) ? nodes.filter((node) => graph.row(node)?.first).length : 0;
  chains.sort((a, b) => b.nodes.length - a.nodes.length || a.nodes[0] - b.nodes[0]);
  const named = rowsOf(table).places.get(chosen("chain")) ?? -1;
  const linked = [...graph.into.keys()].filter((node) => graph.neighbours(node).some((other) => other !== node));
  const isSmall = linked.length > 0 && linked.length <= SMALL && wanted.size === table.events.length;
  const liveliest = () => chains.toSorted((a, b) => seen(b) - seen(a))[0];
  const chain = graph.chains.find((it) => it.nodes.includes(named)) ?? (isSmall ? undefined : liveliest());
  const idOf = (/** @type {typeof chains[0]} */ it) => table.events[it.nodes[0]].id;
  const options = chains.map((it) => [idOf(it), `${it.name} (${it.nodes.length}), ${it.file.split(/[/\\]/).at(-1)}`]);
  const isPath = chosen("from") && chosen("to");
  const isOther = isPath || chosen("around");
  const first = isOther ? [["-", "Choose a chain"]] : [];
  const choose = (/** @type {string} */ id) => go({ ...NO_PICTURE, chain: id });

  /** @type {(name: string, label: string) => Child} */
  const end = (name, label) => {
    /** @type {Props["oninput"]} */
    const oninput = ({ target }) => {
      const rows = rowsOf(table)
        .search(target.value)
        .slice(0, SUGGESTIONS)
        .map((at) => table.events[at]);
      target.list?.replaceChildren(...rows.map((row) => new Option(titleOf(row), row.id)));
    };
    const props = { name, list: `${name}-events`, required: true, placeholder: "Title or id", autocomplete: "off" };
    return [
      field(label, h("input", { ...props, defaultValue: chosen(name), oninput })),
      h("datalist", { id: `${name}-events` }),
    ];
  };
  let picture;
  if (isPath) picture = path(graph);
  else if (isOther) picture = surroundings(graph, chosen("around"));
  else if (chain) picture = oneChain(graph, chain);
  else if (isSmall) picture = card("What leads to what", diagram(graph, { name: "all", nodes: linked }));
  else picture = h("p.note", {}, "None of these events is part of a chain.");
  return [
    filterBar(table, ["nation", "file", "kind"]),
    h(
      "div.controls",
      {},
      select(
        "Chain",
        isOther ? "-" : chain ? idOf(chain) : "",
        [...first, ...(isSmall ? [["", "The whole mod"]] : []), ...options],
        choose,
      ),
      form(
        ({ from, to }) => go({ ...NO_PICTURE, from, to }),
        end("from", "Path from"),
        end("to", "Path to"),
        submit("Find the path"),
      ),
    ),
    picture,
  ];
}
