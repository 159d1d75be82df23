"""The two kinds of vessel."""

from enum import StrEnum


class Kind(StrEnum):
    ARTERY = "artery"
    VEIN = "vein"

    @property
    def layer(self) -> int:
        """Its index along the last axis of an (H, W, 2) array."""
        return 0 if self is Kind.ARTERY else 1

    @property
    def code(self) -> int:
        """Its bit in a picture of kinds, in which 0 is no vessel."""
        return 1 << self.layer

    @property
    def other(self) -> "Kind":
        return Kind.VEIN if self is Kind.ARTERY else Kind.ARTERY


BOTH_KINDS = Kind.ARTERY.code | Kind.VEIN.code  # the code where an artery and a vein overlap
