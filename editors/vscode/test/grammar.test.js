// Runs the grammar through the tokenizer that VS Code itself uses.

const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const oniguruma = require("vscode-oniguruma");
const textmate = require("vscode-textmate");

const read = (name) => fs.readFileSync(path.join(__dirname, name), "utf8");
const onigLib = oniguruma.loadWASM(fs.readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm"))).then(() => oniguruma);
const loading = new textmate.Registry({ onigLib, loadGrammar: async () => JSON.parse(read("../grammar.json")) }).loadGrammar("source.portent");

/** Each piece of the text that is not blank, with its innermost scope. */
async function pieces(text) {
  const grammar = await loading;
  let state = textmate.INITIAL;
  return text.split("\n").flatMap((line) => {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
    state = ruleStack;
    const scoped = tokens.map((it) => [line.slice(it.startIndex, it.endIndex).trim(), it.scopes.at(-1).replace(".portent", "")]);
    return scoped.filter(([piece]) => piece);
  });
}

for (const [text, piece, scope] of [
  ["decision { }", "decision", "storage.type"],
  ["mtth = { years = 1.5e3 }", "1.5e3", "constant.numeric"],
  ["when = { weight == 2 }", "when", "entity.name.tag"],
  ["when = { weight == 2 }", "weight", "variable.other"],
  ["world.days = 2", "days", "variable.other"],
  ["if not(android) { }", "not", "keyword.operator.wordlike"],
  ["if not(android) { }", "android", "variable.other"],
  ["größe2 += 1", "größe2", "variable.other"],
  ["недовольство -= 1", "недовольство", "variable.other"],
  ['arctic.visited("Sound")', "visited", "entity.name.function"],
  ['title = L__"KEY"', "L__", "storage.type.localized"],
  ['text = "a // b"', "a // b", "string.quoted.double"],
  ['text = "a \\" b" // c', "// c", "comment.line.double-slash"],
  ['text = "never closed\nunrest', "unrest", "variable.other"],
  ["/* one\nif two\n*/ if", "if two", "comment.block"],
  ["/* one\nif two\n*/ if", "if", "keyword.control"],
  ["const war.peace = 0.05", "war.peace", "variable.other.constant"],
  ["function hates(other: nation) for ruler { true }", "function", "storage.type"],
  ["function hates(other: nation) for ruler { true }", "other", "variable.parameter"],
  ["function hates(other: nation) for ruler { true }", "ruler", "entity.name.type"],
  ["procedure offend(by: number) { }", "by", "variable.parameter"],
  ["hook alarm", "alarm", "entity.name.function"],
  ["on year for ruler { }", "for", "keyword.control"],
  ["daily world { }", "daily", "storage.type"],
  ["{ for = ruler  takes = [foe: nation] }", "for", "entity.name.tag"],
  ["let heir = create ruler { }", "let", "storage.type"],
  ["let heir = create ruler { }", "create", "keyword.control"],
  ["oneOf allies where army > 1 by army { }", "where", "keyword.control"],
  ["oneOf allies where army > 1 by army { }", "by", "keyword.control"],
  ["draw { weight 3 { } }", "weight", "keyword.control"],
  ["with foe { raise alarm }", "with", "keyword.control"],
  ["with foe { raise alarm }", "alarm", "entity.name.function"],
  ['title = "The {foe:adjective} fleet"', "{foe:adjective}", "constant.other.placeholder"],
  ['title = "{{foe}"', "foe}", "string.quoted.double"],
  // The newer words are plain names outside their own places.
  ...["let", "const", "function", "with", "while", "raise", "create", "draw", "by", "on"].flatMap((word) => [
    [`${word} = 1`, word, "variable.other"],
    [`if ${word} and x { y = ${word}  z = 1 }`, word, "variable.other"],
  ]),
]) {
  test(`${piece} in ${JSON.stringify(text)}`, async () => assert.equal(new Map(await pieces(text)).get(piece), scope));
}

test("the manual's scripts have every field coloured, and only punctuation left plain", async () => {
  const blocks = [...read("../../../docs/language.md").matchAll(/```events.*\n([^`]*)```/g)].map((match) => match[1]);
  const all = await pieces(blocks.join(""));
  const assigned = all.filter(([, scope], index) => scope === "variable.other" && all[index + 1][0] === "=");
  // These are the author's own variables and arguments. Any other name would be a field that the grammar lacks.
  assert.deepEqual([...new Set(assigned.map(([name]) => name))].sort(), ["age", "foe", "name", "ruler", "sum", "tension", "us"]);
  assert.deepEqual(all.filter(([piece, scope]) => scope === "source" && /[^\s{}[\](),.:]/.test(piece)), []);
});
