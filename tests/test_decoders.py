"""Files as cameras, archives and image editors write them, whole and damaged."""

import io
import subprocess
import sys

import cv2
import imagecodecs
import numpy as np
import pytest
import tifffile
from dicom_files import PATIENT, dicom_of, write_compressed_dicom, write_dicom
from PIL import Image, ImageOps
from pydicom import uid
from pydicom.pixels import convert_color_space
from runs import save

from vesseltrace.data.images import Header, read_header, read_photograph, read_picture
from vesseltrace.errors import InputError

JPEG_LOSS = 2  # mean grey levels; the wrong colour space costs over 20


@pytest.fixture(scope="module")
def picture(retina):
    return cv2.resize(retina, (200, 160), interpolation=cv2.INTER_AREA)


def difference(path, expected):
    return np.abs(read_photograph(path).astype(int) - np.atleast_3d(expected)).mean()


def deep(pixels, bits=16):
    return np.rint(pixels / 255 * (2**bits - 1)).astype(np.uint16)


def jpeg(pixels, **options):
    stream = io.BytesIO()
    Image.fromarray(pixels).save(stream, "JPEG", quality=95, **options)
    return stream.getvalue()


def unmarked(stream):
    """Without the JFIF or Adobe segment and the components' names, which give the colour space."""
    stream = stream[:2] + stream[4 + int.from_bytes(stream[4:6]) :]
    stream = stream.replace(b"R\x11\0G\x11\0B\x11\0", b"\1\x11\0\2\x11\0\3\x11\0")
    return stream.replace(b"\3R\0G\0B\0", b"\3\1\0\2\0\3\0")


def lossless(pixels):
    space = "RGB" if pixels.ndim == 3 else None
    bits = 8 * pixels.itemsize
    return imagecodecs.jpeg8_encode(
        pixels, lossless=True, colorspace=space, outcolorspace=space, bitspersample=bits
    )


def write_pages(path, *pages):
    with tifffile.TiffWriter(path) as tiff:
        for pixels, options in pages:
            tiff.write(pixels, **options)


PLANES = {"photometric": "rgb", "planarconfig": "separate"}
TIFFS = {
    "float": lambda p: [(p.astype("f4") / 255, {"photometric": "rgb"})],
    "16 bits in planes": lambda p: [(deep(p).transpose(2, 0, 1), PLANES)],
    "zstd in tiles": lambda p: [(p, {"compression": "zstd", "tile": (64, 64)})],
    "LZW in planes and tiles": lambda p: [
        (p[::2, ::2], {"subfiletype": 1}),
        (p.transpose(2, 0, 1), {**PLANES, "compression": "lzw", "tile": (64, 64)}),
    ],
    "thumbnail first": lambda p: [(p[::2, ::2], {"subfiletype": 1}), (p, {})],
    "unmarked thumbnail": lambda p: [(p[::5, ::5], {}), (p, {})],
    "pyramid": lambda p: [(p, {"subifds": 1}), (p[::2, ::2], {"subfiletype": 1})],
}


@pytest.mark.parametrize("name", TIFFS)
def test_tiff_layouts(name, picture, tmp_path):
    write_pages(tmp_path / "a.tif", *TIFFS[name](picture))
    assert difference(tmp_path / "a.tif", picture) == 0


def test_tiff_colour_spaces(picture, tmp_path):
    path, grey = tmp_path / "a.tif", picture[..., 0]
    tifffile.imwrite(path, picture.transpose(2, 0, 1), imagej=True, metadata={"axes": "CYX"})
    assert difference(path, picture) == 0
    for bits in (12, 16):
        tifffile.imwrite(path, deep(255 - grey, bits), photometric="miniswhite")
        assert difference(path, grey) == 0
    tifffile.imwrite(path, 255 - grey, photometric="miniswhite", compression="lzw")
    assert difference(path, grey) == 0
    tifffile.imwrite(path, picture, compression="jpeg")
    assert difference(path, picture) < JPEG_LOSS


