// The whole study: each main measurement's distribution, by any column of the sheet.

import { $, counted, fill, html, svg } from "dom";
import { reveal } from "queue";
import { address, emit, on, settings, state, withUnit } from "state";
import { boxOf, groupsOf, ticks } from "statistics";

const [WIDTH, ROW, AXIS] = [400, 74, 18]; // of a chart, in its own units
const BINS = 50;
const EVERY_DOT = 150; // a larger group shows a histogram, and dots for its outliers alone
const MAX_OUTLIERS = 40; // of a group: the farthest
const GOLDEN = 0.618; // its multiples spread dots evenly over the box's height

const OWN_GROUPINGS = {
  nothing: () => "All eyes",
  status: (eye) => eye.status,
  review: (eye) => eye.review || "not reviewed",
  "left or right": (eye) => eye.side,
};

export const isStudyShown = () => !$("#overview").hidden;

export function showStudy(shown) {
  [$("#overview").hidden, $("#eyes").hidden] = [!shown, shown];
  address.set("view", shown && "study");
  if (shown) draw();
  emit("controls");
}

function dot({ eye, value }, headline, attributes) {
  const open = () => {
    showStudy(false);
    reveal(eye);
  };
  const keydown = ({ key }) => key === "Enter" && open();
  const title = svg("title", {}, `${eye.image}: ${value.toFixed(headline.decimals)}`);
  return svg("circle", { r: 3, role: "link", click: open, keydown, ...attributes }, title);
}

function histogram(sorted, toX) {
  const counts = new Array(BINS).fill(0);
  for (const value of sorted) counts[Math.floor((toX(value) / WIDTH) * BINS)]++;
  const heights = counts.map((count) => (30 * count) / Math.max(...counts));
  return heights.map((height, bin) =>
    svg("rect", {
      class: "bin",
      x: (bin * WIDTH) / BINS,
      y: 48 - height,
      width: WIDTH / BINS - 1,
      height,
    }),
  );
}

function groupRow({ name, members, box }, headline, toX) {
  const isLarge = members.length > EVERY_DOT;
  const [top, height] = isLarge ? [50, 14] : [24, 34];
  const outliers = members
    .filter(({ value }) => box.excess(value) > 0)
    .sort((a, b) => box.excess(b.value) - box.excess(a.value));
  const place = ({ value }, turn) => ({
    cx: toX(value),
    cy: top + 4 + ((0.5 + turn * GOLDEN) % 1) * (height - 8),
  });
  const facts = [`n ${counted(members.length)}`, `median ${box.median.toFixed(headline.decimals)}`];
  if (outliers.length > MAX_OUTLIERS)
    facts.push(`the farthest ${MAX_OUTLIERS} of ${counted(outliers.length)} outliers`);
  return [
    svg(
      "text",
      { y: 12 },
      svg("tspan", { class: "group" }, name),
      svg("tspan", { dx: 8 }, facts.join(" · ")),
    ),
    isLarge && histogram(box.sorted, toX),
    svg("rect", {
      class: "box",
      x: toX(box.lower),
      y: top,
      width: toX(box.upper) - toX(box.lower),
      height,
      rx: 2,
    }),
    svg("path", { class: "median", d: `M${toX(box.median)},${top}v${height}` }),
    !isLarge &&
      members
        .filter(({ value }) => box.excess(value) <= 0)
        .map((member, turn) => dot(member, headline, place(member, turn))),
    outliers
      .slice(0, MAX_OUTLIERS)
      .map((member, turn) =>
        dot(member, headline, { ...place(member, turn), class: "outlier", tabindex: 0 }),
      ),
  ];
}

function chart(headline, column, groups) {
  const rows = groups
    .map(([name, eyes]) => ({
      name,
      members: eyes
        .filter((eye) => eye.values[column])
        .map((eye) => ({ eye, value: eye.values[column][0] })),
    }))
    .filter(({ members }) => members.length)
    .map((row) => ({ ...row, box: boxOf(row.members.map(({ value }) => value)) }));
  const lowest = Math.min(...rows.map(({ box }) => box.sorted[0]));
  const highest = Math.max(...rows.map(({ box }) => box.sorted.at(-1)));
  const margin = 0.04 * (highest - lowest || highest || 1);
  const [low, high, bottom] = [lowest - margin, highest + margin, rows.length * ROW];
  const toX = (value) => ((value - low) / (high - low)) * WIDTH;
  const axis = ticks(low, high, 6).map((tick) => [
    svg("path", { class: "grid", d: `M${toX(tick)},18V${bottom}` }),
    svg("text", { x: toX(tick), y: bottom + 13, "text-anchor": "middle" }, tick),
  ]);
  const drawn = rows.map((row, turn) =>
    svg("g", { transform: `translate(0,${turn * ROW})` }, groupRow(row, headline, toX)),
  );
  return html(
    "section",
    {},
    html("h2", {}, withUnit(headline)),
    svg("svg", { viewBox: `0 0 ${WIDTH} ${bottom + AXIS}` }, axis, drawn),
  );
}

function draw() {
  const eyes = [...state.eyes.values()];
  const { value, selectedIndex } = $("#grouping");
  const isOwn = selectedIndex < Object.keys(OWN_GROUPINGS).length;
  const groups = groupsOf(
    eyes,
    isOwn ? OWN_GROUPINGS[value] : (eye) => (Object.hasOwn(eye.own, value) ? eye.own[value] : ""),
  );
  // Pixels are charted only while some eye has no micrometres.
  const charts = settings.headlines.map((headline, column) => {
    const best = settings.headlines.findIndex(({ label }) => label === headline.label);
    const isNeeded = eyes.some(
      ({ values }) => values[column] && (best === column || !values[best]),
    );
    return isNeeded && chart(headline, column, groups);
  });
  fill($("#charts"), charts.some(Boolean) ? charts : html("p", {}, "No eye has numbers."));
}

$("#grouping").addEventListener("input", ({ target }) => {
  address.set("group", target.selectedIndex);
  draw();
});
on("study", ({ membersChanged }) => {
  if (!membersChanged) return;
  const columns = new Set();
  for (const { own } of state.eyes.values()) for (const name in own) columns.add(name);
  const option = (name) => html("option", { value: name }, name);
  fill($("#grouping"), [...Object.keys(OWN_GROUPINGS), ...columns].map(option));
  $("#grouping").selectedIndex =
    address.get("group") < $("#grouping").length ? Number(address.get("group")) : 0;
  showStudy(address.get("view") === "study");
});
