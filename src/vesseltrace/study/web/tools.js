// Correcting on the picture. A tool acts at once on the vessel that is pointed at or selected.
// With none, it is armed, and waits for a click or for Enter at the cursor.

import { camera, keepOnStage, landmark, middle, toScreen } from "camera";
import { $, clamp, fill, svg } from "dom";
import { distance } from "gestures";
import { cross, ring } from "marks";
import { correct } from "session";
import { emit, on, state } from "state";
import { doubtfulTrunk, otherKind, pathOf, rootOf, vesselAt, withDescendants } from "vessels";

const REACH = 10; // screen pixels beside a vessel that still mean it
const CURSOR_STEP = 8; // screen pixels
const USUAL_DISC = 0.07; // its radius, as a share of the photograph's shorter side

const HINTS = {
  artery: "Choose the vessel that is an artery",
  vein: "Choose the vessel that is a vein",
  swap: "No trunk is in doubt. Choose the vessel whose kind is wrong",
  remove: "Choose what is no vessel",
  cut: "Choose where to cut",
  join: "Choose the vessel to join",
  parent: "Choose the vessel that it hangs from, or the disc",
  disc: "Choose the disc's centre, or drag from there to its rim. Comma and full stop resize it",
  fovea: "Choose the fovea",
};

export const tools = { armed: null, whole: false };
let pointer = null; // where the mouse is
let cursor = null; // where the last click or the keyboard has put it
let joining = null; // the place on the vessel that is being joined
let disc = null; // { radius, centre }: the one being placed; it has a centre during a drag
let trunkTurn = -1;

const segments = () => state.detail?.drawing?.segments ?? [];
const vesselNear = (place) => place && vesselAt(segments(), place, REACH / camera.scale);
const aimedVessel = () => vesselNear(pointer) ?? vesselNear(cursor);
const xy = ([x, y]) => ({ x, y });

const EDITS = {
  artery: (whole) => ({ action: "set_kind", kind: "artery", whole_tree: whole }),
  vein: (whole) => ({ action: "set_kind", kind: "vein", whole_tree: whole }),
  remove: (whole) => ({ action: "remove_vessel", branches: whole }),
  cut: () => ({ action: "cut" }),
};

function arm(tool) {
  tools.armed = tool;
  if (tool !== "parent") joining = null;
  draw();
  emit("controls");
}

function finish(correction) {
  cursor = null;
  arm(null);
  correct(correction);
}

function actOn(tool, { index, place }, whole) {
  if (tool === "swap") tool = otherKind(segments()[index].kind);
  if (tool !== "join") return finish({ ...EDITS[tool](whole || tools.whole), ...xy(place) });
  cursor = joining = place;
  arm("parent");
}

export function useOnVessel(tool, whole = false) {
  const vessel = aimedVessel();
  if (tools.armed === tool) arm(null);
  else if (vessel) actOn(tool, vessel, whole);
  else arm(tool);
}

/** Give the aimed vessel, or else the most doubtful trunk, the other kind; or wait for one. */
export function swapKind(trunk) {
  const vessel = !trunk && aimedVessel();
  trunk ??= doubtfulTrunk(state.detail.drawing);
  if (vessel) actOn("swap", vessel, false);
  else if (trunk) finish({ ...EDITS[otherKind(trunk.kind)](false), x: trunk.x, y: trunk.y });
  else useOnVessel("swap");
}

export function placeLandmark(tool) {
  if (tools.armed === tool) return arm(null);
  cursor = landmark(tool)?.slice(0, 2) ?? middle();
  disc = { radius: landmark("disc")?.[2] ?? USUAL_DISC * Math.min(...state.eye.size) };
  arm(tool);
}

export function resizeDisc(factor) {
  disc.radius *= factor;
  draw();
}

/** Use the armed tool. */
export function apply(place = pointer ?? cursor) {
  if (!place) return;
  const [tool, vessel, [x, y]] = [tools.armed, vesselNear(place), place];
  if (tool === "disc") finish({ action: "set_disc", x, y, radius: disc.radius });
  else if (tool === "fovea") finish({ action: "set_fovea", x, y });
  else if (tool === "parent") joinTo(place, vessel);
  else if (vessel) actOn(tool, vessel, false);
}

function joinTo(place, vessel) {
  const [to_x, to_y] =
    distance(place, landmark("disc")) <= landmark("disc")[2] ? place : (vessel?.place ?? []);
  if (to_x !== undefined) finish({ action: "join", ...xy(joining), to_x, to_y });
}

export function cancel() {
  if (!tools.armed) cursor = null;
  arm(null);
}

export function putCursor(place) {
  [cursor, pointer] = [place, null];
  keepOnStage(cursor);
}

export function moveCursor(direction) {
  const from = pointer ?? cursor ?? landmark("disc") ?? middle();
  putCursor(
    direction.map((sign, axis) =>
      clamp(from[axis] + (sign * CURSOR_STEP) / camera.scale, 0, state.eye.size[axis]),
    ),
  );
}

/** From the most doubtful to the surest. */
export function stepTrunk(by) {
  const { trunks } = state.detail.drawing;
  trunkTurn = (Math.max(trunkTurn + by, -1) + trunks.length) % trunks.length;
  putCursor([trunks[trunkTurn].x, trunks[trunkTurn].y]);
}

export const stageTool = {
  hover(place) {
    pointer = place;
    draw();
  },
  click(place) {
    if (tools.armed) return apply(place);
    cursor = vesselNear(place)?.place;
    draw();
  },
  drag(from, to) {
    if (tools.armed !== "disc") return false;
    disc = { centre: from, radius: distance(from, to) };
    draw();
    return true;
  },
  drop() {
    if (tools.armed === "disc" && disc.centre) apply(disc.centre);
  },
};

/** White walls show what a tool would change. */
function drawAimedVessel() {
  const vessel = !["disc", "fovea"].includes(tools.armed) && aimedVessel();
  const first = vessel && (tools.whole ? rootOf(segments(), vessel.index) : vessel.index);
  $("#aimed").setAttribute("d", vessel ? pathOf([segments()[vessel.index]]) : "");
  $("#following").setAttribute("d", vessel ? pathOf(withDescendants(segments(), first)) : "");
}

function draw() {
  const { armed } = tools;
  const place = pointer ?? cursor;
  drawAimedVessel();
  fill(
    $("#aim"),
    cursor && !(armed && pointer) && cross(cursor, "doubtful"),
    armed === "disc" && ring(disc.centre ?? place, disc.radius * camera.scale, "ghost"),
    joining && svg("path", { class: "ghost", d: `M${toScreen(joining)} ${toScreen(place)}` }),
  );
  $("#stage").classList.toggle("armed", Boolean(armed));
  $("#stage").classList.toggle("on-vessel", Boolean(vesselNear(pointer)));
  const hint = armed ? `${HINTS[armed]}. Click, or use the arrows and Enter. Esc cancels.` : "";
  if ($("#hint").textContent !== hint) $("#hint").textContent = hint;
}

on("eye", () => {
  [pointer, cursor, trunkTurn] = [null, null, -1];
  arm(null);
});
on("detail camera", draw);
