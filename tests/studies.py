"""Reading what a study holds, as a user's own program would."""

import csv


def summary(out):
    with (out / "summary.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def by_folder(out):
    return {row["folder"]: row for row in summary(out)}


def resave_summary(out, change, delimiter=","):
    """As a spreadsheet would, with `change(row)` for each row."""
    rows = [change(row) for row in summary(out)]
    with (out / "summary.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)


def contents(folder):
    return {path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def stamps(out, name="vessels.png"):
    return {path.parent.name: path.stat().st_mtime_ns for path in out.glob(f"*/{name}")}


def on_a_trunk(result, kind="vein"):
    """(x, y) on the largest tree of this kind."""
    segments = [s for s in result.tracing.forest.segments if s.tree and s.kind == kind]
    tree = max({s.tree for s in segments}, key=lambda tree: (result.tracing.trees == tree).sum())
    points = [point for s in segments if s.tree == tree for point in s.points]
    clear = [(x, y) for y, x in points if result.tracing.trees[round(y), round(x)] == tree]
    x, y = clear[len(clear) // 4]
    return float(x), float(y)
