// The geometry of traced vessels.
// A segment's points are [x, y, width], leading away from its parent.

/** Its left and right walls, each as "x,y" along it. */
function walls({ points }) {
  const [left, right] = [[], []];
  points.forEach(([x, y, width], at) => {
    const [before, after] = [points[at - 1] ?? points[at], points[at + 1] ?? points[at]];
    const [dx, dy] = [after[0] - before[0], after[1] - before[1]];
    const reach = width / 2 / (Math.hypot(dx, dy) || 1);
    left.push(`${(x + dy * reach).toFixed(2)},${(y - dx * reach).toFixed(2)}`);
    right.push(`${(x - dy * reach).toFixed(2)},${(y + dx * reach).toFixed(2)}`);
  });
  return [left.join(" "), right.reverse().join(" ")];
}

/** An SVG path of the segments' walls, or of closed shapes that can be filled. */
export function pathOf(segments, closed = false) {
  return segments
    .map((segment) => (segment.walls ??= walls(segment)))
    .map(([left, right]) => (closed ? `M${left} ${right}Z` : `M${left}M${right}`))
    .join("");
}

/** { index, place } of the nearest centreline, if the vessel's wall is within `reach`. */
export function vesselAt(segments, [x, y], reach) {
  let [best, nearest] = [null, Infinity];
  segments.forEach(({ points }, index) => {
    for (let at = 1; at < points.length; at++) {
      const [[ax, ay, width], [bx, by]] = [points[at - 1], points[at]];
      const [dx, dy] = [bx - ax, by - ay];
      const along = Math.min(
        Math.max(((x - ax) * dx + (y - ay) * dy) / (dx * dx + dy * dy || 1), 0),
        1,
      );
      const place = [ax + along * dx, ay + along * dy];
      const gap = Math.hypot(place[0] - x, place[1] - y);
      if (gap < nearest && gap <= width / 2 + reach) [best, nearest] = [{ index, place }, gap];
    }
  });
  return best;
}

/** The segment and all that hangs from it. A parent always comes before its children. */
export function withDescendants(segments, index) {
  const family = new Set([index]);
  segments.forEach(({ parent }, child) => family.has(parent) && family.add(child));
  return [...family].map((member) => segments[member]);
}

export function rootOf(segments, index) {
  while (segments[index].parent !== null) index = segments[index].parent;
  return index;
}

/** The trunk whose kind most deserves a look, unless all are as good as sure. */
export function doubtfulTrunk(drawing) {
  const NEGLIGIBLE = 0.001; // of expected error in the AVR, which is shown to three places
  return drawing?.trunks[0]?.doubt >= NEGLIGIBLE ? drawing.trunks[0] : null;
}

export const otherKind = (kind) => (kind === "artery" ? "vein" : "artery");
export const aKind = (kind) => (kind === "artery" ? "an artery" : "a vein");
