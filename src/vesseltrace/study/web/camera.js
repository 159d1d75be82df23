// Which part of the photograph is on the stage.
// Places are [x, y], on the screen or in the photograph.

import { $, all, clamp } from "dom";
import { emit, on, state } from "state";

const MAX_ZOOM = 24; // times the size that fits
const CLOSE_UP_RADII = 3.6; // of the disc: zone B, and a margin

const stage = $("#stage");
let box = { width: 1, height: 1 };
let centre = [0, 0];
let fitted = ""; // the photograph's size when the view was last reset
let frame = 0;

export const camera = { scale: 1, closeUp: false }; // screen pixels to one of the photograph's

const size = () => (state.eye?.size[0] ? state.eye.size : [1, 1]);
const fittingScale = () => Math.min(box.width / size()[0], box.height / size()[1]);

export const landmark = (name) => (state.detail?.drawing ?? state.eye)?.[name];

export const toScreen = ([x, y]) => [
  (x - centre[0]) * camera.scale + box.width / 2,
  (y - centre[1]) * camera.scale + box.height / 2,
];

export const toPhotograph = ([x, y]) => [
  (x - box.width / 2) / camera.scale + centre[0],
  (y - box.height / 2) / camera.scale + centre[1],
];

export const middle = () => [...centre];

/** Within limits: the photograph never shrinks below the stage, nor leaves it. */
function look(at, scale) {
  camera.scale = clamp(scale, fittingScale(), MAX_ZOOM * fittingScale());
  centre = [box.width, box.height].map((span, axis) => {
    const margin = Math.min(span / camera.scale, size()[axis]) / 2;
    return clamp(at[axis], margin - 0.5, size()[axis] - margin - 0.5);
  });
  frame ||= requestAnimationFrame(draw); // once, however many events come between two frames
}

function draw() {
  frame = 0;
  const transform = `translate(${toScreen([0, 0])}) scale(${camera.scale})`;
  for (const world of all("#stage .world")) world.setAttribute("transform", transform);
  stage.classList.toggle("zoomed", camera.scale > 1.01 * fittingScale());
  emit("camera");
}

export function pan([dx, dy]) {
  look([centre[0] - dx / camera.scale, centre[1] - dy / camera.scale], camera.scale);
}

/** The place `about`, on the screen, stays where it is. */
export function zoom(factor, about = toScreen(centre)) {
  const fixed = toPhotograph(about);
  const scale = clamp(camera.scale * factor, fittingScale(), MAX_ZOOM * fittingScale());
  look(
    centre.map((value, axis) => fixed[axis] + ((value - fixed[axis]) * camera.scale) / scale),
    scale,
  );
}

export function keepOnStage(place) {
  const [x, y] = toScreen(place);
  const margin = 40;
  pan([clamp(x, margin, box.width - margin) - x, clamp(y, margin, box.height - margin) - y]);
}

/** The whole photograph, or the disc and zone B. The choice holds for the next eyes too. */
export function resetView(closeUp = camera.closeUp) {
  const disc = landmark("disc");
  camera.closeUp = closeUp;
  fitted = String(size());
  if (closeUp && disc) look(disc, Math.min(box.width, box.height) / (2 * CLOSE_UP_RADII * disc[2]));
  else look(centre, 0);
}

new ResizeObserver(([{ contentRect }]) => {
  if (!contentRect.width || !contentRect.height) return;
  const zoomed = camera.scale / fittingScale();
  box = contentRect;
  look(centre, zoomed * fittingScale());
}).observe($("#frame"));
on("eye", () => resetView());
on("detail", () => String(size()) !== fitted && resetView()); // an old record may not have said
