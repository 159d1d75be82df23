"""Applying a person's edits of single vessels to a traced forest and its maps."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import ceil

import cv2
import numpy as np
from scipy.spatial import KDTree

from vesseltrace.arrays import Array
from vesseltrace.eye.branches import Branch, Branches
from vesseltrace.eye.corrections import Cut, Join, Misfit, RemoveVessel, SetKind, VesselEdit
from vesseltrace.eye.forest import Forest
from vesseltrace.eye.frame import Frame
from vesseltrace.eye.kinds import Kind
from vesseltrace.eye.segmentation import Segmentation

# Lengths are pixels at DRIVE's scale, where a trunk is about 7 wide.
AIM = 4.0  # beside a vessel's edge: a click's error, or a new model's shift of the centreline
JUNCTION_REACH = 10.0  # a cut or join this near a junction means the junction
MAX_GAP = 60.0  # a longer straight join would be invented vessel
FRINGE = 3.0  # the faint probability beside a removed vessel goes with it


class _DoesNotFit(Exception):
    pass


def apply_vessel_edits(
    found: Segmentation, forest: Forest, edits: Sequence[VesselEdit]
) -> tuple[Segmentation, Forest, list[Misfit]]:
    """Apply the edits in order. One that doesn't fit changes nothing, and is returned."""
    if not edits:
        return found, forest, []
    editor, misfits = _Editor(Branches(forest), found.frame), []
    for edit in edits:
        try:
            editor.apply(edit)
        except _DoesNotFit as cause:
            misfits.append(Misfit(edit, str(cause)))
    if len(misfits) == len(edits):
        return found, forest, misfits
    if editor.removed:
        found = _erase(found, editor.removed, list(editor.branches))
    return found, editor.branches.forest(), misfits


