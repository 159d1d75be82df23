// Everything that a key or a button does. The buttons' labels and the list of keys come from here.

import { camera, resetView, zoom } from "camera";
import { $, clamp } from "dom";
import { change, shownLayer, view } from "layers";
import { isStudyShown, showStudy } from "overview";
import { nextToReview, select, step, turnPage } from "queue";
import { askReason } from "rejection";
import { canUndo, decide, undo } from "session";
import { settings, state } from "state";
import {
  apply,
  cancel,
  moveCursor,
  placeLandmark,
  resizeDisc,
  stepTrunk,
  swapKind,
  tools,
  useOnVessel,
} from "tools";

const ZOOM_STEP = 1.5;
const DISC_STEP = 1.03;
const ARROWS = { Left: [-1, 0], Right: [1, 0], Up: [0, -1], Down: [0, 1] };

const isOpen = () => Boolean(state.detail);
const isEditable = () => Boolean(state.detail?.editable);
const isTraced = () => Boolean(state.detail?.drawing);
const hasKinds = () => Boolean(state.detail?.drawing?.segments.some(({ kind }) => kind));
const hasTrunks = () => state.detail?.drawing?.trunks.length > 0;
const isArmed = () => Boolean(tools.armed);

const layer = (name, key, text) => ({
  id: `layer-${name}`,
  keys: [key],
  text,
  run: () => change({ layer: name }),
  pressed: () => state.eye && shownLayer() === name,
});
const toggle = (id, name, key, text) => ({
  id,
  keys: [key],
  text,
  run: () => change({ [name]: !view[name] }),
  pressed: () => view[name],
});
const vesselTool = (id, key, text, when) => ({
  id,
  keys: [key],
  text,
  when,
  once: true,
  run: () => useOnVessel(id),
  pressed: () => tools.armed === id || (id === "join" && tools.armed === "parent"),
});
const wholeTool = (tool, key, text, when) => ({
  keys: [`Shift+${key}`],
  text,
  when,
  once: true,
  run: () => useOnVessel(tool, true),
});
const landmarkTool = (id, key, text, when) => ({
  id,
  keys: [key],
  text,
  when,
  once: true,
  run: () => placeLandmark(id),
  pressed: () => tools.armed === id,
});
const arrowKeys = (prefix) => Object.keys(ARROWS).map((name) => prefix + name);
const followArrow = (key) => moveCursor(ARROWS[key.replace("Shift+", "")]);

function fade(by) {
  $("#opacity").value = clamp(Number($("#opacity").value) + by, 10, 100);
  change({});
}

/**
 * Of the commands on one key, the first whose `when` holds is run. `once` ignores a held key, and
 * `anywhere` works in the view of the whole study too. `shown` names the keys in the list.
 */
const CORRECT = [
  { keys: ["Enter"], when: isArmed, once: true, run: () => apply() },
  { keys: arrowKeys(""), when: isArmed, run: followArrow },
  vesselTool("artery", "A", "Make it an artery, with its branches", hasKinds),
  vesselTool("vein", "V", "Make it a vein, with its branches", hasKinds),
  {
    keys: ["S"],
    text: "Swap its kind, or else the doubtful trunk's",
    when: hasKinds,
    once: true,
    run: () => swapKind(),
  },
  vesselTool("remove", "X", "Remove a false vessel", isTraced),
  {
    id: "whole",
    keys: ["W"],
    text: "A and V take the whole tree, and X the branches too (or hold Shift)",
    when: isTraced,
    run: () => (tools.whole = !tools.whole),
    pressed: () => tools.whole,
  },
  wholeTool("artery", "A", "", hasKinds),
  wholeTool("vein", "V", "", hasKinds),
  wholeTool("remove", "X", "", isTraced),
  vesselTool("cut", "C", "Cut it off its tree here", isTraced),
  vesselTool("join", "J", "Join it to another vessel, or to the disc", isTraced),
  landmarkTool("disc", "D", "Set the disc", isEditable),
  {
    keys: [",", "."],
    text: "Shrink or enlarge that disc",
    when: () => tools.armed === "disc",
    run: (key) => resizeDisc(key === "." ? DISC_STEP : 1 / DISC_STEP),
  },
  landmarkTool("fovea", "F", "Set the fovea", isTraced),
];

