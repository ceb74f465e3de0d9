// The page that `portent open` serves.
import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import {
  assertUsable,
  cleanUp,
  DARK_PHONE,
  EXAMPLE,
  faultyMod,
  scratch,
  shows,
  visit,
  withPage,
  withWorkbench,
} from "./support.js";

after(cleanUp);

const SCRIPT = `const PATIENCE = 3
{
	id = "comet"
	title = "A Comet"
	eventRepetitionLimit = 1
	mtth = { months = 60 }
	options = [
		{ text = "An omen"  weight = 3  effect = { addModifier("afraid") } }
		{ text = "A rock" }
	]
}
{ id = "panic"  title = "Panic"  eventRepetitionLimit = 1  eligibility = { hasModifier("afraid") }  mtth = { months = 2 } }
{ id = "boredom"  eventRepetitionLimit = 1  eligibility = { year > 1900 + PATIENCE }  mtth = { months = 20 } }
`;

/** Writes a small mod, and gives the path of its script. */
function smallMod() {
  mkdirSync(join(scratch, "sky"), { recursive: true });
  writeFileSync(join(scratch, "sky/scenario.toml"), `mods = ["sky.events"]\nstart = 1900\nend = 1906\n[nations.A]\n`);
  writeFileSync(join(scratch, "sky/sky.events"), SCRIPT);
  return join(scratch, "sky/sky.events");
}

const played = (page) => page.waitForSelector(".status[data-state=done]", { state: "attached" });

/** Runs the command that a part of the page shows. */
async function runShown(page, within) {
  const line = await page.innerText(`${within} .command code`);
  return execSync(line.replace(/^portent/, `"${process.env.PORTENT}"`), {
    cwd: scratch,
    encoding: "utf8",
    stdio: "pipe",
  });
}

test("results fill in while campaigns play, can be stopped, and are then those of the command shown", () =>
  withWorkbench([EXAMPLE, "-n", "100000000"], async (page) => {
    await shows(page, ".about", "partial");
    const early = await page.textContent(".about");
    await page.waitForFunction((text) => document.querySelector(".about").textContent !== text, early);
    await page.getByRole("button", { name: "Stop" }).click();
    await shows(page, ".status", "Stopped at");
    const figure = await page.innerText(".goal:has-text('Vienna') .result > b");
    assert.match(await runShown(page, "main"), new RegExp(`Vienna usually rises +chance +${figure}`));
  }));

test("a dragged mean time, weight or constant gives the paired difference", () => {
  const file = smallMod();
  return withWorkbench(["sky"], async (page) => {
    for (const [name, event] of [
      ["comet.months", "A Comet"],
      ["comet.1.weight", "Panic"],
      ["PATIENCE", "boredom"],
    ]) {
      const number = page.locator(`aside [data-name='${name}']`);
      await number.scrollIntoViewIfNeeded();
      const { x, y, width, height } = await number.getByRole("slider").boundingBox();
      await page.mouse.move(x + width / 2, y + height / 2);
      await page.mouse.down();
      await page.mouse.move(x + width * 0.1, y + height / 2, { steps: 8 });
      await page.mouse.up();
      await shows(
        page,
        "main .command",
        `--set ${name}=${await number.getByRole("spinbutton").inputValue()} --seed 1 -n 1000`,
      );
      const change = await page.locator(".events tr", { hasText: event }).locator(".shift").first().innerText();
      assert.ok(
        (await runShown(page, "main")).replaceAll("\u00a0", " ").includes(change.replaceAll("\u00a0", " ")),
        change,
      );
      await number.getByRole("button").click();
      await shows(page, "main .command", "portent odds");
    }
    assert.equal(readFileSync(file, "utf8"), SCRIPT);
  });
});

test("a number moves by keyboard within an event, keeps the focus, and outlasts a reload", () => {
  smallMod();
  return withWorkbench(["sky"], async (page) => {
    await visit(page, "event=comet");
    await page.locator("dialog").getByRole("slider", { name: "MTTH in months" }).press("End");
    await shows(page, "dialog .tiles", /-\d.*points/);
    await page.keyboard.press("Home");
    await shows(page, "dialog .tiles", /\+\d.*points/);
    await page.waitForURL(/comet.months%3D3.8/);
    await page.reload();
    await shows(page, "dialog .tiles", /\+\d.*points/);
  });
});

