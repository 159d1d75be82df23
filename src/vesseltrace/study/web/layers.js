// The photograph, and the one layer of vessels on it.

import { camera } from "camera";
import { $, coloured, fill, svg } from "dom";
import { drawLegend } from "legend";
import { drawMarks } from "marks";
import { eyeAddress, pictureAddress } from "server";
import { emit, on, settings, state } from "state";
import { pathOf } from "vessels";

const FILES = { kinds: "av", trees: "overlay", mask: "vessels" };
const SURROUNDINGS = 0.015; // of the photograph's side: the blur behind local contrast
const MAX_BLUR = 60; // screen pixels; a wider one is slow, and looks the same

export const view = {
  layer: "kinds",
  outline: false,
  contrast: false,
  redFree: false,
  zones: true,
};

const missing = new Set(); // the addresses of this eye's pictures that failed to load
let sharp = null; // { blob, address } of the photograph at full resolution

export function change(choices) {
  Object.assign(view, choices);
  draw();
}

/** It shows only once it has loaded, so a missing file is a notice and no broken icon. */
function picture(parent, href) {
  const [width, height] = state.eye.size;
  const load = ({ target }) => target.classList.add("loaded");
  const error = () => {
    missing.add(href);
    draw();
  };
  const present = [...parent.children].find((child) => child.getAttribute("href") === href);
  return (
    present ??
    svg("image", {
      load,
      error,
      href,
      x: -0.5,
      y: -0.5,
      width,
      height,
      preserveAspectRatio: "none",
    })
  );
}

function showPictures(parent, addresses) {
  const pictures = addresses.map((href) => picture(parent, href));
  for (const child of [...parent.children]) if (!pictures.includes(child)) child.remove();
  for (const one of pictures) if (!one.parentNode) parent.append(one);
}

const usable = (href) => (href && !missing.has(href) ? href : null);

/** Returns a notice, if there is less to see than the photograph itself. */
function drawPhotograph() {
  const blob = state.detail?.photograph;
  if (sharp?.blob !== blob) {
    if (sharp) URL.revokeObjectURL(sharp.address);
    sharp = blob ? { blob, address: URL.createObjectURL(blob) } : null;
  }
  const addresses = [usable(pictureAddress(state.eye, "preview")), sharp?.address].filter(Boolean);
  showPictures($("#photograph"), addresses);
  $("#contrast").style.filter = view.contrast ? "url(#contrast-filter)" : "";
  $("#red-free").style.filter = view.redFree ? "url(#red-free-filter)" : "";
  if (settings.served && blob === undefined) return "";
  if (!addresses.length) return "There is no picture to show.";
  return blob === null ? "The photograph is not at hand, or has changed. This is its preview." : "";
}

/** An eye without kinds shows its mask, and not nothing. */
export function shownLayer() {
  if (view.layer !== "kinds") return view.layer;
  const traced = state.detail?.drawing?.segments;
  const hasKinds = traced
    ? traced.some(({ kind }) => kind)
    : pictureAddress(state.eye, FILES.kinds);
  return hasKinds ? "kinds" : "mask";
}

function colourOf({ kind, tree }, layer) {
  if (layer === "kinds") return `var(--${kind ?? "loose"})`;
  return tree ? settings.treeColours[(tree - 1) % settings.treeColours.length] : "var(--loose)";
}

function drawTraced(world, segments, layer) {
  const byColour = Map.groupBy(segments, (segment) => colourOf(segment, layer));
  fill(
    world,
    [...byColour].map(([colour, own]) =>
      svg("path", { d: pathOf(own, !view.outline), style: coloured(colour) }),
    ),
  );
}

function layerAddress(layer) {
  const { eye, detail } = state;
  if (!detail?.drawing) return usable(pictureAddress(eye, FILES[layer]));
  const removals = detail.history.filter(({ correction }) => correction.action !== "accept");
  return usable(`${eyeAddress(eye)}/mask?after=${removals.length}-${removals.at(-1)?.when}`);
}

/** Returns how the layer is drawn: "traced", "picture", "missing" or "none". */
function drawLayer(layer) {
  const [group, world] = [$("#layer"), $("#layer .world")];
  const { eye, detail } = state;
  group.style.filter = "";
  group.style.opacity = $("#opacity").value / 100;
  group.classList.toggle("filled", !view.outline);
  if (detail?.drawing && ["kinds", "trees"].includes(layer)) {
    drawTraced(world, detail.drawing.segments, layer);
    return "traced";
  }
  const wanted = layer !== "none" && (detail || !settings.served);
  const href = wanted && layerAddress(layer);
  showPictures(world, href ? [href] : []);
  if (!href) return wanted && eye.values.some(Boolean) ? "missing" : "none";
  if (layer !== "trees")
    group.style.filter = `url(#${layer}-${view.outline ? "outline" : "fill"}-filter)`;
  return "picture";
}

function draw() {
  if (!state.eye) return;
  const layer = shownLayer();
  const [notice, drawn] = [drawPhotograph(), drawLayer(layer)];
  const lacking = settings.served
    ? "This layer's file is missing."
    : "This layer has no file. vesseltrace review draws it.";
  $("#notice").textContent = notice || (drawn === "missing" ? lacking : "");
  const isLayered = ["traced", "picture"].includes(drawn);
  const isComing = settings.served && !state.detail && layer !== "none"; // or the shade would blink
  $("#stage").classList.toggle("shaded", (isLayered || isComing) && !view.redFree);
  drawMarks(view.zones);
  if (!isComing) drawLegend(isLayered ? layer : "none", drawn === "picture", view.zones);
  emit("controls");
}

$("#opacity").addEventListener("input", draw);
on("eye", () => missing.clear());
on("eye detail", draw);
on("camera", () => {
  if (!state.eye) return;
  const blur = SURROUNDINGS * Math.min(...state.eye.size) * camera.scale;
  $("#surroundings").setAttribute("stdDeviation", Math.min(blur, MAX_BLUR));
  drawMarks(view.zones);
});
