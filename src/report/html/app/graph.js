// What leads to what. A node is an event of the latest version or, after those, a variable or a modifier.

import { remembered } from "#dom";
import { titleOf } from "#words";

/** A link between two files joins their chains only if the result is no larger than this. */
const MAX_JOINED = 12;

/** @typedef {{ name: string, file: string, nodes: number[], isLinked: boolean }} Chain */

export class Graph {
  /** @param {Table} table */
  constructor(table) {
    this.table = table;
    this.size = table.firstState + table.states.length;
    /** @type {Edge[][]} */
    this.into = Array.from({ length: this.size }, () => []);
    /** @type {Edge[][]} */
    this.outOf = Array.from({ length: this.size }, () => []);
    for (const edge of table.edges) {
      this.outOf[edge[0]].push(edge);
      this.into[edge[1]].push(edge);
    }
    /** @type {Chain[]} Each file's events that have no link in it are one too. */
    this.chains = this.#findChains();
  }

  /** @type {(node: number) => Row | undefined} */
  row = (node) => (node < this.table.firstState ? this.table.events[node] : undefined);

  /** @type {(node: number) => string} */
  name = (node) => {
    const row = this.row(node);
    return row ? titleOf(row) : this.table.states[node - this.table.firstState];
  };

  /** @type {(node: number) => number[]} */
  neighbours = (node) => [...this.into[node].map(([from]) => from), ...this.outOf[node].map(([, to]) => to)];

  #findChains() {
    const { events, edges, files, firstState } = this.table;
    const groups = Array.from({ length: firstState }, (_, node) => [node]);
    /** @type {(a: number, b: number) => void} */
    const join = (a, b) => {
      const [small, large] = [groups[a], groups[b]].sort((one, other) => one.length - other.length);
      if (small === large) return;
      for (const node of small) {
        large.push(node);
        groups[node] = large;
      }
    };
    const direct = edges.filter(([from, to]) => from < firstState && to < firstState);
    for (const [from, to] of direct) if (events[from].file === events[to].file) join(from, to);
    for (const [from, to, kind] of direct) {
      if (kind === "fires" && groups[from].length + groups[to].length <= MAX_JOINED) join(from, to);
    }
    const [linked, loose] = [new Set(groups.filter((group) => group.length > 1)), new Map()];
    for (const [node, ...others] of new Set(groups)) {
      if (others.length) continue;
      if (!loose.has(events[node].file)) loose.set(events[node].file, []);
      loose.get(events[node].file).push(node);
    }
    /** @type {(nodes: number[], isLinked: boolean) => Chain} */
    const chain = (nodes, isLinked) => {
      nodes.sort((a, b) => a - b);
      // The name goes by the links alone, so that it holds still while the odds move.
      const isInside = (/** @type {Edge} */ [from, to]) => from !== to && groups[from] === groups[to];
      const rank = (/** @type {number} */ node) =>
        this.outOf[node].filter(isInside).length + (this.into[node].some(isInside) ? 0 : nodes.length);
      const root = nodes.reduce((best, node) => (rank(node) > rank(best) ? node : best));
      const file = files[events[root].file];
      const name = isLinked || nodes.length === 1 ? titleOf(events[root]) : `Others in ${file.split(/[/\\]/).at(-1)}`;
      return { name, file, nodes, isLinked };
    };
    return [...[...linked].map((it) => chain(it, true)), ...[...loose.values()].map((it) => chain(it, false))];
  }

  /** @type {(from: number, to: number) => Edge[] | null} One with the fewest links. */
  path(from, to) {
    /** @type {Map<number, Edge | null>} */
    const reached = new Map([[from, null]]);
    for (const node of reached.keys()) {
      for (const edge of this.outOf[node]) if (!reached.has(edge[1])) reached.set(edge[1], edge);
    }
    if (!reached.has(to)) return null;
    const steps = [];
    for (let edge = reached.get(to); edge; edge = reached.get(edge[0])) steps.push(edge);
    return steps.reverse();
  }

  /** @type {(node: number) => number[]} It, all that leads to it, and all that it leads to: the nearest first. */
  around(node) {
    const distances = new Map([[node, 0]]);
    for (const [links, end] of /** @type {const} */ ([
      [this.outOf, 1],
      [this.into, 0],
    ])) {
      const reached = new Map([[node, 0]]);
      for (const [near, distance] of reached) {
        for (const edge of links[near]) if (!reached.has(edge[end])) reached.set(edge[end], distance + 1);
      }
      for (const [far, distance] of reached) distances.set(far, Math.min(distance, distances.get(far) ?? distance));
    }
    return [...distances].sort((a, b) => a[1] - b[1]).map(([far]) => far);
  }
}

export const graphOf = remembered((/** @type {Table} */ table) => new Graph(table));
