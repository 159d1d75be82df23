"""One message for a temporary file that can't be written."""

ADVICE = "make room there, or name another in TMPDIR (on Windows, TMP)"


class NoRoom(OSError):
    """It has no error number, so that it isn't taken for the study's disk being full."""

    def __str__(self) -> str:
        return f"the folder for temporary files: {self.args[0]}; {ADVICE}"
