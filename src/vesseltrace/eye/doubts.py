"""What a measurement rests on. A value that rests on something doubtful is left empty."""

from collections.abc import Mapping
from enum import StrEnum


class Basis(StrEnum):
    VESSELS = "vessels"
    WIDTHS = "widths"
    KINDS = "kinds"
    DISC = "disc"
    FOVEA = "fovea"


Doubts = Mapping[Basis, str]  # each with its reason
