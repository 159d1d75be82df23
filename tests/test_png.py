"""Our PNG files, read by Pillow and by OpenCV."""

import cv2
import numpy as np
import pytest
from PIL import Image

from vesseltrace.export.png import write_png


@pytest.mark.parametrize("shape", [(1, 1), (700, 901), (333, 500, 3), (2, 300_000)])
@pytest.mark.parametrize("kind", [bool, np.uint8, np.uint16])
def test_other_libraries_read_the_same_pixels(shape, kind, tmp_path):
    top = 2 if kind is bool else np.iinfo(kind).max + 1
    picture = np.random.default_rng(0).integers(0, top, shape).astype(kind)[:, ::-1]
    expected, path = picture * np.uint8(255) if kind is bool else picture, tmp_path / "p.png"
    write_png(picture, path)
    read = cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
    assert read.dtype == expected.dtype
    assert np.array_equal(read[..., ::-1] if read.ndim == 3 else read, expected)
    with Image.open(path) as image:
        image.verify()


def test_floats_are_refused(tmp_path):
    with pytest.raises(ValueError, match="no PNG holds float64"):
        write_png(np.zeros((2, 2)), tmp_path / "p.png")
