"""A table of numbers as text, many times quicker than formatting each of them in Python."""

import numpy as np

from vesseltrace.arrays import Array
from vesseltrace.jit import compiled

MOST_CHARACTERS = 22  # of a 64-bit whole number, with a sign, a point and a separator
MOST_DECIMALS = 18
POWERS_OF_TEN = 10.0 ** np.arange(MOST_DECIMALS + 1)
ZERO, POINT, MINUS, SPACE, NEWLINE = b"0.- \n"


def decimal_lines(table: Array, decimals: Array) -> str:
    """A line for each row of numbers, parted by spaces. None may have over 18 digits.

    `decimals` holds each number's places after the point. Zeros at the end are kept.
    """
    scaled, largest = np.rint(table * POWERS_OF_TEN[decimals]), POWERS_OF_TEN[-1]
    scaled = np.fmin(np.fmax(scaled, -largest), largest).astype(
        np.int64
    )  # or `text` could overflow
    text = np.empty(MOST_CHARACTERS * table.size, np.uint8)
    return text[_write_backwards(scaled, decimals, text) :].tobytes().decode()


@compiled
def _write_backwards(scaled: Array, decimals: Array, text: Array) -> int:
    """From the end of `text`, since a number's last digit is known first. Returns the start."""
    at, last_column = len(text), scaled.shape[1] - 1
    for row in range(len(scaled) - 1, -1, -1):
        for column in range(last_column, -1, -1):
            at -= 1
            text[at] = NEWLINE if column == last_column else SPACE
            rest, places, written = abs(scaled[row, column]), decimals[row, column], 0
            while rest or written <= places:
                at, written = at - 1, written + 1
                rest, text[at] = rest // 10, ZERO + rest % 10
                if written == places:
                    at -= 1
                    text[at] = POINT
            if scaled[row, column] < 0:
                at -= 1
                text[at] = MINUS
    return at
