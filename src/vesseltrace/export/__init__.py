"""Pictures, tables and graphs for people and for other programs."""
