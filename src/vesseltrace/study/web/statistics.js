// Groups of eyes, and what a box plot needs of their values.

const MAX_GROUPS = 12;
const BANDS = 4; // that a column of many numbers, such as age, is cut into
const FENCE = 1.5; // Tukey's: an outlier lies this many times the box's length beyond it
const collator = new Intl.Collator(undefined, { numeric: true });

/** Of sorted values, with linear interpolation. */
function quantile(sorted, share) {
  const place = share * (sorted.length - 1);
  const below = Math.floor(place);
  return sorted[below] + (place - below) * ((sorted[below + 1] ?? sorted[below]) - sorted[below]);
}

export function boxOf(values) {
  const sorted = Float64Array.from(values).sort();
  const [lower, median, upper] = [0.25, 0.5, 0.75].map((share) => quantile(sorted, share));
  const reach = FENCE * (upper - lower);
  return {
    sorted,
    lower,
    median,
    upper,
    excess: (value) => Math.max(lower - reach - value, value - upper - reach),
  };
}

const asNumber = (cell) => Number(cell.replace(",", "."));

/** Bands of about equal size, each named by its lowest and highest cell. */
function bands(byCell) {
  const cells = [...byCell.keys()].sort((a, b) => asNumber(a) - asNumber(b));
  const total = cells.reduce((sum, cell) => sum + byCell.get(cell).length, 0);
  let passed = 0;
  const banded = Map.groupBy(cells, (cell) => {
    const band = Math.floor((BANDS * passed) / total);
    passed += byCell.get(cell).length;
    return band;
  });
  return [...banded.values()].map((own) => [
    own.length > 1 ? `${own[0]} to ${own.at(-1)}` : own[0],
    own.flatMap((cell) => byCell.get(cell)),
  ]);
}

function largest(groups) {
  const bySize = groups.sort((a, b) => b[1].length - a[1].length);
  const rest = bySize.slice(MAX_GROUPS - 1);
  return [
    ...bySize.slice(0, MAX_GROUPS - 1),
    [`${rest.length} others`, rest.flatMap(([, places]) => places)],
  ];
}

/** [name, places] for each group of cells that are the same, or alike. */
export function groupsOf(cells) {
  const byCell = Map.groupBy(cells.keys(), (place) => cells[place].trim());
  const empty = byCell.has("") ? [["(empty)", byCell.get("")]] : [];
  byCell.delete("");
  if (byCell.size <= MAX_GROUPS)
    return [...[...byCell].sort((a, b) => collator.compare(a[0], b[0])), ...empty];
  const isNumeric = [...byCell.keys()].every((cell) => Number.isFinite(asNumber(cell)));
  return [...(isNumeric ? bands(byCell) : largest([...byCell])), ...empty];
}

/** About `count` round numbers from low to high, as text. */
export function ticks(low, high, count) {
  const rough = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((times) => times * power >= rough);
  const first = Math.ceil(low / step);
  const decimals = Math.max(0, -Math.floor(Math.log10(step) + 1e-9));
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, n) =>
    ((first + n) * step).toFixed(decimals),
  );
}
