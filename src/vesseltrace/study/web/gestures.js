// The mouse, the trackpad and fingers on the stage.

import { pan, resetView, toPhotograph, zoom } from "camera";
import { $, clamp } from "dom";

const CLICK_SLACK = 5; // screen pixels that a click may wander
const WHEEL_RATE = 0.002; // log zoom for each pixel scrolled
const PINCH_RATE = 0.01; // a trackpad's pinch comes as a wheel with Ctrl, in smaller steps
const WHEEL_UNITS = [1, 30, 300]; // pixels, by the event's deltaMode
const MAX_WHEEL_STEP = 0.3;

const stage = $("#stage");
const pressed = new Map(); // by pointer, where it was last
let start = null; // where the press began
let isDrag = false;

function place({ clientX, clientY }) {
  const { left, top } = stage.getBoundingClientRect();
  return [clientX - left, clientY - top];
}

export const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

function pinch(from, to, other) {
  pan([(to[0] - from[0]) / 2, (to[1] - from[1]) / 2]);
  zoom(distance(to, other) / (distance(from, other) || 1), [
    (to[0] + other[0]) / 2,
    (to[1] + other[1]) / 2,
  ]);
}

/**
 * `tool` hears of places in the photograph: hover(place or null), click(place), drag(from, to),
 * which returns whether it takes the drag from the camera, and drop().
 */
export function listen(tool) {
  stage.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    stage.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, place(event));
    start = place(event);
    isDrag = pressed.size > 1;
  });

  stage.addEventListener("pointermove", (event) => {
    const [from, to] = [pressed.get(event.pointerId), place(event)];
    if (!from) return tool.hover(toPhotograph(to));
    isDrag ||= distance(start, to) > CLICK_SLACK;
    if (!isDrag) return;
    pressed.set(event.pointerId, to);
    const other = [...pressed.values()].find((at) => at !== to);
    if (other) {
      start = null;
      pinch(from, to, other);
    } else if (!(start && tool.drag(toPhotograph(start), toPhotograph(to)))) {
      pan([to[0] - from[0], to[1] - from[1]]);
    }
  });

  stage.addEventListener("pointerup", (event) => {
    if (!pressed.delete(event.pointerId)) return;
    if (!isDrag) tool.click(toPhotograph(place(event)));
    else if (start) tool.drop();
  });
  stage.addEventListener("pointercancel", (event) => pressed.delete(event.pointerId));
  stage.addEventListener("pointerleave", () => tool.hover(null));
  stage.addEventListener("dblclick", () => resetView());

  // One finger scrolls the page until the picture is zoomed; two are always ours.
  stage.addEventListener(
    "touchmove",
    (event) => event.touches.length > 1 && event.preventDefault(),
    { passive: false },
  );

  stage.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      const scrolled =
        WHEEL_UNITS[event.deltaMode] * event.deltaY * (event.ctrlKey ? PINCH_RATE : WHEEL_RATE);
      zoom(Math.exp(-clamp(scrolled, -MAX_WHEEL_STEP, MAX_WHEEL_STEP)), place(event));
    },
    { passive: false },
  );
}
