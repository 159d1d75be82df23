"""Whether a result can be trusted, and which of its values can."""