class _Editor:
    def __init__(self, branches: Branches, frame: Frame) -> None:
        self.branches, self.frame = branches, frame
        self.removed: list[Branch] = []

    def apply(self, edit: VesselEdit) -> None:
        branch, at = self._vessel_at(edit.x, edit.y)
        match edit:
            case SetKind():
                self._set_kind(branch.root() if edit.whole_tree else branch, Kind(edit.kind))
            case RemoveVessel():
                self._remove(branch, edit.branches)
            case Cut():
                self._cut(branch, at)
            case Join():
                self._join(branch, edit.to_x, edit.to_y)

    def _set_kind(self, branch: Branch, kind: Kind) -> None:
        if branch.kind is None:
            raise _DoesNotFit("this model doesn't tell arteries from veins")
        parent, was_in_a_tree = branch.parent, branch.tree > 0
        _give_kind(branch, kind, 1.0)
        if parent is None or parent.kind == kind:
            return
        # It can't stay on a tree of the other kind. It goes to one of its own that passes there,
        # or else stands for a trunk that ran hidden beside its old parent.
        self.branches.detach(branch)
        self.branches.heal(parent)
        own_kind = (other for other in self.branches if other.tree and other.kind == kind)
        if nearby := self._nearest(own_kind, branch.points[0], JUNCTION_REACH):
            self._attach([branch], *nearby)
        elif was_in_a_tree:
            self.branches.start_tree(branch)

    def _remove(self, branch: Branch, with_branches: bool) -> None:
        parent = branch.parent
        for child in [] if with_branches else list(branch.children):
            self.branches.detach(child)
        self.removed += branch.with_descendants()
        self.branches.remove(branch)
        self.branches.heal(parent)

    def _cut(self, branch: Branch, at: int) -> None:
        parent, reach = branch.parent, JUNCTION_REACH * self.frame.scale
        if at <= reach and (parent or branch.tree):
            self.branches.detach(branch)
            self.branches.heal(parent)
        elif 0 < at < len(branch.points) - 1:
            self.branches.detach(self.branches.split(branch, at))
        else:
            for child in list(branch.children):
                self.branches.detach(child)

    def _join(self, branch: Branch, to_x: float, to_y: float) -> None:
        disc, tips = self.branches.disc, branch.points[[0, -1]]
        if disc.distance(self._working(to_x, to_y)) <= disc.radius:
            parent, gaps = None, disc.distance(tips) - disc.radius
        else:
            parent, _ = self._vessel_at(to_x, to_y)
            if parent in branch.with_descendants():
                raise _DoesNotFit("a vessel can't hang from itself or from its own branch")
            gaps = np.array([parent.nearest(tip)[1] for tip in tips])
        if gaps.min() > MAX_GAP * self.frame.scale:
            raise _DoesNotFit("the two are too far apart")
        old_parent = branch.parent
        self.branches.detach(branch)
        # A piece that reached no root may have been traced from its far end.
        pieces = [branch, *(self.branches.reverse(branch) if gaps[1] < gaps[0] else [])]
        if parent is None:
            for piece in pieces:
                self.branches.start_tree(piece)
        else:
            for piece in pieces:
                if piece.kind != parent.kind:
                    _give_kind(piece, parent.kind, 1.0)
            self._attach(pieces, parent, parent.nearest(branch.points[0])[0])
        if old_parent in list(self.branches):  # unless attaching has merged it into its parent
            self.branches.heal(old_parent)

    def _attach(self, pieces: list[Branch], parent: Branch, at: int) -> None:
        reach = JUNCTION_REACH * self.frame.scale
        if len(parent.points) - 1 - at <= reach:
            at = len(parent.points) - 1
        for piece in pieces:
            self.branches.attach(piece, parent, at)
        self.branches.heal(parent)

    def _working(self, x: float, y: float) -> Array:
        return self.frame.points_to_working(np.array([y, x]))

    def _vessel_at(self, x: float, y: float) -> tuple[Branch, int]:
        if found := self._nearest(self.branches, self._working(x, y), AIM):
            return found
        raise _DoesNotFit(f"there is no traced vessel at x {x:.0f}, y {y:.0f}")

    def _nearest(
        self, branches: Iterable[Branch], point: Array, reach: float
    ) -> tuple[Branch, int] | None:
        """The branch with the nearest centreline, if its edge is within `reach`, and the index."""
        candidates = [(branch, *branch.nearest(point)) for branch in branches]
        if not candidates:
            return None
        branch, at, distance = min(candidates, key=lambda candidate: candidate[2])
        within = distance <= branch.widths[at] / 2 + reach * self.frame.scale
        return (branch, at) if within else None


def _give_kind(branch: Branch, kind: Kind | None, confidence: float) -> None:
    for member in branch.with_descendants():
        member.kind, member.kind_confidence = kind, confidence


def _erase(found: Segmentation, removed: list[Branch], kept: list[Branch]) -> Segmentation:
    """Clear the pixels of the removed vessels, but for those that a kept one runs through."""
    fringe = FRINGE * found.frame.scale
    nearby = np.zeros(found.frame.shape, np.uint8)  # searching all pixels would delay a click
    for branch in removed:
        path, reach = branch.points[:, ::-1].astype(np.int32), branch.widths.max() / 2 + fringe
        cv2.polylines(nearby, [path], False, 1, 2 * ceil(reach) + 1)
    pixels = np.argwhere(nearby.view(bool) & (found.probability > 0))
    off_removed, off_kept = _distance_to_edge(pixels, removed), _distance_to_edge(pixels, kept)
    gone = (off_removed <= fringe) & (off_kept > np.maximum(off_removed, 0))
    erased = np.zeros(found.frame.shape, np.uint8)
    erased[tuple(pixels[gone].T)] = 1
    given = found.given
    if given is not None:
        given = given & (found.frame.to_photograph(erased, cv2.INTER_NEAREST_EXACT) == 0)
    return replace(found, probability=found.probability * (erased == 0), given=given)


def _distance_to_edge(pixels: Array, branches: list[Branch]) -> Array:
    """Negative inside a vessel."""
    if not branches:
        return np.full(len(pixels), np.inf)
    distance, nearest = KDTree(np.concatenate([b.points for b in branches])).query(pixels)
    return np.asarray(distance - np.concatenate([b.widths for b in branches])[nearest] / 2)
