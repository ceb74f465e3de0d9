// Talking to `portent open`. A view asks for what it needs each time that it is drawn, and gets the latest that has
// come. What no view asks for any longer is stopped and dropped.

import { redraw } from "#dom";

/** While a number is dragged, a study gets this long to give a first result before the next takes its place. */
const GRACE_MS = 200;

/** @type {<T>(request: object) => Promise<T>} */
export async function call(request) {
  const response = await fetch("api", { method: "POST", body: JSON.stringify(request) });
  if (!response.ok) throw new Error(await response.text());
  const reply = await response.json();
  if (reply?.refusal) throw new Error(reply.refusal);
  return reply;
}

export const messageOf = (/** @type {unknown} */ error) => (error instanceof Error ? error.message : String(error));

/** @template T One question, being answered. */
class Job {
  played = 0;
  serial = 0;
  isDone = false;
  isStopped = false;
  /** @type {T | null} */
  result = null;
  /** @type {string | null} */
  error = null;
  number = -1;
  startedAt = performance.now();
  #isForgotten = false;

  /** @param {object} question @param {string} key */
  constructor(question, key) {
    this.key = key;
    /** @type {Promise<number>} */
    this.asked = call({ call: "ask", question });
    this.#follow().finally(redraw);
  }

  async #follow() {
    try {
      this.number = await this.asked;
      while (!this.isDone && !this.#isForgotten) {
        /** @type {Progress<T>} */
        const { result, ...progress } = await call({ call: "poll", job: this.number, seen: this.serial });
        Object.assign(this, progress, result && { result });
        redraw();
      }
    } catch (error) {
      Object.assign(this, { isDone: true, error: messageOf(error) });
    }
  }

  /** @param {"stop" | "forget"} order */
  end(order) {
    this.isStopped ||= !this.isDone;
    this.#isForgotten ||= order === "forget";
    // If the server has gone, so has the job.
    this.asked.then((job) => call({ call: order, job })).catch(() => {});
  }
}

/** @template T @typedef {{ job: Job<T>, shown: Job<T> | null }} Study `shown` is the last job that had a result. */

/** @type {Map<string, Study<unknown>>} */
const studies = new Map();
/** @type {Map<string, { key: string, isBusy: boolean, reply?: unknown, error?: string }>} */
const lookUps = new Map();
/** @type {Set<string>} */
const used = new Set();

/** @type {<T>(name: string, question: object, stamp?: unknown) => Study<T>} A new stamp has it asked again. */
export function study(name, question, stamp) {
  const key = JSON.stringify([question, stamp]);
  const own = studies.get(name) ?? { job: new Job(question, key), shown: null };
  if (own.job.result && own.shown !== own.job) {
    own.shown?.end("forget");
    own.shown = own.job;
  }
  if (own.job.key !== key) {
    const grace = own.job.result || own.job.isDone ? 0 : own.job.startedAt + GRACE_MS - performance.now();
    if (grace > 0) setTimeout(redraw, grace);
    else {
      own.job.end(own.job === own.shown ? "stop" : "forget");
      own.job = new Job(question, key);
    }
  }
  studies.set(name, own);
  used.add(name);
  return /** @type {Study<never>} */ (own);
}

/** @type {<T>(name: string, request: object, stamp?: unknown) => { reply?: T, error?: string }} */
export function lookUp(name, request, stamp) {
  const [key, own] = [JSON.stringify([request, stamp]), lookUps.get(name) ?? { key: "", isBusy: false }];
  if (own.key !== key && !own.isBusy) {
    Object.assign(own, { key, isBusy: true });
    call(request)
      .then(
        (reply) => ({ reply, error: undefined }),
        (error) => ({ error: messageOf(error) }),
      )
      .then((outcome) => Object.assign(own, outcome, { isBusy: false }))
      .then(redraw);
  }
  lookUps.set(name, own);
  used.add(name);
  return /** @type {{ reply?: never, error?: string }} */ (own);
}

/** Call it after each draw. */
export function dropUnused() {
  for (const [name, { job, shown }] of studies) {
    if (used.has(name)) continue;
    for (const own of new Set([job, shown])) own?.end("forget");
    studies.delete(name);
  }
  for (const name of lookUps.keys()) if (!used.has(name)) lookUps.delete(name);
  used.clear();
}
