// The page's start. The scripts import each other by name; page.py puts them all into the page.

import "keyboard";
import "panel";
import { $ } from "dom";
import { listen } from "gestures";
import { connect } from "session";
import { emit, settings, takeRow } from "state";
import { stageTool } from "tools";

listen(stageTool);
emit("controls");
if (settings.served) {
  connect();
} else {
  JSON.parse($("#rows").textContent).forEach(takeRow);
  $("#rows").remove();
  emit("study", { membersChanged: true });
}
