"""The pictures of each test image in a report, and their key."""

from vesseltrace.export.colours import MISSED, RIGHT, UNASSIGNED, WRONG

WHITE, GREY = (255, 255, 255), (70, 70, 70)
Colour = tuple[int, int, int]

# By file name, in the order shown: the title, and what each colour means.
PICTURES: dict[str, tuple[str, dict[str, Colour]]] = {
    "errors": ("Vessels", {"right": WHITE, "false": WRONG, "missed": MISSED}),
    "trees": ("Traced trees", {"in no tree; each tree has a colour of its own": UNASSIGNED}),
    "reference": (
        "Reference trees",
        {"in no tree; colours don't match the traced ones": UNASSIGNED},
    ),
    "tracing_errors": (
        "Reference centrelines",
        {"in the right tree": RIGHT, "in a wrong one or none": WRONG, "the traced mask": GREY},
    ),
}
