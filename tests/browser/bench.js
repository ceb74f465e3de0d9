// How long a reader waits: PORTENT=target/release/portent node tests/browser/bench.js [MOD]
import { resolve } from "node:path";
import { cleanUp, EXAMPLE, report, shows, withPage, withWorkbench } from "./support.js";

const RUNS = 5;
process.env.PORTENT = resolve(process.env.PORTENT);
const large = resolve(process.argv[2] ?? EXAMPLE);

function tell(what, times) {
  const seconds = times.toSorted((a, b) => a - b).map((time) => (time / 1000).toFixed(2));
  console.log(`${what}: median ${seconds[seconds.length >> 1]} s, from ${seconds[0]} to ${seconds.at(-1)}`);
}

/** Runs in the page: moves a slider, and times the first frame that shows its result, and the one with all of it. */
async function drag(place) {
  const number = document.querySelector("aside [data-name='barricades.months']");
  const [slider, start] = [number.querySelector("[type=range]"), performance.now()];
  slider.value = place;
  slider.dispatchEvent(new Event("input"));
  const until = async (...texts) => {
    do await new Promise(requestAnimationFrame);
    while (!texts.every((text) => document.querySelector("main .command").textContent.includes(text())));
    return performance.now() - start;
  };
  const setting = () => `barricades.months=${number.querySelector("[type=number]").value} `;
  return [await until(setting), await until(setting, () => "-n 1000")];
}

await withWorkbench([EXAMPLE], async (page) => {
  await shows(page, "main .command", "-n 1000");
  const times = [];
  for (let run = 0; run < 3 * RUNS; run++) times.push(await page.evaluate(drag, 10 + run));
  tell(
    "a dragged number, to its first result",
    times.map(([first]) => first),
  );
  tell(
    "a dragged number, to all 1,000 pairs",
    times.map(([, all]) => all),
  );
});

const [live, saved] = [[], []];
for (let run = 0; run < RUNS; run++) {
  const start = performance.now();
  await withWorkbench([large], async (page) => {
    await page.waitForSelector(".timeline");
    live.push(performance.now() - start);
  });
}
tell("from starting `portent open` to its first results", live);

const address = report(["odds", large, "-n", "100"]);
for (let run = 0; run < RUNS; run++) {
  await withPage(address, async (page) => {
    saved.push(await page.evaluate(() => new Promise(requestAnimationFrame).then(() => performance.now())));
  });
}
tell("from opening a saved page to its first frame", saved);
await cleanUp();
