// Lays a graph out in layers, after Sugiyama. It runs in the page, as a reader can ask for any part of a mod's graph.

const SWEEPS = 8;
/** The room that a link takes where it passes through a layer. */
const LINK_BREADTH = 7;

/** @typedef {{ layer: number, at: number, breadth: number, before: Slot[], after: Slot[] }} Slot */

/** @type {(count: number, links: number[][]) => number[]} Each node's layer. A link that closes a circle runs back. */
function layersOf(count, links) {
  /** @type {number[][]} */
  const targets = Array.from({ length: count }, () => []);
  for (const [from, to] of links) targets[from].push(to);
  const [seen, finished] = [new Set(), /** @type {number[]} */ ([])];
  const visit = (/** @type {number} */ node) => {
    if (seen.has(node)) return;
    seen.add(node);
    targets[node].forEach(visit);
    finished.push(node);
  };
  const led = new Set(links.map(([, to]) => to));
  for (const node of targets.keys()) if (!led.has(node)) visit(node);
  for (const node of targets.keys()) visit(node);
  const order = new Map(finished.map((node, at) => [node, at]));
  const onward = targets.map((own, node) => own.filter((to) => Number(order.get(to)) < Number(order.get(node))));
  const layers = targets.map(() => 0);
  for (const node of finished.toReversed()) {
    for (const to of onward[node]) layers[to] = Math.max(layers[to], layers[node] + 1);
  }
  // What nothing leads to moves up to what it leads to.
  for (const node of finished) {
    if (!layers[node] && onward[node].length) layers[node] = Math.min(...onward[node].map((to) => layers[to])) - 1;
  }
  return layers;
}

/** @type {(layers: number[], links: number[][]) => (link: number[]) => boolean} It runs back, or others imply it. */
function clutterTest(layers, links) {
  const onward = links.filter(([from, to]) => layers[from] < layers[to]).sort((a, b) => layers[b[0]] - layers[a[0]]);
  // A bit for each node that it leads to: at all, and by way of another.
  const [reached, beyond] = [layers.map(() => 0n), layers.map(() => 0n)];
  for (const [from, to] of onward) {
    beyond[from] |= reached[to];
    reached[from] |= reached[to] | (1n << BigInt(to));
  }
  return ([from, to]) => layers[from] >= layers[to] || Boolean((beyond[from] >> BigInt(to)) & 1n);
}

/** @type {(layer: Slot[], wishes: number[]) => void} As near their wishes as order and room allow, by pooling. */
function place(layer, wishes) {
  /** @type {{ sum: number, count: number }[]} */
  const pools = [];
  let taken = 0;
  const offsets = layer.map(({ breadth }) => {
    taken += breadth;
    return taken - breadth / 2;
  });
  for (const [at, wish] of wishes.entries()) {
    const pool = { sum: wish - offsets[at], count: 1 };
    for (let last = pools.at(-1); last && last.sum / last.count > pool.sum / pool.count; last = pools.at(-1)) {
      pool.sum += last.sum;
      pool.count += last.count;
      pools.pop();
    }
    pools.push(pool);
  }
  const shifts = pools.flatMap(({ sum, count }) => Array(count).fill(sum / count));
  for (const [at, slot] of layer.entries()) slot.at = shifts[at] + offsets[at];
}

/**
 * Each node's layer and its place across the layers, and the same for each point that a link passes through. A link is
 * its two nodes, and 1 if it is minor. A minor link that would only clutter the picture gets no route.
 * @type {(count: number, links: number[][], breadth: number) => { nodes: Slot[], routes: Slot[][], size: number[] }}
 */
export function layOut(count, links, breadth) {
  /** @type {Slot[][]} */
  const layers = [];
  /** @type {(layer: number, breadth: number) => Slot} */
  const add = (layer, breadth) => {
    const slot = { layer, at: 0, breadth, before: [], after: [] };
    layers[layer] ??= [];
    layers[layer].push(slot);
    return slot;
  };
  const depths = layersOf(count, links);
  const [nodes, isClutter] = [depths.map((layer) => add(layer, breadth)), clutterTest(depths, links)];
  const routes = links.map(([from, to, isMinor]) => {
    if (isMinor && isClutter([from, to])) return [];
    const [first, last] = [nodes[from], nodes[to]].sort((a, b) => a.layer - b.layer);
    const route = [first];
    for (let layer = first.layer + 1; layer <= last.layer; layer++) {
      const [previous, slot] = [route[route.length - 1], layer < last.layer ? add(layer, LINK_BREADTH) : last];
      previous.after.push(slot);
      slot.before.push(previous);
      route.push(slot);
    }
    return first === nodes[from] ? route : route.reverse();
  });
  const filled = layers.filter(Boolean);
  for (const layer of filled) place(layer, Array(layer.length).fill(0));
  for (let sweep = 0; sweep <= SWEEPS; sweep++) {
    for (const layer of sweep % 2 ? filled.toReversed() : filled) {
      const wish = (/** @type {Slot} */ slot) => {
        const own = sweep % 2 ? slot.after : slot.before;
        const pulls = sweep < SWEEPS - 1 && own.length ? own : [...slot.before, ...slot.after];
        return pulls.length ? pulls.reduce((sum, other) => sum + other.at, 0) / pulls.length : slot.at;
      };
      const wishes = new Map(layer.map((slot) => [slot, wish(slot)]));
      const wishOf = (/** @type {Slot} */ slot) => Number(wishes.get(slot));
      layer.sort((a, b) => wishOf(a) - wishOf(b));
      place(layer, layer.map(wishOf));
    }
  }
  const least = Math.min(...filled.map(([first]) => first.at - first.breadth / 2));
  for (const slot of filled.flat()) slot.at -= least;
  const most = Math.max(...filled.map((layer) => layer[layer.length - 1]).map((last) => last.at + last.breadth / 2));
  return { nodes, routes, size: [layers.length, most] };
}