test("an event gives why, and the chronicle of a campaign in which it came", () => {
  smallMod();
  return withWorkbench(["sky"], async (page) => {
    await visit(page, "event=panic");
    await page.getByRole("link", { name: "Why" }).click();
    await shows(page, ".clauses", 'hasModifier("afraid")');
    const plain = (text) => text.replace(/[`\s]+/g, "");
    assert.ok(plain(await runShown(page, "dialog")).includes(plain(await page.innerText(".lead"))));

    await page.getByRole("link", { name: "Chronicle" }).click();
    await shows(page, ".chronicle", /A Comet.*An omen.*Panic/s);
    const [first, date] = [await page.innerText(".pinned b"), await page.innerText(".chronicle .here time")];
    assert.match(await runShown(page, "dialog"), new RegExp(`${date}.*Panic`));
    await page.getByRole("link", { name: "Another campaign" }).click();
    await page.locator(".pinned b", { hasNotText: first }).waitFor();
  });
});

test("an event that waits for the game can be supposed", () =>
  withWorkbench([faultyMod(), "-n", "100"], async (page) => {
    await played(page);
    await visit(page, "view=events&reach=needs-game");
    await page.locator("tbody .event").first().click();
    await shows(page, "dialog .tiles strong", /^0%$/);
    await page.getByRole("link", { name: "Suppose the game does its part" }).click();
    await shows(page, "dialog .command", /--suppose .* -n 100/);
    assert.notEqual(await page.locator("dialog .tiles strong").first().innerText(), "0%");
  }));

test("a wanted chance gives an edit, which a click writes", () => {
  const file = smallMod();
  return withWorkbench(["sky"], async (page) => {
    await visit(page, "event=comet&tab=tune");
    await page.getByLabel("Chance, in %").fill("30");
    await page.keyboard.press("Enter");
    const proposed = (await page.innerText(".edit ins")).replace("+ ", "");
    assert.equal(readFileSync(file, "utf8"), SCRIPT);
    await page.getByRole("button", { name: "Write it to the files" }).click();
    await shows(page, "dialog", "Written to the files");
    assert.equal(readFileSync(file, "utf8"), SCRIPT.replace("mtth = { months = 60 }", proposed));
    await shows(page, "dialog", /Its chance is (2[6-9]|3[0-3])\.\d%/);
  });
});

test("saving a script plays it again, and shows what changed or is now wrong", () => {
  const file = smallMod();
  return withWorkbench(["sky"], async (page) => {
    await played(page);
    // As many editors do, this replaces the file.
    writeFileSync(`${file}~`, SCRIPT.replace("months = 60", "months = 600"));
    renameSync(`${file}~`, file);
    await shows(page, ".events tr", /A Comet.*edited.*-\d.*points/s);

    writeFileSync(file, SCRIPT.replace("months = 60", "months = = 60"));
    await shows(page, ".problem", "sky.events:6");
    await shows(page, "main", "A Comet");

    writeFileSync(file, SCRIPT.replace('hasModifier("afraid")', 'hasModifier("afriad")'));
    await shows(page, ".card", /What is now wrong.*afriad/s);
    assert.equal(await page.locator(".problem").count(), 0);
    await page.getByRole("button", { name: "Show only the odds" }).click();
    await shows(page, "main .command", "portent odds");
  });
});

test("a number can be swept, and a question followed over time", () => {
  smallMod();
  return withWorkbench(["sky"], async (page) => {
    await page.getByRole("link", { name: "Sweep A Comet: MTTH in months" }).click();
    await shows(page, "main .command", /portent sweep.*--vary "?comet\.months=/);
    await page.waitForSelector(".working", { state: "detached" });
    const reading = await page.locator(".card:has-text('comet (A Comet)') figcaption b").innerText();
    assert.ok((await runShown(page, "main")).includes(reading), reading);

    await page.getByLabel("Ask a question").fill('count(hasFired("panic")) > 0');
    await page.keyboard.press("Enter");
    await page.getByLabel("Follow the goals year by year").check();
    await shows(page, ".goal figcaption", "Before 1906-01");
  });
});

test("a what-if that makes no sense is refused, and can be taken back", () => {
  smallMod();
  return withWorkbench(["sky"], async (page) => {
    await page.getByLabel("Set anything").fill("commet.months=3");
    await page.keyboard.press("Enter");
    await shows(page, ".problem", "comet");
    await page.reload();
    await page.getByRole("button", { name: "Take back commet.months=3" }).click();
    await shows(page, "main .command", "portent odds");
  });
});

test("with no path, it offers the examples and the folders", () => {
  smallMod();
  return withWorkbench([], async (page) => {
    await page.getByRole("link", { name: "sky/" }).waitFor();
    await assertUsable(page);
    await page.getByRole("button", { name: "The revolutions of 1848" }).click();
    await shows(page, ".goal", "Vienna usually rises");
    await page.getByRole("link", { name: "Open another" }).click();
    await page.getByRole("link", { name: "sky/" }).click();
    await page.getByRole("button", { name: "Open scenario.toml" }).waitFor();
    await page.getByRole("button", { name: "Open this folder" }).click();
    await shows(page, "aside", "A Comet");
  });
});

test("what is on the page can be saved as one", () => {
  smallMod();
  return withWorkbench(["sky"], async (page) => {
    await visit(page, "set=comet.months=9");
    await shows(page, "main .command", /diff.*-n 1000/);
    const download = page.waitForEvent("download");
    await page.getByRole("button", { name: "Save as a page" }).click();
    await (await download).saveAs(join(scratch, "saved.html"));
    await withPage(pathToFileURL(join(scratch, "saved.html")).href, async (saved) => {
      assert.equal(await saved.innerText(".events"), await page.innerText(".events"));
    });
  });
});

for (const [name, options] of [
  ["a light desktop", {}],
  ["a dark phone", DARK_PHONE],
]) {
  test(`every live view fits ${name}, and axe finds no serious fault`, () => {
    smallMod();
    const views = {
      "set=comet.months=9": ".events",
      "view=tune": ".card",
      "event=comet": "dialog .number",
      "event=panic&tab=why": ".lead",
      "event=panic&tab=chronicle": ".chronicle",
      "event=comet&tab=tune&want=30": "dialog .chart",
    };
    const use = async (page) => {
      for (const [hash, sign] of Object.entries(views)) {
        await visit(page, hash);
        await page.waitForSelector(sign);
        await played(page);
        await assertUsable(page);
      }
    };
    return withWorkbench(["sky"], use, options);
  });
}
