// Asking why an eye is rejected.

import { $, fill, html } from "dom";
import { decide } from "session";

const USUAL = [
  "blurred or hazy",
  "too dark or too bright",
  "the disc or zone B is out of view",
  "not a fundus",
  "the tracing is beyond repair",
];

const [dialog, field] = [$("#rejection"), $("#reason")];

function reject(reason) {
  if (!reason.trim()) return;
  dialog.close();
  decide({ action: "reject", reason: reason.trim() });
}

export function askReason() {
  field.value = "";
  dialog.showModal();
}

fill(
  $("#reasons"),
  USUAL.map((reason, place) =>
    html(
      "button",
      { type: "button", click: () => reject(reason) },
      reason,
      html("kbd", {}, `${place + 1}`),
    ),
  ),
);
// A digit alone stands for a usual reason.
$("#rejection form").addEventListener("submit", (event) => {
  event.preventDefault();
  reject(USUAL[field.value - 1] ?? field.value);
});
$("#keep").addEventListener("click", () => dialog.close());
