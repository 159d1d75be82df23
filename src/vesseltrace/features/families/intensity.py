"""The preprocessed image itself, with vessels bright."""

from vesseltrace.arrays import Array

CHANNELS = ("intensity",)


def compute(band: Array) -> list[Array]:
    """The band with its sign turned."""
    return [-band]
