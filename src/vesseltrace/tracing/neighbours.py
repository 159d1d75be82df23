"""Which vessels run beside which, as seen by looking sideways from points along each."""

from dataclasses import dataclass

import numpy as np

from vesseltrace.arrays import Array
from vesseltrace.jit import compiled
from vesseltrace.tracing.skeleton import SkeletonGraph

# Lengths are pixels at DRIVE's scale.
SPACING = 8.0  # between the points that look
SIGHT = 80.0
FIRST_STEP = 3  # in working pixels: clear of the viewer's own path


@dataclass(frozen=True, eq=False)
class Sightings:
    """R lines of sight, each between two of the graph's points."""

    viewers: Array  # (R,) indices of points
    seen: Array  # (R,)
    alignment: Array  # (R,) 1 where the two vessels are parallel, 0 where they are at right angles


def sightings(graph: SkeletonGraph) -> Sightings:
    paths, normals = graph.paths, graph.normals
    index = np.arange(len(paths.points))
    from_middle = index - (paths.starts + (paths.lengths - 1) // 2)[paths.owners]
    viewers = np.flatnonzero(from_middle % max(1, round(SPACING * graph.scale)) == 0)
    sideways = normals[viewers]
    viewers, sideways = np.tile(viewers, 2), np.concatenate([sideways, -sideways])
    picture = np.full(graph.radius.shape, -1, np.int32)
    picture[tuple(paths.points.T)] = index
    seen = _look(picture, paths.points[viewers], sideways, int(SIGHT * graph.scale))
    other = (seen >= 0) & (paths.owners[seen] != paths.owners[viewers])
    viewers, seen = viewers[other], seen[other]
    return Sightings(viewers, seen, np.abs(np.einsum("ij,ij->i", normals[viewers], normals[seen])))


@compiled
def _look(picture: Array, starts: Array, directions: Array, sight: int) -> Array:
    """The first value of `picture` that is not negative along each line, or -1."""
    seen = np.full(len(starts), -1)
    for line in range(len(starts)):
        for step in range(FIRST_STEP, sight):
            # Two by two pixels, so that a line can't slip through a diagonal path.
            row = int(starts[line, 0] + step * directions[line, 0])
            column = int(starts[line, 1] + step * directions[line, 1])
            if not (0 <= row < picture.shape[0] - 1 and 0 <= column < picture.shape[1] - 1):
                break
            upper = max(picture[row, column], picture[row, column + 1])
            seen[line] = max(upper, picture[row + 1, column], picture[row + 1, column + 1])
            if seen[line] >= 0:
                break
    return seen
