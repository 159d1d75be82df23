// The disc, zones, fovea and trunks.
// They are drawn in the screen's pixels, so labels keep their size.

import { camera, landmark, toScreen } from "camera";
import { $, coloured, fill, svg } from "dom";
import { settings, state } from "state";
import { doubtfulTrunk } from "vessels";

export function ring(place, radius, kind, attributes = {}) {
  const [cx, cy] = toScreen(place);
  return svg("circle", { cx, cy, r: radius, class: kind, ...attributes });
}

export function cross(place, kind) {
  return svg("path", { d: `M${toScreen(place)}m-11,0h7m8,0h7m-11,-11v7m0,8v7`, class: kind });
}

function label(text, place, down) {
  const [x, y] = toScreen(place);
  return svg("text", { x, y: y + down + 4 }, text);
}

function zones(disc) {
  const radius = disc[2] * camera.scale;
  const [[inner, endOfB], [, endOfC]] = [settings.zones.b, settings.zones.c];
  const inwards = disc[1] > state.eye.size[1] / 2 ? -1 : 1; // where the picture has room for labels
  return [
    ring(disc, radius, "landmark"),
    [inner, endOfB, endOfC].map((radii) => ring(disc, radii * radius, "zone")),
    label("disc", disc, inwards * (radius + 9)),
    label("zone B", disc, inwards * (endOfB * radius - 9)),
    label("zone C", disc, inwards * (endOfC * radius - 9)),
  ];
}

function trunks(drawing) {
  const doubtful = doubtfulTrunk(drawing);
  return [
    drawing.trunks.map(({ x, y, kind, counted }) =>
      ring([x, y], counted ? 4.5 : 3, counted ? "trunk" : "trunk uncounted", {
        style: coloured(`var(--${kind})`),
      }),
    ),
    doubtful && ring([doubtful.x, doubtful.y], 13, "doubtful"),
  ];
}

export function drawMarks(shown) {
  const [disc, fovea, drawing] = [landmark("disc"), landmark("fovea"), state.detail?.drawing];
  fill(
    $("#marks"),
    shown && [
      disc && zones(disc),
      fovea && [cross(fovea, "landmark"), label("fovea", fovea, 21)],
      drawing && trunks(drawing),
    ],
  );
}
