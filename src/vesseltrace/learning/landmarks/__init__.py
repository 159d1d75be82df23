"""Training the network that finds the disc, the fovea and the side of the eye."""
