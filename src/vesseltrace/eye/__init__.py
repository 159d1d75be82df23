"""The values that describe one eye, and the file that stores them."""
