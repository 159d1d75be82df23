"""From a file's bytes to pixels as a viewer shows them, at the depth that they are stored in."""
