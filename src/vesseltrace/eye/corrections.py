"""What a person says about an eye.

Places are (x, y) in the photograph's pixels, so a correction outlives the model and the trees that
it was made on.
"""

from dataclasses import dataclass, field
from math import isfinite
from typing import Annotated, Any, Literal

from pydantic import Field

from vesseltrace.errors import InputError
from vesseltrace.eye.kinds import Kind


def _action(name: str) -> Any:
    """The tag by which a stored correction names its class."""
    return field(default=name, repr=False, kw_only=True)


@dataclass(frozen=True)
class _At:
    x: float
    y: float

    def __post_init__(self) -> None:
        for name in ("x", "y", "to_x", "to_y", "radius"):
            if (value := getattr(self, name, None)) is not None:
                if not isfinite(value):
                    raise InputError(f"{name} must be a number, not {value}")
                object.__setattr__(self, name, float(value))  # NumPy's numbers are not JSON


@dataclass(frozen=True)
class SetKind(_At):
    """The vessel here, with all that hangs from it or with its whole tree, is of this kind.

    Parameters
    ----------
    x, y : float
        A place on it, in the photograph's pixels; x is the column.
    kind : "artery" or "vein"
    whole_tree : bool
        Whether what lies nearer the disc changes too.
    """

    kind: Literal["artery", "vein"]
    whole_tree: bool = False
    action: Literal["set_kind"] = _action("set_kind")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.kind not in list(Kind):
            raise InputError(f"kind must be 'artery' or 'vein', not {self.kind!r}")
        object.__setattr__(self, "kind", str(self.kind))


@dataclass(frozen=True)
class RemoveVessel(_At):
    """The segment here is no vessel. What hangs from it comes loose, or goes with it.

    Parameters
    ----------
    x, y : float
        A place on it, in the photograph's pixels; x is the column.
    branches : bool
        Whether what hangs from it is removed too.
    """

    branches: bool = False
    action: Literal["remove_vessel"] = _action("remove_vessel")


@dataclass(frozen=True)
class Cut(_At):
    """What lies beyond this place does not belong to the tree.

    Parameters
    ----------
    x, y : float
        A place on a vessel, in the photograph's pixels. Just past a junction, it means that.
    """

    action: Literal["cut"] = _action("cut")


@dataclass(frozen=True)
class Join(_At):
    """The vessel here hangs from the one at (to_x, to_y), or from the disc if that is there.

    Parameters
    ----------
    x, y : float
        A place on it, in the photograph's pixels; x is the column.
    to_x, to_y : float
        A place on its new parent, whose kind it takes.
    """

    to_x: float
    to_y: float
    action: Literal["join"] = _action("join")


@dataclass(frozen=True)
class SetDisc(_At):
    """The optic disc's centre. Without a radius, it keeps the one that it has.

    Parameters
    ----------
    x, y : float
        In the photograph's pixels; x is the column.
    radius : float, optional
    """

    radius: float | None = None
    action: Literal["set_disc"] = _action("set_disc")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.radius is not None and self.radius <= 0:
            raise InputError(f"the disc's radius must be above zero, not {self.radius:g}")


@dataclass(frozen=True)
class SetFovea(_At):
    """The fovea's centre, in the photograph's pixels; x is the column."""

    action: Literal["set_fovea"] = _action("set_fovea")


@dataclass(frozen=True)
class Accept:
    """A person has looked at this eye, and it is right."""

    action: Literal["accept"] = _action("accept")


@dataclass(frozen=True)
class Reject:
    """This eye's numbers must not be used.

    Parameters
    ----------
    reason : str
        It becomes the row's `reason` in the summary.
    """

    reason: str
    action: Literal["reject"] = _action("reject")

    def __post_init__(self) -> None:
        if not self.reason.strip():
            raise InputError("a rejection needs a reason")


VesselEdit = SetKind | RemoveVessel | Cut | Join
Edit = VesselEdit | SetDisc | SetFovea  # these change the numbers
Verdict = Accept | Reject
Correction = Annotated[Edit | Verdict, Field(discriminator="action")]


@dataclass(frozen=True)
class Misfit:
    """An edit that can't be applied to the eye as it now is."""

    edit: Edit
    cause: str

    def __str__(self) -> str:
        name = self.edit.action.replace("_", " ")
        place = f"x {self.edit.x:.0f}, y {self.edit.y:.0f}"
        return f"the correction '{name}' at {place} does not fit: {self.cause}"
