"""A study: a folder of eyes that adds up, and the tables made from it."""
