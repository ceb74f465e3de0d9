// What a workbench has open, and what its reader has chosen to ask of that.

import { allChosen, chosen } from "#address";
import { redraw } from "#dom";
import { call } from "#server";

const POLL_MS = 150;

export const session = {
  /** @type {ServerState | null} */
  state: null,
  isLost: false,
  /** A file has been saved, and the page compares with the version before. */
  sinceSave: false,
};

/** Changes whenever the files do. */
export const filesStamp = () => `${session.state?.opened} ${session.state?.version}`;

export async function refresh() {
  const before = JSON.stringify(session);
  try {
    /** @type {ServerState} */
    const state = await call({ call: "state" });
    if (state.opened !== session.state?.opened) session.sinceSave = false;
    else if (state.version !== session.state.version) session.sinceSave = true;
    Object.assign(session, { state, isLost: false });
  } catch {
    session.isLost = true;
  }
  if (JSON.stringify(session) !== before) redraw();
}

/** Each start of portent has a new address, so one that has gone does not come back. */
export async function watch() {
  await refresh();
  setTimeout(watch, session.isLost ? 20 * POLL_MS : POLL_MS);
}

export const premises = () => ({
  suppose: allChosen("suppose"),
  ask: allChosen("ask"),
  nation: chosen("only") || null,
});

export const campaigns = () => Math.max(1, Math.floor(Number(chosen("n")) || (session.state?.campaigns ?? 1)));

/** @type {(study: string, own?: object) => object} */
export const question = (study, own) => ({
  ...premises(),
  set: allChosen("set"),
  campaigns: campaigns(),
  study,
  ...own,
});
