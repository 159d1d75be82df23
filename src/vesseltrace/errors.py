"""The errors that users are meant to see."""


class InputError(ValueError):
    """A file or setting that can't be used. The message names it and gives the cause."""


class Ungradable(InputError):
    """The picture was read, and shows nothing that can be measured."""
