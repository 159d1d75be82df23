"""Saleh & Eswaran 2012: add the top-hat, subtract the bottom-hat, remove the background."""

import cv2

from vesseltrace.arrays import Array
from vesseltrace.features.oriented import disc

CHANNELS = ("enhanced",)
RADIUS, BACKGROUND_WINDOW = 6, 25


def compute(band: Array) -> list[Array]:
    """Vessels come out bright."""
    enhanced = band + cv2.morphologyEx(band, cv2.MORPH_TOPHAT, disc(RADIUS))
    enhanced -= cv2.morphologyEx(band, cv2.MORPH_BLACKHAT, disc(RADIUS))
    grey = cv2.convertScaleAbs((enhanced + 128).clip(0))  # OpenCV's large medians are 8-bit
    return [cv2.medianBlur(grey, BACKGROUND_WINDOW) - (enhanced + 128)]
