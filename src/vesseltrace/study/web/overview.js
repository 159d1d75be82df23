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

function dot(eye, value, attributes) {
  const open = () => {
    showStudy(false);
    reveal(eye);
  };
  const keydown = ({ key }) => key === "Enter" && open();
  const title = svg("title", {}, `${eye.image}: ${value}`);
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

function groupRow({ name, members, box }, { eyes, headline, values }, toX) {
  const isLarge = members.length > EVERY_DOT;
  const [top, height] = isLarge ? [50, 14] : [24, 34];
  const excess = (member) => box.excess(values[member]);
  const outliers = members
    .filter((member) => excess(member) > 0)
    .sort((a, b) => excess(b) - excess(a));
  const dots = (some, attributes) =>
    some.map((member, turn) => {
      const cy = top + 4 + ((0.5 + turn * GOLDEN) % 1) * (height - 8);
      return dot(eyes[member], values[member].toFixed(headline.decimals), {
        cx: toX(values[member]),
        cy,
        ...attributes,
      });
    });
  const facts = [`n ${counted(members.length)}`, `median ${box.median.toFixed(headline.decimals)}`];
  if (outliers.length > MAX_OUTLIERS)
    facts.push(`farthest ${MAX_OUTLIERS} of ${counted(outliers.length)} outliers`);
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
    !isLarge && dots(members.filter((member) => excess(member) <= 0)),
    dots(outliers.slice(0, MAX_OUTLIERS), { class: "outlier", tabindex: 0 }),
  ];
}

/** A group's members are places in `column.eyes` and `column.values`. */
function chart(column, groups) {
  const { headline, values } = column;
  const rows = groups
    .map(([name, all]) => ({
      name,
      members: all.filter((member) => !Number.isNaN(values[member])),
    }))
    .filter(({ members }) => members.length)
    .map((row) => ({ ...row, box: boxOf(row.members.map((member) => values[member])) }));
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
    svg("g", { transform: `translate(0,${turn * ROW})` }, groupRow(row, column, toX)),
  );
  return html(
    "section",
    {},
    html("h2", {}, withUnit(headline)),
    svg("svg", { viewBox: `0 0 ${WIDTH} ${bottom + AXIS}` }, axis, drawn),
  );
}

/** The headlines' values in flat arrays, with NaN for none: a biobank's eyes are slow to visit. */
function columnsOf(eyes) {
  const columns = settings.headlines.map((headline) => ({
    eyes,
    headline,
    values: new Float64Array(eyes.length),
  }));
  eyes.forEach((eye, place) =>
    columns.forEach(({ values }, column) => (values[place] = eye.values[column]?.[0] ?? NaN)),
  );
  // Pixels are charted only while some eye has no micrometres.
  return columns.filter((column) => {
    const best = columns.find(({ headline }) => headline.label === column.headline.label);
    return column.values.some(
      (value, place) =>
        !Number.isNaN(value) && (column === best || Number.isNaN(best.values[place])),
    );
  });
}

function draw() {
  const eyes = [...state.eyes.values()];
  const { value: name, selectedIndex } = $("#grouping");
  const fromSheet = ({ own }) => (Object.hasOwn(own, name) ? own[name] : "");
  const groups = groupsOf(eyes.map(Object.values(OWN_GROUPINGS)[selectedIndex] ?? fromSheet));
  const charts = columnsOf(eyes).map((column) => chart(column, groups));
  fill($("#charts"), charts.length ? charts : html("p", {}, "No eye has numbers."));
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
