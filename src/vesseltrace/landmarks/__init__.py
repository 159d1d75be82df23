"""Finding the field of view, the optic disc and the fovea."""
