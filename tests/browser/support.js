// Chromium, and a portent for it to show. PORTENT names the program, and CHROMIUM the browser if it is not on the PATH.
// With FRESH set, pages take their scripts and style from the source tree, so an edit to those needs no build.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath, pathToFileURL } from "node:url";
import axe from "axe-core";
import { chromium } from "playwright-core";

const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? onPath.find(existsSync) });

export const scratch = mkdtempSync(join(tmpdir(), "portent-"));
export const inRepository = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
export const EXAMPLE = inRepository("scenarios/1848.toml");
export const DARK_PHONE = { viewport: { width: 375, height: 700 }, colorScheme: "dark", hasTouch: true };

export async function cleanUp() {
  await browser.close();
  rmSync(scratch, { recursive: true });
}

export const portent = (...words) =>
  execFileSync(process.env.PORTENT, words, { cwd: scratch, encoding: "utf8", maxBuffer: 1 << 30, stdio: "pipe" });

/** The small Victoria 2 mod, with events that spam, or wait for a misspelt flag, an unknown key and the game. */
export function faultyMod() {
  cpSync(inRepository("mods/three_rivers"), join(scratch, "faulty"), { recursive: true });
  const event = (id, title, trigger, effect) =>
    `country_event = { id = ${id} title = "${title}" trigger = { ${trigger} } mean_time_to_happen = { months = 1 }
       option = { name = "Yes" ${effect} } option = { name = "No" } }\n`;
  const texts = [
    event(9001, "Endless Petitions", "", "prestige = 1 set_country_flag = petitioned"),
    event(9002, "The Answer", "has_country_flag = petitoned", ""),
    event(9003, "Moonlight", "moon_is_full = 1", ""),
    event(9004, "The Blockade", "blockade = 0.9", ""),
  ];
  writeFileSync(join(scratch, "faulty/events/Faults.txt"), texts.join(""));
  return "faulty";
}

/** Answers a request for a page with that page, but for its scripts and its style. */
async function freshen(route) {
  const [url, app] = [route.request().url(), inRepository("src/report/html/app")];
  const page = url.startsWith("file:") ? readFileSync(new URL(url), "utf8") : await (await route.fetch()).text();
  const files = (ending) => readdirSync(app).filter((name) => name.endsWith(ending));
  const read = (name, encoding) => readFileSync(join(app, name), encoding);
  const modules = files(".js").map((it) => [
    `#${it.slice(0, -3)}`,
    `data:text/javascript;base64,${read(it, "base64")}`,
  ]);
  const style = files(".css").map((name) => read(name, "utf8"));
  const body = page
    .replace(/(?<=<style>).*?(?=<\/style>)/s, () => style.join(""))
    .replace(/(?<="importmap">)[^<]*/, () => JSON.stringify({ imports: Object.fromEntries(modules) }));
  await route.fulfill({ body, contentType: "text/html" });
}

/** Lets `use` work a page. Any console message, dialog or request for anything else is a failure. */
export async function withPage(url, use, options = {}) {
  const [page, stray] = [await browser.newPage(options), []];
  page.on("console", (message) => stray.push(message.text()));
  page.on("pageerror", (error) => stray.push(error.message));
  page.on("dialog", (dialog) => stray.push(dialog.message()) && dialog.dismiss());
  const isOwn = (address) => [url, "data:", "blob:"].some((start) => address.startsWith(start));
  page.on("request", (request) => isOwn(request.url()) || stray.push(request.url()));
  if (process.env.FRESH) await page.route((it) => it.href.split("#")[0] === url, freshen);
  try {
    await page.goto(url);
    await page.waitForSelector("main");
    await use(page);
  } finally {
    await page.close();
    assert.deepEqual(stray, []);
  }
}

/** The address of the page that a command writes. */
export function report(command) {
  const file = join(scratch, "report.html");
  portent(...command, "--html", file);
  return pathToFileURL(file).href;
}

export const withReport = (command, use, options) => withPage(report(command), use, options);

export async function withWorkbench(words, use, options) {
  const stdio = ["ignore", "pipe", "ignore"];
  const server = spawn(process.env.PORTENT, ["open", "--no-browser", ...words], { cwd: scratch, stdio });
  try {
    const [address] = await once(createInterface(server.stdout), "line");
    await withPage(address, use, options);
  } finally {
    server.kill();
  }
}

/** Changes the address, and waits for the page to follow. */
export async function visit(page, hash) {
  await page.evaluate((to) => {
    location.hash = to;
    return new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
  }, hash);
}

/** Waits for some text, or a pattern, to be shown within an element. */
export const shows = (page, selector, hasText) => page.locator(selector, { hasText }).first().waitFor();

/** Nothing sticks out at the side, and axe finds nothing serious. */
export async function assertUsable(page) {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"], preload: false }));
  const grave = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
  assert.deepEqual(
    grave.map(({ id, nodes }) => `${page.url()} ${id}: ${nodes[0].html} ${nodes[0].failureSummary}`),
    [],
  );
  const sticksOut = (all) =>
    all.filter((it) => it.scrollWidth > it.clientWidth).map((it) => it.className || it.tagName);
  assert.deepEqual(await page.locator("html, dialog .body, .card").evaluateAll(sticksOut), [], page.url());
}
