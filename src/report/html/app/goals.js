// Goals: each answer against the range that is wanted, the split of endings, and answers over time.

import { chart } from "#chart";
import { h } from "#dom";
import { COLOURS } from "#plot";
import { badge, bars } from "#widgets";
import { prose } from "#words";

/** @type {(goal: Goal) => Child} */
function gauge({ estimate: { value, low, high }, between, isShare }) {
  if (value === null) return null;
  const known = [value, low, high, ...(between ?? [])].filter((it) => it !== null);
  const [least, greatest] = [Math.min(...known), Math.max(...known)];
  const margin = (greatest - least) / 2 || 1;
  const [left, right] = isShare ? [0, 1] : [least - margin, greatest + margin];
  const place = (/** @type {number} */ it) => Math.min(100, Math.max(0, ((it - left) / (right - left)) * 100));
  /** @type {(selector: string, ends: Range2) => View} */
  const stretch = (selector, ends) => {
    const [from, to] = [place(ends[0] ?? left), place(ends[1] ?? right)];
    return h(selector, { style: `left:${from}%;width:${to - from}%` });
  };
  if (!isShare && !between) return null;
  const parts = [
    between && stretch("i.wanted", between),
    stretch("i.interval", [low, high]),
    stretch("i.point", [value, value]),
  ];
  return h("div.gauge", { "aria-hidden": "true" }, parts);
}

/** @type {(name: string, shares: Bar[]) => Child} One strip for each version, and then each value's figures. */
function split(name, shares) {
  const strip = (/** @type {number} */ version) => {
    const piece = (/** @type {Bar} */ [label, own], /** @type {number} */ at) =>
      h("i", { title: label, style: `width:${own[version] * 100}%;background:var(--colour-${at})` });
    const look = { class: version < shares[0][1].length - 1 && "earlier", "aria-hidden": "true" };
    return h("div.strip", look, shares.slice(0, COLOURS).map(piece));
  };
  return h("div.split", {}, [...shares[0][1].keys()].map(strip), bars(`shares ${name}`, shares, COLOURS));
}

/** @type {(goal: Goal) => View} */
function goalCard(goal) {
  const { name, measure, verdict, words, change, shares, series } = goal;
  const [result, interval, wanted] = words;
  const isMoved = change && change[0] !== "identical" && !shares?.length;
  const isProved = change?.[0] === "changed";
  const shift =
    isMoved &&
    h(
      "p.was",
      {},
      change[2] && [
        h(
          "b.shift",
          {
            class: isProved && (change[2].startsWith("+") ? "up" : "down"),
            title: change[3] && `95% range: ${change[3]}`,
          },
          change[2],
        ),
        " ",
      ],
      `was ${change[1]} `,
      !isProved && badge(change[0]),
    );
  const ranges = [interval && h("span", {}, `95% range ${interval}`), wanted && h("span", {}, `Wanted ${wanted}`)];
  return h(
    "article.card.goal",
    { key: `${measure} ${name}`, class: Boolean(shares?.length) && "broad" },
    h("header", {}, h("h3", {}, name), verdict && badge(verdict)),
    shares?.length
      ? split(name, shares)
      : [
          h("div.result", {}, h("b", {}, result), h("small", {}, measure), shift),
          gauge(goal),
          h("p.quiet.ranges", {}, ranges),
        ],
    series && chart(`series ${name}`, series),
    goal.notes.map((note) => h("p.quiet", {}, prose(note.replace(`"${name}" `, "It ")))),
  );
}

/** @type {(goals: Goal[]) => Child} */
export const goalCards = (goals) =>
  goals.length > 0 && h("section", {}, h("h2", {}, "Goals"), h("div.goals", {}, goals.map(goalCard)));
