// What each colour and ring on the stage means.

import { landmark } from "camera";
import { $, coloured, fill, html } from "dom";
import { settings, state } from "state";
import { doubtfulTrunk } from "vessels";

const item = (text, colour, shape, title) =>
  html("li", { title }, html("i", { class: shape, style: coloured(colour) }), text);

function ofLayer(layer, isPicture) {
  if (layer === "mask") return item("vessel pixels", "var(--mask)");
  if (layer === "trees") {
    const colours = `linear-gradient(90deg, ${settings.treeColours.slice(0, 4)})`;
    return [item("a colour for each tree", colours), item("in no tree", "var(--loose)")];
  }
  return (
    layer === "kinds" && [
      item("artery", "var(--artery)"),
      item("vein", "var(--vein)"),
      isPicture && item("both", "var(--both)"),
    ]
  );
}

function ofMarks() {
  const { drawing } = state.detail ?? {};
  const [b, c] = [settings.zones.b, settings.zones.c].map((radii) => radii.join("–"));
  return [
    landmark("disc") &&
      item(
        `zone B ${b}, C ${c} disc radii`,
        "#fff",
        "dashed",
        "From the disc's centre. Zone C includes zone B",
      ),
    drawing?.trunks.some(({ counted }) => counted) &&
      item("trunk", "var(--soft)", "dot", "It enters CRAE or CRVE"),
    drawing?.trunks.some(({ counted }) => !counted) &&
      item("not counted", "var(--soft)", "ring", "A trunk beyond the six widest of its kind"),
    doubtfulTrunk(drawing) && item("most doubtful", "var(--doubt)", "ring"),
  ];
}

export function drawLegend(layer, isPicture, withMarks) {
  fill($("#legend"), ofLayer(layer, isPicture), withMarks && ofMarks());
}
