"""Both tracers behind one interface. They work in the segmentation's frame."""

from dataclasses import dataclass, field
from typing import Protocol

from vesseltrace.eye.forest import Forest
from vesseltrace.eye.landmarks import Disc
from vesseltrace.eye.segmentation import Segmentation
from vesseltrace.tracing.layered_tracer import Options, trace_layers
from vesseltrace.tracing.maps import Maps
from vesseltrace.tracing.potts_tracer import trace_potts
from vesseltrace.tracing.scoring import TracerWeights, shipped_weights


class Tracer(Protocol):
    def forest(self, found: Segmentation, disc: Disc) -> Forest: ...


@dataclass(frozen=True)
class PottsTracer:
    restart: bool = True

    def forest(self, found: Segmentation, disc: Disc) -> Forest:
        return trace_potts(found.probability > 0.5, disc, found.frame.scale, self.restart)


@dataclass(frozen=True)
class LayeredTracer:
    options: Options = field(default_factory=Options)
    weights: TracerWeights | None = None  # by default, the shipped ones

    def forest(self, found: Segmentation, disc: Disc) -> Forest:
        maps = Maps.of(found, disc)
        forest = trace_layers(maps, self.weights or shipped_weights(), self.options)
        return maps.to_working(forest, disc)


def trace(found: Segmentation, disc: Disc, tracer: Tracer | None = None) -> Forest:
    """The forest in whole working pixels, from a disc in the photograph's.

    By default with the layered tracer, or the paper's where arteries and veins aren't known.
    """
    tracer = tracer or (PottsTracer() if found.kinds is None else LayeredTracer())
    return tracer.forest(found, disc.to_working(found.frame))
