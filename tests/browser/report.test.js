// Opens the reports in Chromium: PORTENT=path/to/portent node --test tests/browser/report.test.js
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const inRepository = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const executablePath = process.env.CHROMIUM ?? process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium")).find(existsSync);
const browser = await chromium.launch({ executablePath });
const scratch = mkdtempSync(join(tmpdir(), "portent-"));
after(async () => {
  await browser.close();
  rmSync(scratch, { recursive: true });
});

/** Writes a report and lets `use` work it; any console message, dialog or request for anything else fails the test. */
async function withReport(command, use, options = {}) {
  const file = join(scratch, "report.html");
  execFileSync(process.env.PORTENT, [...command, "--html", file], { stdio: "ignore" });
  const [page, url, stray] = [await browser.newPage(options), pathToFileURL(file).href, []];
  page.on("console", (message) => stray.push(message.text()));
  page.on("pageerror", (error) => stray.push(error.message));
  page.on("dialog", (dialog) => stray.push(dialog.message()) && dialog.dismiss());
  page.on("request", (request) => request.url() === url || stray.push(request.url()));
  await page.goto(url);
  await use(page);
  assert.deepEqual(stray, []);
}

/** An event's data is unpacked in the background, so its dialog is waited for. */
async function open(link) {
  await link.click();
  await link.page().waitForSelector("#detail[open]");
}
const openRow = (page, id) => open(page.locator(`#events [data-event='${id}']`));

const shownIds = (page) => page.locator("#events tbody tr:visible .event").allTextContents();

test("the odds can be searched, sorted and opened", () =>
  withReport(["odds", inRepository("scenarios/1848.toml"), "-n", "100"], async (page) => {
    const all = await shownIds(page);
    await page.fill("#search", "BARRICADES");
    const found = await shownIds(page);
    assert.ok(found.includes("barricades") && found.length < all.length / 4);
    await page.fill("#search", "");

    const times = async () => (await page.locator("#events tbody td:nth-child(4)").allTextContents()).map(Number);
    const ascending = (await times()).sort((a, b) => a - b);
    await page.click("#events th:has-text('Times')");
    assert.deepEqual(await times(), ascending);
    await page.click("#events th:has-text('Times')");
    assert.deepEqual(await times(), ascending.reverse());

    await openRow(page, "barricades");
    assert.equal(await page.locator("#detail .chart polyline").count(), 1);
    assert.match(await page.innerText("#detail"), /Options[^]*Nations[^]*Austria[^]*Source[^]*id = "barricades"/);
    await page.keyboard.press("Escape");
    assert.equal(await page.isVisible("#detail"), false);
  }));

test("a comparison fits a dark phone, and draws both versions", () =>
  withReport(
    ["diff", inRepository("scenarios/1848.toml"), "-n", "100", "--set", "barricades.months=90"],
    async (page) => {
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= window.innerWidth));
      assert.equal(await page.evaluate(() => getComputedStyle(document.body).backgroundColor), "rgb(21, 24, 29)");
      await openRow(page, "barricades");
      assert.equal(await page.locator("#detail .chart polyline").count(), 2);
    },
    { viewport: { width: 375, height: 700 }, colorScheme: "dark" },
  ));

test("an event that only the longer version reaches is drawn, and one that is rare keeps its figures", async () => {
  const script = join(scratch, "dates.events");
  writeFileSync(script, `{ id = "late" eligibility = { year == 1900 } mtth = { days = 1 } } { id = "rare" mtth = { years = 300000 } }`);
  await withReport(["diff", script, "-n", "30", "--set", "end=1850"], async (page) => {
    await openRow(page, "late");
    assert.match(await page.innerText("#detail"), /After: It never happened[^]*1920[^]*100% → 0%/);
  });
  await withReport(["odds", script, "-n", "20000"], async (page) => {
    const [chance, , times] = (await page.locator("#events tr:has([data-event='rare']) td").allTextContents()).slice(1);
    await openRow(page, "rare");
    assert.match(chance, /^0\.0\d%$/);
    assert.ok((await page.innerText("#detail")).includes(`${chance}, ${times} times`));
  });
});

test("a tuning plots its goal against the wanted range", () =>
  withReport(["tune", inRepository("mods/first"), "--event", "comet", "--chance", "0.5"], async (page) => {
    await page.waitForSelector("#plots .chart");
    assert.equal(await page.locator("#plots .chart rect").count(), 1);
    assert.match(await page.textContent("#plots"), /was 12.*tuned 1\d\d/);
  }));

test("a mod's text stays text", () =>
  withReport(["odds", inRepository("tests/browser/hostile.events"), "-n", "50"], async (page) => {
    for (const link of await page.locator("#events .event, main .web g").all()) {
      await open(link);
      assert.equal(await page.locator("img, b:has-text('quoted'), [onclick]").count(), 0);
      await page.click("#detail .close");
    }
    await openRow(page, "plain");
    assert.equal(await page.innerText("#detail h2"), `</script><script>document.title = "broken"</script>`);
    assert.equal(await page.title(), "The odds - portent");
  }));
