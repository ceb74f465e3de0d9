// The page that `--html` writes.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import {
  assertUsable,
  cleanUp,
  DARK_PHONE,
  EXAMPLE,
  faultyMod,
  inRepository,
  portent,
  scratch,
  shows,
  visit,
  withReport,
} from "./support.js";

after(cleanUp);

const ODDS = ["odds", EXAMPLE, "-n", "200"];
const DIFF = ["diff", EXAMPLE, "-n", "200", "--set", "potatoBlight.months=9"];

const idsOf = (links) =>
  links.evaluateAll((all) => all.map((it) => new URLSearchParams(it.hash.slice(1)).get("event")));
const listed = (page) => idsOf(page.locator(".events tbody .event"));
const focused = (page) => page.evaluate(() => document.activeElement.textContent);

function script(name, text) {
  writeFileSync(join(scratch, name), text);
  return name;
}

test("the chance by a date is read off the chart, and is the one that odds gives", () => {
  const row = portent(...ODDS, "--set", "end=1849").match(/^hungaryBreaksAway +(\S+)/m);
  const reading = `Before 1849-01: ${row[1]}`;
  const use = async (page) => {
    await visit(page, "event=hungaryBreaksAway");
    const read = async () => (await page.textContent("dialog figcaption")).replace(/\s+/g, " ");
    const plot = page.locator("dialog .plot");
    await plot.scrollIntoViewIfNeeded();
    const { x, y, width } = await plot.boundingBox();
    await page.mouse.move(x + (width * 9) / 16, y + 50);
    assert.equal(await read(), reading);
    await page.getByRole("slider").press("ArrowRight");
    assert.match(await read(), /^Before 1849-02/);
    await page.touchscreen.tap(x + (width * 9) / 16, y + 60);
    assert.equal(await read(), reading);
    await page.getByText("As a table").click();
    assert.equal(await page.innerText("dialog tr:has-text('1849-01') td"), row[1]);
  };
  return withReport(ODDS, use, { hasTouch: true });
});

test("one path leads from the potato blight to the Second Empire", () =>
  withReport(ODDS, async (page) => {
    await page.getByRole("link", { name: "Chains" }).click();
    await page.getByLabel("Path from").fill("potato");
    await page.getByLabel("Path to").fill("second empire");
    await page.keyboard.press("Enter");
    await shows(page, ".path", "The Second Empire");
    const path = await idsOf(page.locator(".path .event"));
    assert.deepEqual([path[0], path.at(-1)], ["potatoBlight", "secondEmpire"]);
    assert.ok(path.includes("barricades"), path.join());
    assert.deepEqual(await idsOf(page.locator(".node:not(.state)")), path);
  }));

