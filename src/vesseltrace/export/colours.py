"""The RGB colours that pictures, pages and legends share."""

UNASSIGNED = (225, 225, 225)
# None is red or blue, which stand for arteries and veins.
TREE_COLOURS = (
    (255, 224, 51),
    (46, 204, 113),
    (214, 132, 255),
    (127, 255, 224),
    (255, 176, 59),
    (184, 245, 61),
    (255, 191, 233),
    (0, 163, 136),
)
RIGHT, WRONG, MISSED = (0, 158, 115), (230, 110, 0), (60, 140, 255)  # colour-blind safe
