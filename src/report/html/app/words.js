// Figures come in words from the program. These are for the few that the page works out itself.

import { h } from "#dom";

/** @type {(value: number, decimals: number) => string} An exact half goes to the even digit, as in the terminal. */
function fixed(value, decimals) {
  const scaled = value * 10 ** decimals;
  const isHalf = Number.isInteger(value * 8) && scaled % 1 === 0.5;
  return (isHalf ? (2 * Math.round(scaled / 2)) / 10 ** decimals : value).toFixed(decimals);
}

/** @type {(share: number | null) => string} As the terminal writes it. */
export function percent(share) {
  if (share === null) return "-";
  if (share === 0 || share === 1) return `${share * 100}%`;
  if (share < 0.00005) return "<0.01%";
  if (share >= 0.99995) return ">99.99%";
  return `${fixed(share * 100, share < 0.001 || share >= 0.999 ? 2 : 1)}%`;
}

/** @type {(count: number) => string} */
export const grouped = (count) => count.toLocaleString("en");
/** @type {(count: number, noun: string) => string} */
export const countOf = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
/** @type {(text: string) => string} */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @type {(sentence: string) => Child} Sets what stands between backticks as code. */
export const prose = (sentence) => sentence.split("`").map((part, at) => (at % 2 ? h("code", {}, part) : part));

/** @type {Record<string, string>} Letters that Unicode does not take apart. */
const PLAIN = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ð: "d", þ: "th", ı: "i", "’": "'" };

/** @type {(text: string) => string} Without case or accents. */
export const folded = (text) =>
  text
    .toLowerCase()
    .normalize("NFKD")
    .replace(/\p{M}|[ßæœøłđðþı’]/gu, (letter) => PLAIN[letter] ?? "");

export const { compare: alphabetically } = new Intl.Collator("en", { numeric: true });

/** @type {(row: Row) => string} */
export const titleOf = (row) => row.title ?? row.id;