@pytest.mark.parametrize(
    ("mode", "ending"),
    [
        *[(mode, "tif") for mode in ("1", "P", "LA", "CMYK", "YCbCr")],
        *[(mode, "png") for mode in ("1", "P", "LA")],
        *[("P", "gif"), ("P", "bmp"), ("RGB", "webp"), ("RGB", "jp2")],
        *[("1", "pbm"), ("L", "pgm"), ("L", "jpg"), ("CMYK", "jpg")],
    ],
)
def test_colours_are_those_that_pillow_shows(mode, ending, picture, tmp_path):
    path = tmp_path / f"a.{ending}"
    Image.fromarray(picture).convert(mode).save(path)
    # Pillow 11.0 can't read the YCbCr file that it has written.
    shown = Image.fromarray(picture).convert(mode) if mode == "YCbCr" else Image.open(path)
    assert difference(path, np.asarray(shown.convert("RGB"))) < 1.5  # rounding


@pytest.mark.parametrize("ending", ["jpg", "png", "tif"])
def test_all_orientations_are_those_that_pillow_shows(ending, picture, tmp_path):
    options = {"jpg": {"quality": 95}, "tif": {"compression": "tiff_lzw"}}.get(ending, {})
    for orientation in range(1, 9):
        image = Image.fromarray(picture)
        image.getexif()[274] = orientation
        path = save(picture, tmp_path / f"a.{ending}", exif=image.getexif(), **options)
        shown = np.asarray(ImageOps.exif_transpose(image))
        assert difference(path, shown) < JPEG_LOSS


def test_floats_that_overshoot_are_clipped(picture, tmp_path):
    pixels = picture.astype("f4") / 255
    pixels[0, 0] = 1.05
    tifffile.imwrite(tmp_path / "a.tif", pixels, photometric="rgb")
    assert difference(tmp_path / "a.tif", picture) < 0.01


def test_twelve_bits_in_a_ppm(picture, tmp_path):
    (tmp_path / "a.ppm").write_bytes(b"P6 200 160 65535\n" + deep(picture, 12).byteswap().tobytes())
    assert difference(tmp_path / "a.ppm", picture) == 0


# The pixels to store, their encoder, the transfer syntax, and the colour space that is claimed.
DICOMS = {
    "YCbCr": (np.asarray, jpeg, uid.JPEGBaseline8Bit, "YBR_FULL_422"),
    "YCbCr called RGB": (np.asarray, jpeg, uid.JPEGBaseline8Bit, "RGB"),
    "unmarked YCbCr called RGB": (
        np.asarray,
        lambda p: unmarked(jpeg(p, subsampling=0)),
        uid.JPEGBaseline8Bit,
        "RGB",
    ),
    "unmarked RGB": (
        np.asarray,
        lambda p: unmarked(jpeg(p, keep_rgb=True)),
        uid.JPEGBaseline8Bit,
        "RGB",
    ),
    "12 bits": (
        lambda p: deep(p, 12),
        lambda p: imagecodecs.jpeg8_encode(p, level=95, bitspersample=12),
        uid.JPEGExtended12Bit,
        "YBR_FULL_422",
    ),
    "lossless": (np.asarray, lossless, uid.JPEGLosslessSV1, "RGB"),
    "lossless, marked JFIF": (
        np.asarray,
        lambda p: jpeg(p)[:20] + unmarked(lossless(p))[2:],
        uid.JPEGLosslessSV1,
        "RGB",
    ),
    "lossless YCbCr": (
        lambda p: convert_color_space(p, "RGB", "YBR_FULL"),
        lossless,
        uid.JPEGLosslessSV1,
        "YBR_FULL",
    ),
    "lossless grey": (lambda p: p[..., 0].copy(), lossless, uid.JPEGLosslessSV1, "MONOCHROME2"),
    "lossless 16 bits": (deep, lossless, uid.JPEGLosslessSV1, "RGB"),
    "JPEG-LS": (np.asarray, imagecodecs.jpegls_encode, uid.JPEGLSLossless, "RGB"),
    "JPEG 2000": (
        deep,
        lambda p: imagecodecs.jpeg2k_encode(p, codecformat="j2k", reversible=True),
        uid.JPEG2000Lossless,
        "YBR_RCT",
    ),
}


