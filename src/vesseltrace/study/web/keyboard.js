// Binding the commands to keys and buttons.

import { SECTIONS } from "commands";
import { $, all, fill, html } from "dom";
import { isStudyShown } from "overview";
import { emit, on } from "state";

const COMMANDS = Object.values(SECTIONS).flat();
const SYMBOLS = { Left: "←", Right: "→", Up: "↑", Down: "↓", Escape: "Esc" };
const isAvailable = ({ when }) => when?.() ?? true;

function run(command, key) {
  command.run(key);
  emit("controls");
}

/** Shift counts for letters and named keys. Signs and digits need it on some keyboards anyway. */
function nameOf(event) {
  const isOtherScript = /^[^\P{L}\p{Script=Latin}]$/u.test(event.key) && /^Key/.test(event.code);
  const typed = isOtherScript ? event.code.at(-1) : event.key; // then by the key's place
  const key = typed === " " ? "Space" : typed.replace("Arrow", "");
  const isSign = key.length === 1 && !/\p{L}/u.test(key);
  const isShortcut =
    (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
  const modifier = isShortcut ? (event.altKey ? "Alt+" : "Ctrl+") : "";
  return (
    modifier +
    (event.shiftKey && !isSign ? "Shift+" : "") +
    (key.length === 1 ? key.toUpperCase() : key)
  );
}

/** Whether the key is meant for the control that has the focus. */
function isTaken(target, key) {
  if (target.matches("input:not([type=range])"))
    return !(target.id === "filter" && ["Up", "Down"].includes(key));
  if (target.matches("select, input")) return true;
  return target.matches("button, a, summary, [role=link]") && ["Enter", "Space"].includes(key);
}

document.addEventListener("keydown", (event) => {
  if (!event.key || $("dialog[open]")) return;
  // A dialog that has just closed keeps the focus for a moment.
  const target = event.target.closest("dialog") ? document.body : event.target;
  const key = nameOf(event);
  if (target.matches("input, select") && ["Escape", "Enter"].includes(key)) {
    event.preventDefault(); // Escape would empty the filter
    return target.blur();
  }
  if (isTaken(target, key)) return;
  const command = COMMANDS.find(
    (one) => one.keys.includes(key) && isAvailable(one) && (one.anywhere || !isStudyShown()),
  );
  if (!command) return;
  event.preventDefault();
  if (!(event.repeat && command.once)) run(command, key);
});

const stopPeeking = () => $("#stage").classList.remove("peeking");
document.addEventListener("keyup", ({ key }) => key === " " && stopPeeking());
addEventListener("blur", stopPeeking);

// A control that the mouse has used lets go of the keys, or Enter would press it again.
document.addEventListener("click", ({ target, detail }) => {
  if (detail && !$("dialog[open]")) target.closest("button, summary, input[type=range]")?.blur();
});
for (const dialog of all("dialog"))
  dialog.addEventListener("close", () => document.activeElement.blur());
for (const list of all("select")) {
  list.addEventListener("pointerdown", () =>
    list.addEventListener("change", () => list.blur(), { once: true }),
  );
}

for (const button of all("[data-command]")) {
  const command = COMMANDS.find(({ id }) => id === button.dataset.command);
  const [key] = command.keys;
  button.title = key ? `${command.text} (${key})` : "";
  if (key && !command.plain && !button.closest("#viewer > .bar:first-child"))
    button.append(html("kbd", {}, key));
  button.addEventListener("click", () => run(command));
  on("controls", () => {
    button.disabled = !isAvailable(command);
    if (command.pressed) button.setAttribute("aria-pressed", Boolean(command.pressed()));
  });
}

const keyRow = ({ keys, shown, text }) =>
  html(
    "tr",
    {},
    html("th", {}, shown ?? keys.map((key) => SYMBOLS[key] ?? key).join("\u2002")),
    html("td", {}, text),
  );
fill(
  $("#help > div"),
  Object.entries(SECTIONS).map(([title, commands]) =>
    html(
      "section",
      {},
      html("h3", {}, title),
      html("table", {}, commands.filter(({ text }) => text).map(keyRow)),
    ),
  ),
);
