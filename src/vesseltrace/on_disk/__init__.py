"""Collections for what a study has one of for each photograph, so that its size takes no memory.

Each has a temporary file without a name, once it outgrows a small buffer. Only this process can
reach that file, so its pickles are its own. Items must not be changed once they are in.
"""
