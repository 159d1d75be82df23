// Keeping the page in step with the study on the server, and saving corrections there.

import { $, counted } from "dom";
import { nextToReview, reveal, select } from "queue";
import { ask, askPhotograph, eyeAddress } from "server";
import { emit, on, state, takeRow } from "state";

const POLL_MS = 1500;
const SETTLE_MS = 70; // a held arrow key passes eyes quicker than this, and asks for none

let saves = Promise.resolve(); // one after another, in the order that they were made
let unsaved = 0;
let lastSaved = "";
let latestRequest = 0; // an answer to an earlier one is out of date
let ahead = null; // the next eye to review, asked for in advance
let justDecided = null; // { eye, entry }: what Undo takes back, after a verdict has moved on

function warn(element, text) {
  Object.assign($(element), { textContent: text, hidden: !text });
}

function drawSaving() {
  $("#saving").textContent = unsaved ? "Saving…" : lastSaved;
}

function request(eye) {
  const detail = ask(eyeAddress(eye));
  const photograph = detail.then(
    ({ hasPhotograph }) => (hasPhotograph ? askPhotograph(eye) : null),
    () => null,
  );
  return { eye, detail, photograph };
}

function take(eye, detail) {
  takeRow(detail.row);
  if (eye === state.eye) {
    state.detail = {
      photograph: state.detail?.pixels === detail.pixels ? state.detail.photograph : undefined,
      ...detail,
    };
    warn("#unopened", "");
    emit("detail");
  }
  emit("study", { membersChanged: false });
}

async function load(asked) {
  const number = ++latestRequest;
  try {
    const detail = await asked.detail;
    if (number === latestRequest) take(asked.eye, detail);
  } catch (error) {
    if (asked.eye === state.eye)
      warn("#unopened", `This eye could not be opened: ${error.message}`);
  }
  if (asked.eye !== state.eye || !state.detail || state.detail.photograph) return;
  const photograph = await (asked.photograph ??
    (state.detail.hasPhotograph ? askPhotograph(asked.eye) : null));
  if (asked.eye !== state.eye || !state.detail) return;
  state.detail.photograph = photograph;
  emit("detail");
  const next = nextToReview();
  if (next && next !== ahead?.eye) ahead = request(next);
}

function open() {
  const { eye } = state;
  const asked = ahead?.eye === eye && ahead;
  justDecided = ahead = null;
  warn("#unopened", "");
  if (asked) load(asked);
  else setTimeout(() => eye === state.eye && load(request(eye)), SETTLE_MS);
}

/** Resolves to the eye as it then is, or to null once the page has said why it was not saved. */
function save(eye, action, body) {
  unsaved++;
  drawSaving();
  saves = saves.then(async () => {
    try {
      const detail = await ask(`${eyeAddress(eye)}/${action}`, body());
      if (eye === state.eye) latestRequest++;
      take(eye, detail);
      warn("#failure", "");
      lastSaved = `Saved at ${new Date().toLocaleTimeString()}`;
      return detail;
    } catch (error) {
      warn("#failure", `Not saved, for ${eye.image}: ${error.message}`);
      lastSaved = "Not saved";
      return null;
    } finally {
      unsaved--;
      drawSaving();
    }
  });
  return saves;
}

export function correct(correction) {
  const change = { correction, pixels: state.detail.pixels, who: $("#who").value };
  justDecided = null;
  return save(state.eye, "corrections", () => change);
}

let deciding = null; // the eye whose verdict is on its way

/** Accept or reject the eye in view, and go on to the next. */
export async function decide(verdict) {
  const { eye } = state;
  if (eye === deciding) return;
  deciding = eye;
  const isAsShown = !unsaved || (await saves); // an edit that fails must not be accepted
  const detail = isAsShown && eye === state.eye && (await correct(verdict));
  deciding = null;
  if (!detail || eye !== state.eye) return;
  select(nextToReview());
  justDecided = { eye, entry: detail.history.at(-1) };
  emit("controls");
}

export const canUndo = () => Boolean(justDecided || state.detail?.history.length);

export async function undo() {
  const asked = state.eye;
  await saves;
  if (asked !== state.eye && !justDecided) return;
  const { eye, entry } = justDecided ?? { eye: state.eye, entry: state.detail?.history.at(-1) };
  justDecided = null;
  if (!entry) return;
  await save(eye, "undo", () => ({ entry }));
  if (eye !== state.eye) reveal(eye);
}

/** Take in what other tabs and `analyze` have done. Returns the revision to go on from. */
async function catchUp(since) {
  const answer = await ask(since === undefined ? "listing" : `listing?since=${since}`);
  if (!answer.state) {
    $("#progress span").textContent = `Reading the study: ${counted(answer.reading)} eyes`;
    return since;
  }
  const { name, revision, gone, problem } = answer.state;
  const before = state.eyes.size;
  const inView = state.eye && { ...state.eye };
  const changed = answer.rows.map(takeRow);
  const membersChanged = since === undefined || state.eyes.size > before || gone.length > 0;
  for (const folder of gone) state.eyes.delete(folder);
  if (changed.includes(ahead?.eye)) ahead = null;
  if (changed.includes(state.eye)) {
    // A row may lag behind an edit, which the whole eye never does.
    Object.assign(state.eye, inView);
    saves.then(() => load({ eye: state.eye, detail: ask(eyeAddress(state.eye)) }));
  }
  if (membersChanged || changed.length) emit("study", { membersChanged });
  $("#study-name").textContent = name;
  warn("#problem", problem && `Corrections are saved, but the tables are behind: ${problem}`);
  return revision;
}

async function follow(since) {
  try {
    since = await catchUp(since);
  } catch (error) {
    warn("#problem", `Nothing can be saved: ${error.message}`);
  }
  setTimeout(follow, since === undefined ? 0.2 * POLL_MS : POLL_MS, since);
}

export function connect() {
  $("#who").value = localStorage.getItem("who") ?? "";
  $("#who").addEventListener("input", ({ target }) => localStorage.setItem("who", target.value));
  $("#failure").addEventListener("click", () => warn("#failure", ""));
  addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
  on("eye", open);
  follow();
}
