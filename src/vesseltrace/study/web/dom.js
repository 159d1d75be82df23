// Making elements. Text only ever enters the page as text.

export const $ = (selector) => document.querySelector(selector);
export const all = (selector) => [...document.querySelectorAll(selector)];

/** Attributes that are functions listen for the event of their name. */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== undefined) element.setAttribute(name, value);
  }
  return fill(element, children);
}

export const html = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Replace an element's children. They may be nested in arrays; empty ones are left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

/** A long name breaks after a folder or an underscore, and not inside a word. */
export const breakable = (name) => name.split(/(?<=[/\\_])/).map((part) => [part, html("wbr")]);

export const coloured = (colour) => `--colour: ${colour}`;
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
export const counted = (number) => number.toLocaleString("en");
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
