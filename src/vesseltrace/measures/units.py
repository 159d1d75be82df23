"""Units, and how a value in pixels becomes one in disc diameters or micrometres."""

from enum import Enum, StrEnum


class Ruler(StrEnum):
    """What lengths are measured with."""

    PIXEL = "px"
    DISC = "dd"  # the eye's own disc diameter
    MICROMETRE = "um"


class Unit(Enum):
    """The end of a column's name, the symbol shown to a reader, and the power of length."""

    LENGTH = "{}", "{}", 1
    AREA = "square_{}", "{}²", 2
    PER_LENGTH = "per_{}", "1/{}", -1
    PER_AREA = "per_square_{}", "1/{}²", -2
    COORDINATE = "pixel", "px", 0
    DEGREES = "deg", "°", 0
    FRACTION = "fraction", "", 0
    RATIO = "ratio", "", 0
    COUNT = "count", "", 0
    ORDER = "order", "", 0
    DIMENSION = "dimension", "", 0
    NONE = "", "", 0

    def __init__(self, ending: str, symbol: str, power: int) -> None:
        self._ending, self._symbol, self.power = ending, symbol, power
        self.whole = ending in ("count", "order")

    def ending(self, ruler: Ruler = Ruler.PIXEL) -> str:
        return self._ending.format(ruler)

    def symbol(self, ruler: Ruler = Ruler.PIXEL) -> str:
        return self._symbol.format({Ruler.DISC: "DD", Ruler.MICROMETRE: "µm"}.get(ruler, ruler))

    def rulers(self, scaled: bool) -> tuple[Ruler, ...]:
        """One for each column that a value has; `scaled` if micrometres are known."""
        if not self.power:
            return (Ruler.PIXEL,)
        return tuple(Ruler) if scaled else (Ruler.PIXEL, Ruler.DISC)
