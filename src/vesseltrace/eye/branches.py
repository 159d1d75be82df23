"""A forest in a form that can be edited: branches that know their parent and children."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
from skimage.draw import line

from vesseltrace.arrays import Array
from vesseltrace.eye.forest import Forest, Segment
from vesseltrace.eye.kinds import Kind


@dataclass(eq=False)
class Branch:
    points: Array
    widths: Array
    tree: int
    kind: Kind | None
    kind_confidence: float | None
    parent: "Branch | None" = None
    children: list["Branch"] = field(default_factory=list)

    def with_descendants(self) -> Iterator["Branch"]:
        """Parents before their children."""
        pending = [self]
        while pending:
            yield (branch := pending.pop())
            pending += reversed(branch.children)

    def root(self) -> "Branch":
        branch = self
        while branch.parent:
            branch = branch.parent
        return branch

    def nearest(self, point: Array) -> tuple[int, float]:
        """The index of its point nearest to `point`, and how far that is."""
        distances = np.hypot(*(self.points - point).T)
        return int(distances.argmin()), float(distances.min())


class Branches:
    """Each method leaves a valid forest."""

    def __init__(self, forest: Forest) -> None:
        self.disc = forest.disc
        branches = [
            Branch(s.points, s.widths, s.tree, s.kind, s.kind_confidence) for s in forest.segments
        ]
        for branch, segment in zip(branches, forest.segments, strict=True):
            if segment.parent is not None:
                branch.parent = branches[segment.parent]
                branch.parent.children.append(branch)
        self.roots = [branch for branch in branches if branch.parent is None]

    def __iter__(self) -> Iterator[Branch]:
        return (branch for root in self.roots for branch in root.with_descendants())

    def forest(self) -> Forest:
        index: dict[Branch | None, int] = {branch: at for at, branch in enumerate(self)}
        segments = (
            Segment(b.points, b.widths, b.tree, index.get(b.parent), b.kind, b.kind_confidence)
            for b in self
        )
        return Forest(self.disc, tuple(segments))

    def split(self, branch: Branch, at: int) -> Branch:
        """End `branch` at its point `at`. Returns the rest, which is its one child."""
        rest = replace(branch, points=branch.points[at:], widths=branch.widths[at:], parent=branch)
        for child in rest.children:
            child.parent = rest
        branch.points, branch.widths = branch.points[: at + 1], branch.widths[: at + 1]
        branch.children = [rest]
        return rest

    def detach(self, branch: Branch) -> None:
        """Make `branch` the start of a piece that belongs to no tree."""
        if parent := branch.parent:
            parent.children.remove(branch)
            branch.parent = None
            self.roots.append(branch)
        self.set_tree(branch, 0)

    def attach(self, branch: Branch, parent: Branch, at: int) -> None:
        """Hang a detached branch from the point `at` of `parent`, across any gap."""
        if max(at, 1) < len(parent.points) - 1:
            self.split(parent, max(at, 1))
        gap = np.column_stack(line(*parent.points[-1], *branch.points[0]))[:-1]
        branch.points = np.concatenate([gap, branch.points])
        branch.widths = np.pad(branch.widths, (len(gap), 0), mode="edge")
        self.roots.remove(branch)
        branch.parent = parent
        parent.children.append(branch)
        self.set_tree(branch, parent.tree)

    def start_tree(self, branch: Branch) -> None:
        self.set_tree(branch, max(other.tree for other in self) + 1)

    def set_tree(self, branch: Branch, tree: int) -> None:
        for member in branch.with_descendants():
            member.tree = tree

    def reverse(self, branch: Branch) -> list[Branch]:
        """Turn a detached branch round. Returns its children, which now meet it at its start."""
        children = list(branch.children)
        for child in children:
            self.detach(child)
        branch.points, branch.widths = branch.points[::-1], branch.widths[::-1]
        return children

    def remove(self, branch: Branch) -> None:
        """With all that still hangs from it."""
        self.detach(branch)
        self.roots.remove(branch)

    def heal(self, branch: Branch | None) -> None:
        """A branch that is left with one child goes on as one vessel with it."""
        if branch and len(branch.children) == 1 and branch.children[0].kind == branch.kind:
            (child,) = branch.children
            shared = int(np.array_equal(branch.points[-1], child.points[0]))
            branch.points = np.concatenate([branch.points, child.points[shared:]])
            branch.widths = np.concatenate([branch.widths, child.widths[shared:]])
            branch.children = child.children
            for grandchild in branch.children:
                grandchild.parent = branch
