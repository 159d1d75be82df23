// What the page's parts share, and how they hear of a change.

import { $ } from "dom";

export const settings = JSON.parse($("#settings").textContent);

export const state = {
  eyes: new Map(), // by folder; each has the fields of `Listed` in listing.py
  eye: null, // the one in view
  detail: null, // what the server says of it, once that has come; see `Eyes.describe`
};

const listeners = { study: [], eye: [], detail: [], camera: [], controls: [] };

/**
 * study: rows came, changed or went. eye: another is in view. detail: more is known of that eye.
 * camera: the picture has moved. controls: a button may need another look.
 */
export function on(events, listener) {
  for (const event of events.split(" ")) listeners[event].push(listener);
}

export function emit(event, ...values) {
  for (const listener of listeners[event]) listener(...values);
}

/** An eye stays the same object, so whoever holds it sees the change. */
export function takeRow(row) {
  const folder = row[settings.fields.indexOf("folder")];
  const eye = state.eyes.get(folder) ?? {};
  settings.fields.forEach((field, place) => (eye[field] = row[place]));
  eye.searchable = null;
  state.eyes.set(folder, eye);
  return eye;
}

/** The address keeps the place in the study, so a reload or a bookmark comes back to it. */
export const address = {
  get: (name) => new URLSearchParams(location.hash.slice(1)).get(name),
  set(name, value) {
    const values = new URLSearchParams(location.hash.slice(1));
    if (value) values.set(name, value);
    else values.delete(name);
    try {
      history.replaceState(null, "", `#${values}`);
    } catch {
      // Safari refuses more than 100 changes in 10 seconds, as when a key is held.
    }
  },
};

/** Labels that an eye has a value for in more than one unit appear once, in the better unit. */
export function headlinesOf(eye) {
  const byLabel = new Map();
  settings.headlines.forEach((headline, place) => {
    if (byLabel.get(headline.label)?.value !== undefined) return;
    const [value, error] = eye.values[place] ?? [];
    byLabel.set(headline.label, { ...headline, value, error });
  });
  return [...byLabel.values()];
}

export const withUnit = ({ label, unit }) => (unit ? `${label} (${unit})` : label);
