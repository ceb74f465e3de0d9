// A line chart as SVG. Every place is a percentage of the frame, so it fits any width without being measured.

import { h } from "#dom";

/** As many as the style has colours for. */
export const COLOURS = 8;
/** A phone has room for so many labels along an axis. */
const MAX_LABELS = 6;
/** A line with no more points than this shows each. */
const FEW_POINTS = 25;

/** @typedef {(value: number) => number} Scale */

/** @type {(low: number, high: number, most: number, least?: number) => number[]} Round values, `least` or more apart. */
export function ticks(low, high, most, least = 0) {
  const exact = Math.max((high - low) / most, least);
  if (!(exact > 0 && exact < Infinity)) return [low];
  const unit = 10 ** Math.floor(Math.log10(exact));
  const step = unit * ([1, 2, 5].find((times) => times * unit >= exact) ?? 10);
  const first = Math.ceil(low / step - 1e-9);
  const length = Math.floor(high / step + 1e-9) - first + 1;
  return Array.from({ length }, (_, at) => Number(((first + at) * step).toPrecision(12)));
}

/** @type {(low: number, high: number) => Scale} */
const linear = (low, high) => (value) => (high === low ? 50 : (100 * (value - low)) / (high - low));

/** @type {(plot: Plot) => Scale} From the left. */
export function across({ places, marks, scale }) {
  const bent = scale === "logarithmic" ? Math.log : Number;
  const all = [...places, ...marks].map(([x]) => bent(x)).filter(Number.isFinite);
  const place = linear(Math.min(...all), Math.max(...all));
  return (x) => Math.max(0, place(bent(x)));
}

/** @type {(plot: Plot) => [number, string][]} */
function labels({ places, scale }) {
  const [low, high] = [places[0][0], places[places.length - 1][0]];
  const round = scale === "linear" || scale === "dates" ? ticks(low, high, MAX_LABELS, Number(scale === "dates")) : [];
  if (round.length > 1) return round.map((x) => [x, scale === "dates" ? String(x) : brief(x)]);
  return places.filter((_, at) => at % Math.ceil(places.length / (MAX_LABELS - 1)) === 0);
}

/** @type {(value: number) => string} */
const brief = (value) =>
  value.toLocaleString("en", {
    notation: Math.abs(value) >= 100_000 ? "compact" : "standard",
    maximumSignificantDigits: 6,
    useGrouping: false,
  });

/** @type {(plot: Plot, values: (number | null)[]) => [number, number]} */
function extent({ wanted, isShare }, values) {
  const known = [...values, ...(wanted ?? [])].filter((value) => value !== null);
  if (!known.length) return [0, 1];
  const [low, high] = [Math.min(...known), Math.max(...known)];
  if (isShare) return [0, Math.min(1, high * 1.15) || 1];
  const margin = (high - low) / 10 || 1;
  return [low >= 0 ? Math.max(0, low - margin) : low - margin, high + margin];
}

/** @type {(plot: Plot, line: number) => string} */
export function colourOf({ lines }, line) {
  if (lines[line].isEarlier) return "var(--quiet)";
  return `var(--colour-${lines.some((it) => it.isEarlier) ? 0 : line})`;
}

/** @type {(plot: Plot, reading: number) => View} With a cursor at the place that is being read. */
export function drawing(plot, reading) {
  const { places, wanted, marks, isShare } = plot;
  const lines = plot.lines.slice(0, COLOURS);
  // The intervals of several lines would hide one another.
  const banded = lines.length === 1 ? lines[0].figures : [];
  const values = lines.flatMap(({ figures }) => figures.map(([value]) => value));
  const [low, high] = extent(plot, [...values, ...banded.flatMap((figure) => [figure[1], figure[2]])]);
  const [x, y] = [across(plot), linear(high, low)];

  /** @type {(figures: Figure[], which: 0 | 1 | 2) => number[][]} */
  const points = (figures, which) =>
    figures.flatMap((figure, at) => (figure[which] === null ? [] : [[x(places[at][0]), y(figure[which])]]));
  /** @type {(look: string, place: number) => View} */
  const upright = (look, place) => h(`line.${look}`, { x1: `${x(place)}%`, x2: `${x(place)}%`, y2: "100%" });

  const level = (/** @type {number} */ value) => [
    h("line.grid", { x2: "100%", y1: `${y(value)}%`, y2: `${y(value)}%` }),
    h("text.left", { x: -8, y: `${y(value)}%` }, isShare ? `${brief(value * 100)}%` : brief(value)),
  ];
  const label = (/** @type {[number, string]} */ [place, text]) => [
    upright("grid", place),
    h("text.below", { x: `${x(place)}%`, y: "100%", dy: 17 }, text),
  ];
  const mark = (/** @type {[number, string]} */ [place, text], /** @type {number} */ at) => {
    const side = x(place) < 50 ? { dx: 4 } : { dx: -4, "text-anchor": "end" };
    return [upright("mark", place), h("text.mark", { x: `${x(place)}%`, y: 12 + 15 * at, ...side }, text)];
  };
  const stroke = (/** @type {Plot["lines"][0]} */ { figures, isEarlier }, /** @type {number} */ at) =>
    h("polyline", { points: points(figures, 0).join(" "), class: isEarlier && "earlier", color: colourOf(plot, at) });
  const dots = (/** @type {Plot["lines"][0]} */ { figures }, /** @type {number} */ line) =>
    figures.map(([value], at) => {
      if (value === null || (at !== reading && places.length > FEW_POINTS)) return null;
      const centre = { cx: `${x(places[at][0])}%`, cy: `${y(value)}%` };
      return h("circle", { ...centre, r: at === reading ? 4.5 : 2.5, color: colourOf(plot, line) });
    });

  const [top, bottom] = [y(wanted?.[1] ?? high), y(wanted?.[0] ?? low)];
  const band = [...points(banded, 1), ...points(banded, 2).reverse()];
  return h(
    "svg",
    {},
    wanted && h("rect.wanted", { y: `${top}%`, width: "100%", height: `${Math.max(0.5, bottom - top)}%` }),
    ticks(low, high, MAX_LABELS).map(level),
    labels(plot).map(label),
    upright("cursor", places[reading][0]),
    h(
      "svg",
      { viewBox: "0 0 100 100", preserveAspectRatio: "none" },
      h("polygon", { points: band.join(" ") }),
      lines.map(stroke),
    ),
    marks.map(mark),
    lines.map(dots),
  );
}
