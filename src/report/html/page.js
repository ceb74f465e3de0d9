"use strict";
// A mod's text only ever reaches the page through text nodes and attribute values, never as markup.

const packed = Uint8Array.from(atob(document.getElementById("data").textContent), (byte) => byte.charCodeAt(0));
const unpacked = new Response(new Response(packed).body.pipeThrough(new DecompressionStream("deflate"))).json();
const dialog = document.getElementById("detail");
const SVG_TAGS = new Set(["svg", "line", "rect", "text", "polyline"]);

/** @type {(tag: string, attributes: Record<string, string | number>, ...children: (Node | string)[]) => Element} */
function make(tag, attributes, ...children) {
  const element = SVG_TAGS.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** For the round values of an axis. All other figures come already in words. @type {(value: number) => string} */
const plain = (value) => String(+value.toPrecision(12));
/** @type {(share: number) => string} */
const percent = (share) => `${plain(share * 100)}%`;

/** Sets what stands between backticks as code. @type {(sentence: string) => (Node | string)[]} */
const prose = (sentence) => sentence.split("`").map((part, index) => (index % 2 ? make("code", {}, part) : part));

/** Round values between two ends. @type {(low: number, high: number, most: number) => number[]} */
function ticks(low, high, most) {
  const unit = 10 ** Math.floor(Math.log10((high - low) / most));
  const step = unit * [1, 2, 5, 10].find((times) => (high - low) / (unit * times) <= most);
  const first = Math.ceil(low / step - 1e-9);
  return Array.from({ length: Math.floor(high / step + 1e-9) - first + 1 }, (_, index) => (first + index) * step);
}

/**
 * @typedef {{ x: number, y: number, low?: number, high?: number }} Point
 * @type {(spec: { width: number, label: string, lines: Point[][], range: number[], format: (y: number) => string,
 *                 doubling?: boolean, band?: number[], marks?: [number, string][] }) => Element}
 */
function chart({ width, label, lines, range: [bottom, top], format, doubling, band, marks = [] }) {
  const [height, left, right, above, below] = [220, 56, 20, 30, 24];
  const xs = lines.flat().map((point) => point.x);
  const scale = doubling ? Math.log2 : (x) => x;
  const [first, last] = [Math.min(...xs), Math.max(...xs)];
  const px = (x) => left + ((scale(x) - scale(first)) / (scale(last) - scale(first))) * (width - left - right);
  const py = (y) => height - below - ((Math.min(top, Math.max(bottom, y)) - bottom) / (top - bottom)) * (height - above - below);
  const svg = make("svg", { class: "chart", width, height, viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label });
  const line = (x1, y1, x2, y2, kind = "") => svg.append(make("line", { x1, y1, x2, y2, class: kind }));
  const text = (x, y, anchor, words) => svg.append(make("text", { x, y, "text-anchor": anchor }, words));

  if (band) svg.append(make("rect", { x: left, y: py(band[1]), width: width - left - right, height: py(band[0]) - py(band[1]) }));
  for (const y of ticks(bottom, top, 5)) {
    line(left, py(y), width - right, py(y));
    text(left - 6, py(y) + 4, "end", format(y));
  }
  const columns = doubling ? xs.filter((_, index) => index % 2 === 0) : ticks(first, last, width / 80);
  for (const x of columns) text(px(x), height - 6, "middle", plain(doubling ? +x.toPrecision(2) : x));
  marks.forEach(([x, words], index) => {
    line(px(x), 14 + 13 * index, px(x), height - below, "mark");
    text(px(x), 11 + 13 * index, px(x) < width / 2 ? "start" : "end", words);
  });
  lines.forEach((points, index) => {
    const known = points.filter((point) => point.y !== null);
    const kind = index < lines.length - 1 ? "earlier" : "";
    svg.append(make("polyline", { class: kind, points: known.map((point) => `${px(point.x)},${py(point.y)}`).join(" ") }));
    for (const { x, low, high } of known) if (low != null && high != null) line(px(x), py(low), px(x), py(high), "error");
  });
  return svg;
}

/** @type {(rows: [string, number[], string][]) => Element} Each row is a name, its shares, and a caption. */
function bars(rows) {
  const list = make("div", { class: "bars" });
  for (const [name, shares, caption] of rows) {
    const bar = (share, index) => make("i", { class: index < shares.length - 1 ? "earlier" : "", style: `width:${share * 100}%` });
    list.append(make("span", {}, name), make("span", {}, ...shares.map(bar)), make("span", { class: "number" }, caption));
  }
  return list;
}

/** @type {(id: string) => Promise<void>} */
async function openEvent(id) {
  const data = await unpacked;
  const event = data.events.find((event) => event.id === id);
  const body = make("div", {}, make("h2", {}, event.title ?? event.id));
  body.append(make("p", { class: "quiet" }, [event.id, `${event.file}:${event.line}`, event.grade].filter(Boolean).join(" · ")));
  for (const note of event.notes) body.append(make("p", { class: "finding" }, ...prose(note)));
  const part = (heading, content) => body.append(make("h3", {}, heading), content);

  const highest = Math.max(0, ...event.curves.flat()) / data.campaigns;
  if (highest > 0) {
    const lines = event.curves.map((curve, side) => curve.map((count, index) => ({ x: data.years[side][index], y: count / data.campaigns })));
    const label = `Chance of having happened, by year${lines.length > 1 ? " (dashed: before)" : ""}`;
    const width = Math.min(786, document.documentElement.clientWidth - 50);
    part(label, chart({ width, label, lines, range: [0, Math.min(1, highest * 1.25)], format: percent }));
    if (event.options.length) part("Options", bars(event.options));
    const [heading, nations] = event.nations;
    if (nations.length) part(heading, bars(nations.map(([name, figures]) => [data.nations[name], ...data.figures[figures]])));
  }
  for (const [heading, ids] of [["Comes from", event.from], ["Leads to", event.to]]) {
    const link = (other) => make("button", { class: "event", type: "button", "data-event": other }, other);
    if (ids.length) part(heading, make("div", { class: "links" }, ...ids.map(link)));
  }
  if (event.graph !== null) {
    const web = document.getElementById(`web${event.graph}`).cloneNode(true);
    web.removeAttribute("id");
    for (const node of web.querySelectorAll("g")) node.classList.toggle("here", node.dataset.event === id);
    body.append(make("div", { class: "wide tall" }, web));
  }
  for (const [heading, source] of event.sources) part(heading, make("pre", {}, source));
  dialog.replaceChildren(make("button", { class: "close", type: "button" }, "Close"), body);
  if (!dialog.open) dialog.showModal();
  body.querySelector(".here")?.scrollIntoView({ block: "center", inline: "center" });
  dialog.scrollTop = 0;
}

document.addEventListener("click", ({ target }) => {
  const link = target.closest("[data-event]");
  if (link) openEvent(link.dataset.event);
  else if (target === dialog || target.closest(".close")) dialog.close();
});

const table = document.getElementById("events");
if (table) {
  const rows = [...table.tBodies[0].rows];
  const words = new Map(rows.map((row) => [row, row.cells[0].textContent.toLowerCase()]));
  document.getElementById("search").addEventListener("input", ({ target }) => {
    const wanted = target.value.toLowerCase().split(/\s+/);
    for (const [row, text] of words) row.hidden = !wanted.every((word) => text.includes(word));
    document.getElementById("count").textContent = `${rows.filter((row) => !row.hidden).length} shown`;
  });
  const headings = [...table.tHead.rows[0].cells];
  const { compare } = new Intl.Collator(undefined, { numeric: true });
  headings.forEach((heading, column) => heading.addEventListener("click", () => {
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of headings) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const order = (a, b) => ("key" in a.dataset ? a.dataset.key - b.dataset.key : compare(a.textContent, b.textContent));
    rows.sort((a, b) => sign * order(a.cells[column], b.cells[column]));
    const sorted = document.createElement("tbody");
    table.tBodies[0].replaceChildren();
    for (const row of rows) sorted.append(row);
    table.tBodies[0].replaceWith(sorted);
  }));
}

/** @type {(spec: { name: string, isShare: boolean, wanted: (number | null)[], marks: [number, string][], curve: object }) => void} */
function plot({ name, isShare, wanted, marks, curve }) {
  const points = curve.points.map(([x, { value, low, high }]) => ({ x, y: value, low, high }));
  const values = [...points.map((point) => point.y), ...wanted].filter((value) => value !== null);
  const [least, greatest] = [Math.min(...values), Math.max(...values)];
  const margin = (greatest - least) / 10 || 1;
  const range = isShare ? [Math.max(0, least - margin), Math.min(1, greatest + margin)] : [least - margin, greatest + margin];
  const figure = document.getElementById("plots").appendChild(make("div", {}, make("h3", {}, name)));
  figure.append(
    chart({
      width: Math.min(520, document.documentElement.clientWidth - 32), label: name, lines: [points], range, doubling: true,
      format: isShare ? percent : plain, band: [wanted[0] ?? range[0], wanted[1] ?? range[1]], marks,
    }),
    make("p", { class: "quiet" }, `${curve.knob}.${curve.unit}`),
  );
}

unpacked.then((data) => data.plots?.forEach(plot));
