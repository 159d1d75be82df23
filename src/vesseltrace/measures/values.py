"""A measurement is a number, or the reason why there is none."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from vesseltrace.arrays import Array
from vesseltrace.measures.declared import Measurement
from vesseltrace.measures.quantities import Quantity


@dataclass(frozen=True)
class Missing:
    reason: str


# Lengths are in the photograph's pixels. NaN and None stand for the quantity's own `lacking`.
Value = float | str | None | Missing
Values = dict[Measurement, Value]
Table = Mapping[Quantity, Array | Sequence[Value]]  # by column
Row = dict[str, object]
