// The list of eyes: its filter, order and pages.

import { $, breakable, clamp, counted, fill, html } from "dom";
import { address, emit, headlinesOf, on, settings, state, withUnit } from "state";

const PAGE = 100;
const LISTED_NUMBERS = ["CRAE", "CRVE", "AVR"];
const collator = new Intl.Collator(undefined, { numeric: true });

const needsReview = (eye) => !eye.decided && eye.status !== "excluded";
const withStatus = (status) => (eye) => eye.status === status;
const withReview = (review) => (eye) => eye.review === review;

const SUBSETS = {
  "All eyes": () => true,
  "To review": needsReview,
  Accepted: withReview("accepted"),
  Corrected: withReview("corrected"),
  Rejected: withReview("rejected"),
  Ok: withStatus("ok"),
  Warning: withStatus("warning"),
  Failed: withStatus("failed"),
  Excluded: withStatus("excluded"),
};

/** Each has a number to sort by, lowest first, or else goes by name. */
const ORDERS = { "Doubtful first": { key: (eye) => -eye.doubt }, "By name": {} };
settings.headlines.forEach((headline, place) => {
  for (const [word, sign] of [
    ["lowest", 1],
    ["highest", -1],
  ]) {
    const key = (eye) => (eye.values[place] ? sign * eye.values[place][0] : Number.MAX_VALUE);
    ORDERS[`${withUnit(headline)}, ${word}`] = { key, label: headline.label };
  }
});

let ordered = []; // every eye
let shown = []; // those that pass the filter

/** Without case or accents, however these were encoded, and with one kind of slash. */
const folded = (text) =>
  text.normalize("NFKD").replace(/\p{M}/gu, "").replaceAll("\\", "/").toLowerCase();

function searchable(eye) {
  eye.searchable ??= folded(
    [eye.image, eye.status, eye.review, eye.reason, ...Object.values(eye.own)].join(" "),
  );
  return eye.searchable;
}

function sort() {
  const eyes = [...state.eyes.values()];
  const { key } = ORDERS[$("#order").value];
  if (key) {
    const keys = Float64Array.from(eyes, key);
    ordered = [...eyes.keys()].sort((a, b) => keys[a] - keys[b]).map((place) => eyes[place]);
  } else {
    ordered = eyes.sort((a, b) => collator.compare(a.image, b.image));
  }
}

function passes() {
  const words = folded($("#filter").value).split(/\s+/).filter(Boolean);
  const inSubset = SUBSETS[$("#subset").value];
  return (eye) => inSubset(eye) && words.every((word) => searchable(eye).includes(word));
}

/** The eye in view stays in view, if the filter allows. `kept` passes any filter. */
function arrange(kept) {
  const isWanted = passes();
  shown = ordered.filter((eye) => eye === kept || isWanted(eye));
  if (shown.length && !shown.includes(state.eye)) select(shown.find(needsReview) ?? shown[0]);
  else draw(true);
}

export function select(eye) {
  if (!eye || eye === state.eye) return;
  Object.assign(state, { eye, detail: null });
  address.set("eye", eye.folder);
  emit("eye");
}

/** Select an eye, and clear a filter that hides it. */
export function reveal(eye) {
  if (!shown.includes(eye)) {
    $("#filter").value = "";
    $("#subset").selectedIndex = 0;
    remember();
    shown = [...ordered];
  }
  select(eye);
  draw(true);
}

export const step = (by) =>
  select(shown[clamp(shown.indexOf(state.eye) + by, 0, shown.length - 1)]);
export const turnPage = (by) => step(by * PAGE - (shown.indexOf(state.eye) % PAGE));

/** After the eye in view, or else before it. */
export function nextToReview() {
  const here = shown.indexOf(state.eye);
  const later = shown.find((eye, place) => place > here && needsReview(eye));
  return later ?? shown.find((eye) => eye !== state.eye && needsReview(eye));
}

function entry(eye) {
  const labels = [...LISTED_NUMBERS, ORDERS[$("#order").value].label];
  const numbers = headlinesOf(eye)
    .filter(({ label, value }) => labels.includes(label) && value !== undefined)
    .map(({ label, value, decimals, unit }) =>
      [label, value.toFixed(decimals), unit].filter(Boolean).join("\u00a0"),
    );
  const badge = eye.review || (eye.status === "ok" ? "" : eye.status);
  return html(
    "div",
    { role: "option", "aria-selected": eye === state.eye, click: () => select(eye) },
    badge && html("span", { class: `badge ${badge}` }, badge),
    html("span", { class: "image" }, breakable(eye.image)),
    html("small", {}, numbers.join(", ") || eye.reason),
  );
}

function draw(scroll) {
  const here = Math.max(shown.indexOf(state.eye), 0);
  const start = here - (here % PAGE);
  const page = shown.slice(start, start + PAGE);
  const list = $("#list");
  fill(list, page.length ? page.map(entry) : html("p", { class: "soft" }, "No eye matches."));
  $("#range").textContent = page.length ? `${counted(here + 1)} of ${counted(shown.length)}` : "";
  if (scroll) keepInView(list, list.children[here - start]);
}

/** `scrollIntoView` would also move a tablet's page away from the photograph. */
function keepInView(list, row) {
  const [outer, inner] = [list.getBoundingClientRect(), row.getBoundingClientRect()];
  list.scrollTop += Math.min(inner.top - outer.top, Math.max(inner.bottom - outer.bottom, 0));
}

function drawProgress() {
  let [open, total] = [0, 0];
  for (const eye of state.eyes.values()) {
    total += eye.status !== "excluded";
    open += needsReview(eye);
  }
  Object.assign($("#progress progress"), { max: total || 1, value: total - open });
  $("#progress span").textContent = `${counted(total - open)} of ${counted(total)} reviewed`;
}

function remember() {
  address.set("filter", $("#filter").value);
  for (const name of ["subset", "order"])
    address.set(name, $(`#${name}`).selectedIndex && $(`#${name}`).value);
}

for (const [name, choices] of [
  ["subset", SUBSETS],
  ["order", ORDERS],
]) {
  const option = (label) =>
    html("option", { selected: label === address.get(name) ? "" : undefined }, label);
  fill($(`#${name}`), Object.keys(choices).map(option));
}
$("#filter").value = address.get("filter") ?? "";
$("#queue .controls").addEventListener("input", ({ target }) => {
  if (target.id === "order") sort();
  remember();
  arrange();
});

on("eye", () => draw(true));
// A row that only changes keeps its place, so that the list doesn't move under the grader.
on("study", ({ membersChanged }) => {
  drawProgress();
  if (!membersChanged) return draw(false);
  sort();
  select(state.eyes.get(address.get("eye")));
  arrange(state.eye);
  emit("controls");
});