@pytest.mark.parametrize("name", DICOMS)
def test_compressed_dicom_is_read_whole_and_refused_cut(name, picture, tmp_path):
    convert, encode, syntax, space = DICOMS[name]
    pixels, path = convert(picture), tmp_path / "a.dcm"
    stream = bytes(encode(pixels))
    write_compressed_dicom(pixels, path, stream, syntax, space)
    assert difference(path, picture if pixels.ndim == 3 else pixels) < JPEG_LOSS
    write_compressed_dicom(pixels, path, stream[: len(stream) // 2] + stream[-2:], syntax, space)
    with pytest.raises(InputError, match="a.dcm: the DICOM data is damaged"):
        read_photograph(path)


@pytest.mark.parametrize("form", ["implicit", "explicit", "no preamble", "rle"])
def test_dicom_with_and_without_its_file_header(form, picture, tmp_path):
    dataset, path = dicom_of(picture, ImageLaterality="R"), tmp_path / "IM0001"
    if form in ("implicit", "explicit"):
        del dataset.file_meta
        dataset.save_as(path, implicit_vr=form == "implicit", little_endian=True)
    else:
        if form == "rle":
            dataset.compress(uid.RLELossless)
        dataset.save_as(path, enforce_file_format=True)
        path.write_bytes(path.read_bytes()[132 * (form == "no preamble") :])
    assert difference(path, picture) == 0
    assert read_header(path).eye == "right"


@pytest.mark.parametrize(
    ("fields", "header"),
    [
        ({"PixelSpacing": [0.065, 0.065], "ImageLaterality": "L"}, Header(65, "left")),
        ({"Laterality": "R"}, Header(None, "right")),
        ({"ImageLaterality": "B", "PixelSpacing": None}, Header()),
        ({"PixelSpacing": [0.065, 0.07]}, Header()),
        ({"PixelSpacing": [1, 1]}, Header()),
        ({"PixelSpacing": [0.2646, 0.2646]}, Header()),
        ({"PixelSpacing": [0, 0]}, Header()),
        ({"PixelSpacing": [0.065] * 2, "SOPClassUID": uid.SecondaryCaptureImageStorage}, Header()),
    ],
)
def test_the_scale_and_side_in_a_header(fields, header, picture, tmp_path):
    write_dicom(picture, tmp_path / "a.dcm", **fields)
    assert read_header(tmp_path / "a.dcm") == header


def test_other_formats_have_an_empty_header(picture, tmp_path):
    assert read_header(save(picture, tmp_path / "a.jpg", dpi=(390, 390))) == Header()


def test_no_damage_to_a_dicom_file_shows_the_patient(picture, tmp_path, capfd, caplog):
    path = tmp_path / "a.dcm"
    write_dicom(picture[:8, :8], path)
    whole, messages = path.read_bytes(), []
    for position in range(132, len(whole) - 8 * 8 * 3, 2):
        path.write_bytes(whole[:position] + b"\x7f" + whole[position + 1 :])
        try:
            read_header(path), read_photograph(path)
        except InputError as error:
            messages.append(str(error))
    assert len(messages) > 20
    assert PATIENT[:9] not in "".join([*messages, *capfd.readouterr(), caplog.text])


@pytest.mark.parametrize("progressive", [False, True])
@pytest.mark.parametrize("damage", ["cut with an end marker", "hole", "zeros"])
def test_a_damaged_jpeg_is_refused(damage, progressive, picture, tmp_path):
    whole = jpeg(picture, progressive=progressive)
    before, after = whole[: len(whole) // 2], whole[len(whole) // 2 + 1000 :]
    rest = {"hole": after, "zeros": bytes(1000) + after}.get(damage, whole[-2:])
    (tmp_path / "a.jpg").write_bytes(before + rest)
    with pytest.raises(InputError, match="a.jpg: the JPEG data is damaged"):
        read_photograph(tmp_path / "a.jpg")


@pytest.mark.parametrize("quirk", ["trailer", "padding", "between segments", "scan header", "exif"])
def test_a_cameras_quirks_are_no_damage(quirk, picture, tmp_path):
    whole = jpeg(picture)
    (tmp_path / "a.jpg").write_bytes(
        {
            "trailer": whole + b"maker's data",
            "padding": whole[:-2] + bytes(40) + whole[-2:],
            "between segments": whole.replace(b"\xff\xdb", b"\0\0\xff\xdb", 1),
            "scan header": whole.replace(b"\x11\0\x3f\0", b"\x11\0\0\0", 1),
            "exif": jpeg(picture, exif=b"Exif\0\0broken"),
        }[quirk]
    )
    assert difference(tmp_path / "a.jpg", picture) < JPEG_LOSS


@pytest.mark.parametrize("compression", ["lzw", "zlib", "zstd"])
def test_a_tiff_with_a_hole_is_refused(compression, picture, tmp_path):
    path = tmp_path / "a.tif"
    tifffile.imwrite(path, picture, compression=compression, rowsperstrip=8)
    whole = path.read_bytes()
    path.write_bytes(whole[:20_000] + bytes(8192) + whole[28_192:])
    with pytest.raises(InputError, match="a.tif: the TIFF data is damaged"):
        read_photograph(path)


def test_several_photographs_in_one_file_are_refused(picture, tmp_path):
    write_pages(tmp_path / "sizes.tif", (picture, {}), (picture[10:], {}))
    tifffile.imwrite(tmp_path / "greys.tif", picture.transpose(2, 0, 1), photometric="minisblack")
    for name in ("same.tif", "a.gif", "a.png"):
        save(picture, tmp_path / name, save_all=True, append_images=[Image.fromarray(~picture)])
    write_dicom(np.stack([picture, picture]), tmp_path / "a.dcm")
    for path in tmp_path.iterdir():
        with pytest.raises(InputError, match=f"{path.name}: .* holds several"):
            read_photograph(path)


def test_a_picture_keeps_its_values(tmp_path):
    path, numbers = tmp_path / "trees.png", np.arange(600, dtype=np.uint16).reshape(20, 30)
    cv2.imwrite(path, numbers)
    assert np.array_equal(read_picture(path), numbers)
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(InputError, match="trees.png: the PNG data is damaged or cut short"):
        read_picture(path)


def test_a_jpeg_is_read_without_importing_the_other_decoders(picture, tmp_path):
    script = (
        "import sys, pathlib; from vesseltrace.data import images; p = pathlib.Path(sys.argv[1]);"
        "images.read_header(p), images.read_photograph(p);"
        "assert not {'pydicom', 'tifffile'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, save(picture, tmp_path / "a.jpg")], check=True)


def test_the_collection_of_awkward_files(real_data):
    folder = real_data / "AWKWARD"
    if not folder.is_dir():
        pytest.skip("no AWKWARD folder in VESSELTRACE_DATA")
    for path in (folder / "same").iterdir():
        clean = read_photograph(folder / ("clean_grey.png" if "grey" in path.name else "clean.png"))
        assert difference(path, clean) < 1, path
        assert read_header(path) == (Header(25, "left") if path.suffix == ".dcm" else Header())
    for path in (folder / "damaged").iterdir():
        with pytest.raises(InputError, match="damaged or cut short|holds several"):
            read_photograph(path)