test("no two boxes of a graph overlap", () =>
  withReport(ODDS, async (page) => {
    await visit(page, "view=chains");
    const boxes = await page
      .locator(".node")
      .evaluateAll((all) => all.map((it) => it.getBoundingClientRect().toJSON()));
    const overlap = (a, b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    assert.ok(boxes.length > 30 && !boxes.some((a) => boxes.some((b) => overlap(a, b))));
  }));

test("events are narrowed by nation, finding, file and grade", () => {
  const command = ["odds", faultyMod(), "-n", "40"];
  const { events } = JSON.parse(portent(...command, "--format", "json"));
  return withReport(command, async (page) => {
    const only = async (label, value) => {
      await visit(page, "view=events");
      await page.getByLabel(label, { exact: true }).selectOption(value);
      return (await listed(page)).sort();
    };
    assert.deepEqual(await only("Finding", "spam"), ["400", "9001"]);
    assert.deepEqual(await only("File", "events/Faults.txt"), ["9001", "9002", "9003", "9004"]);
    const exact = events.filter((event) => event.grade === "exact").map((event) => event.id);
    assert.deepEqual(await only("Grade", "exact"), exact.sort());
    const [nation] = Object.keys(events.find((event) => event.id === "9001").nations);
    const own = await only("Nation", nation);
    assert.ok(own.length < events.length);
    for (const { id, nations } of events.filter((event) => !event.kind && Object.keys(event.nations).length)) {
      assert.equal(own.includes(id), nation in nations, id);
    }
  });
});

test("what to mend first is ranked, with titles and the warnings of check", () => {
  const command = ["odds", faultyMod(), "-n", "40"];
  const { findings } = JSON.parse(portent(...command, "--format", "json"));
  return withReport(command, async (page) => {
    await shows(page, ".card", "What to mend first");
    await page.getByRole("link", { name: /^Findings/ }).click();
    await page.waitForSelector("#count");
    const messages = findings.map((finding) => finding.message.replaceAll("`", ""));
    assert.deepEqual(await page.locator(".message").allTextContents(), messages);
    assert.ok(findings.some((finding) => finding.kind === "warning"));
    await shows(page, ".findings li:has-text('petitoned') .names", "The Answer");
  });
});

test("an event has an address, which Back and reloading respect", () =>
  withReport(ODDS, async (page) => {
    await page.getByRole("link", { name: /^Events/ }).click();
    await page.getByRole("link", { name: "Hungary Breaks Away" }).click();
    await page.locator("dialog .links a", { hasText: "metternichResigns" }).click();
    await shows(page, "dialog h2", "Metternich");
    await page.reload();
    await shows(page, "dialog h2", "Metternich");
    await page.goBack();
    await shows(page, "dialog h2", "Hungary Breaks Away");
    await page.goBack();
    await page.waitForSelector("dialog", { state: "hidden" });
    assert.ok(page.url().endsWith("#view=events"));
    await visit(page, "event=gone");
    await shows(page, "dialog", "no event with the id gone");
  }));

test("the page says what it is about", () =>
  withReport([...ODDS, "--set", "end=1850"], async (page) => {
    assert.match(await page.title(), /^The Springtime.*: the odds$/);
    assert.match(await page.innerText(".banner"), /Springtime.*1848\.toml.*What if end=1850.*200 campaigns/s);
    await shows(page, ".command", "portent odds 1848.toml --set end=1850 --seed 1 -n 200");
  }));

test("a comparison is sorted by a change that it shows", () =>
  withReport(DIFF, async (page) => {
    await visit(page, "view=events");
    for (const [column, words] of [
      [2, "chance"],
      [3, "times"],
    ]) {
      if (column > 2) await page.getByRole("button", { name: "Times" }).click();
      await shows(page, "#count", `sorted by the size of the change in ${words}`);
      const texts = await page.locator(`tbody td:nth-child(${column}) .shift`).allTextContents();
      const sizes = texts.map((text) => Math.abs(Number.parseFloat(text)));
      assert.ok(new Set(sizes).size > 5);
      assert.deepEqual(
        sizes,
        sizes.toSorted((a, b) => b - a),
      );
    }
    await visit(page, "event=potatoBlight");
    await shows(page, "dialog figcaption", /was 100%.*now/);
  }));

test("the search is at the top, puts an exact id first, and does not mind accents", () => {
  const event = (id, title) => `{ id = "${id}" title = "${title}" mtth = { months = 9 } }`;
  const text = [event("a.riot", "Riot"), event("riot", "Émeute à Łódź"), event("calm", "Calm")].join("\n");
  return withReport(["odds", script("search.events", text), "-n", "5"], async (page) => {
    assert.ok((await page.locator("#search").boundingBox()).y < 100);
    await page.keyboard.type("/riot");
    assert.deepEqual(await listed(page), ["riot", "a.riot"]);
    await page.fill("#search", "EMEUTE lodz");
    assert.deepEqual(await listed(page), ["riot"]);
    await page.keyboard.press("Enter");
    await shows(page, "dialog h2", "Émeute");
  });
});

test("a list or a graph that is cut says so, and can be seen whole", () => {
  const link = (_, at) => `{ id = "e${at}" ${at ? "" : "mtth = { days = 1 } eventRepetitionLimit = 1"}
    immediate = { ${at < 119 ? `fireEvent("e${at + 1}", months = 1)` : ""} } }`;
  const command = ["odds", script("long.events", Array.from({ length: 120 }, link).join("\n")), "-n", "2"];
  return withReport(command, async (page) => {
    for (const [hash, items, few] of [
      ["view=events", "tbody tr", 100],
      ["view=chains&around=e0", ".node", 30],
    ]) {
      await visit(page, hash);
      await shows(page, ".more", `Showing ${few} of 120`);
      await page.click(".more button");
      assert.equal(await page.locator(items).count(), 120);
    }
  });
});

test("nations that an event never came to are named", () =>
  withReport(ODDS, async (page) => {
    await visit(page, "event=hungaryBreaksAway");
    await page.getByText(/^\d+ at 0%$/).click();
    assert.match(await page.innerText("dialog .part:has(h3:text-is('Nations'))"), /Austria.*at 0%.*Prussia/s);
  }));

test("the keyboard keeps its place through a dialog", () =>
  withReport(ODDS, async (page) => {
    await visit(page, "view=events");
    await page.getByRole("link", { name: "Hungary Breaks Away" }).press("Enter");
    await page.waitForSelector("dialog .chart");
    assert.equal(await focused(page), "Hungary Breaks Away");
    await page.locator("dialog .links a", { hasText: "metternichResigns" }).press("Enter");
    await shows(page, "dialog h2", "Metternich");
    assert.match(await focused(page), /^Metternich/);
    await page.keyboard.press("Escape");
    await page.waitForURL(/#view=events$/);
    assert.equal(await focused(page), "Hungary Breaks Away hungaryBreaksAway");
  }));

test("the timeline places an event at its date", () =>
  withReport(ODDS, async (page) => {
    await visit(page, "view=timeline");
    const line = page.locator("li.line", { hasText: "The Second Empire" });
    const [year, month] = (await line.locator(".figure").innerText())
      .match(/(\d{4})-(\d\d)/)
      .slice(1)
      .map(Number);
    const [track, dot] = await Promise.all([".track", ".dot"].map((part) => line.locator(part).boundingBox()));
    const drawn = 1840 + (16 * (dot.x + dot.width / 2 - track.x)) / track.width;
    assert.ok(Math.abs(drawn - year - (month - 1) / 12) < 0.1, String(drawn));
  }));

for (const [name, options] of [
  ["a light desktop", {}],
  ["a dark phone", DARK_PHONE],
]) {
  test(`every view fits ${name}, and axe finds no serious fault`, async () => {
    const views = ["view=overview", "view=events", "view=findings", "view=timeline", "view=chains"];
    for (const [command, event] of [
      [DIFF, "barricades"],
      [["odds", faultyMod(), "-n", "40"], "9001"],
    ]) {
      const use = async (page) => {
        for (const hash of [...views, `event=${event}`]) {
          await visit(page, hash);
          if (hash.startsWith("event")) await page.waitForSelector("dialog .chart");
          await assertUsable(page);
        }
      };
      await withReport(command, use, options);
    }
  });
}

test("an event that only the longer version reaches is drawn, and one that is rare keeps its figures", async () => {
  const text = `{ id = "late" eligibility = { year == 1900 } mtth = { days = 1 } } { id = "rare" mtth = { years = 300000 } }`;
  await withReport(["diff", script("dates.events", text), "-n", "30", "--set", "end=1850"], async (page) => {
    await visit(page, "event=late");
    await shows(page, "dialog", /After: It never happened.*was 100%.*100% → 0%/s);
  });
  await withReport(["odds", "dates.events", "-n", "20000"], async (page) => {
    await visit(page, "event=rare");
    const [chance, times] = await page.locator("dialog .tiles strong").allTextContents();
    assert.match(chance, /^0\.0\d%$/);
    await shows(page, "dialog .bars", `${chance}, ${times} times`);
    await shows(page, "dialog figcaption", chance);
  });
});

test("a tuning shows its edit, and plots its goal", () =>
  withReport(["tune", inRepository("mods/first"), "--event", "comet", "--chance", "0.5"], async (page) => {
    await shows(page, ".edit", /- mtth = \{ years = 12 \}\+ mtth = \{ years = 1\d\d \}/);
    await page.waitForSelector(".chart polyline");
    await shows(page, "figcaption", /comet\.years [\d.]+: +[3-6]\d\.\d%/);
    await assertUsable(page);
  }));

test("the split of endings is drawn, at the end and over time", () => {
  const command = [...ODDS, "--ask", 'nation("France", government)', "--every", "year"];
  const { shares } = JSON.parse(portent(...command, "--format", "json")).goals.at(-1);
  return withReport(command, async (page) => {
    const goal = page.locator(".goal").last();
    const widths = await goal
      .locator(".strip i")
      .evaluateAll((all) => all.map((it) => [it.title, it.offsetWidth / it.parentNode.offsetWidth]));
    assert.deepEqual(
      widths.map(([name]) => name),
      Object.keys(shares),
    );
    for (const [name, width] of widths) assert.ok(Math.abs(width - shares[name].value) < 0.01, name);
    await goal.getByRole("slider").press("Home");
    assert.match(await goal.locator("figcaption").textContent(), /Before 1841-01.*constitutional 100%/);
    await shows(page, ".command", "--every 12months");
    await assertUsable(page);
  });
});

test("a sweep is a plot, or for two numbers a heat map, of the command's figures", async () => {
  const command = ["sweep", EXAMPLE, "-n", "100", "--vary", "barricades.months=5,50,500"];
  const figures = (words) =>
    JSON.parse(portent(...words, "--format", "json")).points.map((it) => Math.round(100 * it.goals[0].value));
  await withReport(command, async (page) => {
    const card = page.locator(".card", { hasText: "Vienna usually rises" });
    await card.getByText("As a table").click();
    await card.locator("tbody").waitFor();
    assert.deepEqual((await card.locator("tbody td").allTextContents()).map(Number.parseFloat), figures(command));
    await assertUsable(page);
  });
  const both = [...command, "--vary", "law=mean,median"];
  const use = async (page) => {
    assert.deepEqual(
      (await page.locator(".heat").first().locator("tbody td").allTextContents()).map(Number.parseFloat),
      figures(both),
    );
    await assertUsable(page);
  };
  await withReport(both, use, DARK_PHONE);
});

test("a mod's text stays text", () =>
  withReport(["odds", inRepository("tests/browser/hostile.events"), "-n", "50"], async (page) => {
    await visit(page, "view=events");
    const events = (await listed(page)).map((event) => new URLSearchParams({ view: "chains", event }).toString());
    assert.equal(events.length, 3);
    for (const hash of ["view=findings", "view=timeline", ...events]) {
      await visit(page, hash);
      if (hash.includes("event=")) await page.waitForSelector("dialog pre");
      assert.equal(await page.locator("img:not([alt=portent]), b:has-text('quoted'), [onclick]").count(), 0);
    }
    await visit(page, "event=plain");
    assert.equal(await page.innerText("dialog h2"), `</script><script>document.title = "broken"</script>`);
  }));
