// The facts and numbers beside the photograph.

import { $, breakable, capitalised, coloured, fill, html } from "dom";
import { headlinesOf, on, state } from "state";
import { putCursor, swapKind } from "tools";
import { aKind, doubtfulTrunk, otherKind } from "vessels";

const DONE = {
  set_kind: ({ kind, whole_tree }) => `Made ${whole_tree ? "a tree" : "a vessel"} ${aKind(kind)}`,
  remove_vessel: ({ branches }) => `Removed a vessel${branches ? " with its branches" : ""}`,
  cut: () => "Cut a vessel",
  join: () => "Joined a vessel",
  set_disc: () => "Set the disc",
  set_fovea: () => "Set the fovea",
  accept: () => "Accepted",
  reject: ({ reason }) => `Rejected: ${reason}`,
};
const MEANINGS = {
  CRAE: "Central retinal artery equivalent: one width that stands for the six widest arteries",
  CRVE: "Central retinal vein equivalent: one width that stands for the six widest veins",
  AVR: "Artery-to-vein ratio of these equivalents, from equal numbers of each",
  Density: "The share of the field of view that vessels cover",
  "Fractal dimension": "How fully the vessels' pattern fills the field, by box counting",
  "Arc / chord": "Tortuosity: a segment's length over the distance between its ends",
};
const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const DIGITS = new Intl.NumberFormat("en", { maximumSignificantDigits: 4, useGrouping: false });

let atFirst = []; // the eye's numbers when it was opened, so that a change stands out

const heading = (text) => html("h3", {}, text);
const tableRow = (label, value, after, kind, title) =>
  html("tr", { class: kind, title }, html("th", {}, label), html("td", {}, value), html("td", {}, after));

function standing({ status, reason, review, side, own }, note) {
  const words = [...new Set([status, review])]
    .filter(Boolean)
    .map((word) => html("span", { class: word }, word));
  const cells = Object.entries(own)
    .filter(([, cell]) => cell)
    .map(([name, cell]) => `${name} ${cell}`);
  const facts = [...words, side && `${side} eye`, ...cells].filter(Boolean);
  return [
    html(
      "p",
      { class: "soft" },
      facts.map((fact, place) => [place > 0 && " · ", fact]),
    ),
    reason && html("p", { class: status }, capitalised(reason)),
    note && html("p", { class: "warning" }, note),
  ];
}

function numbers(eye) {
  if (!eye.values.some(Boolean)) return [];
  const inZone = (column) => column.includes("zone_b");
  const rows = headlinesOf(eye).map(({ column, label, unit, decimals, value, error }, place) => {
    const after = value !== undefined && [
      error !== undefined && `± ${error.toFixed(decimals)} `,
      unit,
    ];
    const kind = `${inZone(column) ? "major" : ""} ${value === atFirst[place].value ? "" : "changed"}`;
    return tableRow(label, value?.toFixed(decimals) ?? "–", after, kind, MEANINGS[label]);
  });
  const inZoneB = headlinesOf(eye).filter(({ column }) => inZone(column)).length;
  rows.splice(inZoneB, 0, html("tr", {}, html("th", { colspan: 3 }, heading("Whole field"))));
  return [rows, html("caption", {}, heading("Zone B, ± standard error"))];
}

function doubt(trunk, eye) {
  const other = aKind(otherKind(trunk.kind));
  const hasAvr = headlinesOf(eye).some(
    ({ label, value }) => label === "AVR" && value !== undefined,
  );
  return [
    heading("Most doubtful trunk"),
    html(
      "p",
      {},
      `Probably ${aKind(trunk.kind)} (${Math.floor(100 * trunk.confidence)}%).`,
      hasAvr &&
        trunk.avrIfSwapped &&
        ` As ${other}, it would give an AVR of ${trunk.avrIfSwapped.toFixed(3)}.`,
    ),
    html("button", { click: () => swapKind(trunk) }, `Make it ${other}`, html("kbd", {}, "S")),
  ];
}

function trunkWidths(drawing) {
  const unit = drawing.trunks[0].um ? "um" : "px";
  const chip = (trunk) => {
    const kind = `${trunk.counted ? "" : "uncounted"} ${trunk === doubtfulTrunk(drawing) ? "doubtful" : ""}`;
    const title = `${capitalised(trunk.kind)}${trunk.counted ? "" : ", not counted"}. Click to select it`;
    const click = () => putCursor([trunk.x, trunk.y]);
    return html(
      "button",
      { class: kind, title, click, tabindex: -1 },
      trunk[unit]?.toFixed(unit === "um" ? 0 : 1) ?? "–",
    );
  };
  const widestFirst = drawing.trunks.toSorted((a, b) => b.px - a.px);
  return [
    heading(`Trunks of arteries and veins (${unit === "um" ? "µm" : "px"})`),
    ["artery", "vein"].map((kind) =>
      html(
        "div",
        { style: coloured(`var(--${kind})`) },
        widestFirst.filter((trunk) => trunk.kind === kind).map(chip),
      ),
    ),
  ];
}

function history({ history: entries, pixels }) {
  const item = (entry) => {
    const isStray = entry.pixels && pixels && entry.pixels !== pixels;
    return html(
      "li",
      {},
      DONE[entry.correction.action](entry.correction),
      isStray && " (on an earlier photograph; not applied)",
      html("small", {}, `${entry.who}, ${WHEN.format(new Date(entry.when))}`),
    );
  };
  return entries.length > 0 && [heading("History"), html("ol", {}, entries.toReversed().map(item))];
}

function draw() {
  const { eye, detail } = state;
  const { drawing, measurements = [] } = detail ?? {};
  const doubtful = doubtfulTrunk(drawing);
  document.title = `${eye.image} · vesseltrace`;
  fill($("#name"), breakable(eye.image));
  fill($("#standing"), standing(eye, detail?.note));
  fill($("#numbers"), numbers(eye));
  fill(
    $("#gaps"),
    eye.gaps.length > 0 && [
      heading("Not measured"),
      eye.gaps.map((gap) => html("p", { class: "soft" }, capitalised(gap))),
    ],
  );
  fill($("#doubt"), doubtful && doubt(doubtful, eye));
  fill($("#trunks"), drawing?.trunks.length > 0 && trunkWidths(drawing));
  fill($("#history"), detail && history(detail));
  $("#more").hidden = !measurements.length;
  fill(
    $("#more table"),
    measurements.map(([label, value, unit]) =>
      tableRow(label, Number.isFinite(value) ? DIGITS.format(value) : value, unit),
    ),
  );
}

on("eye", () => (atFirst = headlinesOf(state.eye)));
on("eye detail", draw);
