// A result that is packed into the file itself.

import { redraw } from "#dom";

/** @type {<T>(element: Element) => Promise<T>} */
function unpack(element) {
  const text = atob(element.textContent);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

/** @type {(packed: HTMLElement) => Promise<Source>} */
export async function savedSource(packed) {
  const [blocks, size] = [document.querySelectorAll("script.details"), Number(packed.dataset.block)];
  /** @type {Map<number, Detail[]>} */
  const unpacked = new Map();
  const load = async (/** @type {number} */ block) => {
    unpacked.set(block, []);
    unpacked.set(block, await unpack(blocks[block]));
    redraw();
  };
  const detail = (/** @type {number} */ at) => {
    const block = Math.floor(at / size);
    if (!unpacked.has(block)) load(block);
    return unpacked.get(block)?.[at % size];
  };
  return { summary: await unpack(packed), detail };
}