const POINT = [
  {
    keys: ["T", "Shift+T"],
    text: "Next or previous trunk, by doubt",
    when: hasTrunks,
    run: (key) => stepTrunk(key === "T" ? 1 : -1),
  },
  {
    keys: arrowKeys("Shift+"),
    shown: "Shift+arrows",
    text: "Move the cursor; zoom in for finer steps",
    when: isOpen,
    run: followArrow,
  },
  { keys: ["Escape"], text: "Put the tool or the cursor away", run: cancel },
];

const DECIDE = [
  {
    id: "accept",
    keys: ["Enter"],
    text: "Accept, and go on",
    when: () => isOpen() && !isArmed(),
    once: true,
    run: () => decide({ action: "accept" }),
  },
  {
    id: "reject",
    keys: ["R"],
    text: "Reject with a reason, and go on",
    when: isOpen,
    once: true,
    run: askReason,
  },
  { id: "undo", keys: ["U", "Ctrl+Z"], text: "Undo", when: canUndo, once: true, run: undo },
];

const MOVE = [
  { keys: ["Down", "Right"], text: "Next eye", run: () => step(1) },
  { keys: ["Up", "Left"], text: "Previous eye", run: () => step(-1) },
  { keys: ["N"], text: "Next eye to review", run: () => select(nextToReview()) },
  {
    id: "next-page",
    keys: ["PageDown"],
    plain: true,
    text: "Next page of the list",
    run: () => turnPage(1),
  },
  {
    id: "previous-page",
    keys: ["PageUp"],
    plain: true,
    text: "Previous page",
    run: () => turnPage(-1),
  },
  {
    keys: ["Home", "End"],
    text: "First or last eye",
    run: (key) => step(key === "End" ? Infinity : -Infinity),
  },
  { keys: ["/"], text: "Filter", run: () => $("#filter").select() },
  {
    id: "show-eyes",
    keys: [],
    anywhere: true,
    run: () => showStudy(false),
    pressed: () => !isStudyShown(),
  },
  {
    id: "show-study",
    keys: ["M"],
    text: "The whole study, and back",
    anywhere: true,
    run: (key) => showStudy(!key || !isStudyShown()),
    pressed: isStudyShown,
  },
  {
    id: "help",
    keys: ["?"],
    text: "These keys",
    anywhere: true,
    run: () => $("#help").showModal(),
  },
];

const LOOK = [
  layer("kinds", "1", "Arteries and veins"),
  layer("trees", "2", "Trees"),
  layer("mask", "3", "The mask of vessel pixels"),
  layer("none", "4", "No layer"),
  {
    keys: ["Space"],
    text: "Hold to see the bare photograph",
    run: () => $("#stage").classList.add("peeking"),
  },
  toggle("outline", "outline", "O", "Outlines, or filled"),
  { keys: ["[", "]"], text: "Less or more opaque", run: (key) => fade(key === "]" ? 10 : -10) },
  toggle("contrast", "contrast", "E", "Enhance local contrast"),
  toggle("red-free", "redFree", "G", "Red-free: the green light alone"),
  toggle("zones", "zones", "Z", "Disc, zones, fovea and trunks"),
  {
    id: "close-up",
    keys: ["B"],
    text: "Close-up of zone B, for every eye",
    run: () => resetView(!camera.closeUp),
    pressed: () => camera.closeUp,
  },
  {
    keys: ["+", "=", "-"],
    shown: "+ -",
    text: "Zoom; so do the wheel and a pinch",
    run: (key) => zoom(key === "-" ? 1 / ZOOM_STEP : ZOOM_STEP),
  },
  { keys: ["0"], text: "The whole photograph", run: () => resetView(false) },
];

// Those that correct come first, as an armed tool takes Enter and the arrows.
export const SECTIONS = {
  ...(settings.served && {
    "Correct the vessel under the mouse or cursor": CORRECT,
    "Point without a mouse": POINT,
    Decide: DECIDE,
  }),
  Move: MOVE,
  Look: LOOK,
};
