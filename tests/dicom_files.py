from pydicom import Dataset, uid
from pydicom.encaps import encapsulate

PATIENT = "SYNTHETIC^MARKER"


def dicom_of(pixels, space="RGB", **fields):
    dataset = Dataset()
    dataset.PatientName = dataset.PatientID = PATIENT
    dataset.SOPClassUID = uid.OphthalmicPhotography8BitImageStorage
    dataset.SOPInstanceUID = uid.generate_uid()
    dataset.set_pixel_data(pixels, space, 8 * pixels.itemsize)
    dataset.update(fields)
    return dataset


def write_dicom(pixels, path, space="RGB", **fields):
    dicom_of(pixels, space, **fields).save_as(path, enforce_file_format=True)


def write_compressed_dicom(pixels, path, stream, syntax, space="RGB"):
    """`stream` is `pixels`, encoded."""
    dataset = dicom_of(pixels, "RGB" if pixels.ndim == 3 else "MONOCHROME2")
    dataset.PixelData = encapsulate([bytes(stream)])
    dataset.PhotometricInterpretation = space if pixels.ndim == 3 else "MONOCHROME2"
    dataset.file_meta.TransferSyntaxUID = syntax
    dataset.save_as(path, enforce_file_format=True)
