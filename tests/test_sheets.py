import csv
from datetime import datetime, time, timedelta

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vesseltrace.data.cell_formats import displayed
from vesseltrace.data.datasets import open_dataset
from vesseltrace.data.sheets import read_sheet
from vesseltrace.data.tables import read_table
from vesseltrace.errors import InputError

NUMBERS = ("um_per_pixel", "disc_x", "disc_y", "disc_radius", "fovea_x", "fovea_y")
COLUMNS = ("image", *NUMBERS, "eye", "exclude", "vessels", "artery_vein", "fov")


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "sheet.csv").write_bytes(text.encode())
        return list(read_sheet(tmp_path / "sheet.csv", COLUMNS, ("image",)))

    return read


def workbook(path, rows, formats=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cell, number_format in dict(formats).items():
        book.active[cell].number_format = number_format
    book.save(path)
    return book


def test_own_columns_come_as_typed_and_in_order(read):
    first, second = read("Participant ID,image,Âge,note,,note,\n007,a,NA,-1.50,x,y,\n,b\n")
    assert list(first.own.items()) == [
        ("Participant ID", "007"),
        ("Âge", "NA"),
        ("note", "-1.50"),
        ("column_5", "x"),
        ("note_6", "y"),
    ]
    assert second.own == dict.fromkeys(first.own, "")
    assert first.cells == {"image": "a"}


@pytest.mark.parametrize(
    "rows",
    [
        'a,21,"blurred\nb,22,\nc,23,\n',
        'a,21,"blurred\nb,22,"fine"\nc,23,\n',
        'a,21,"\nb,22,\nc,23,"\n',
        'a,21,"blurred\n' + "b,22,\n" * 30_000,
    ],
    ids=["never closed", "a later cell is quoted", "ditto marks", "a long sheet"],
)
def test_an_unclosed_quote_is_named_by_its_line(rows, read):
    with pytest.raises(InputError, match="line 3: a quote opens here"):
        read("image,um_per_pixel,note\nz,20,\n" + rows)


def test_quotes_that_lose_nothing_are_read(read):
    rows = read('image,um_per_pixel,note\na,21,"two\nlines, too"\n"b" ,22,a 5" lens\n')
    assert [(row.line, row.cells["image"], row.own["note"]) for row in rows] == [
        (2, "a", "two\nlines, too"),
        (4, "b", 'a 5" lens'),
    ]


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("image;um_per_pixel\na;1.121", 1.121),
        ("image;um_per_pixel\na;1,121", 1.121),
        ("image;disc_y\na;275.125", 275.125),
        ("image;disc_y\na;275,125", 275.125),
        ("image;disc_y\na;1.121,5", 1121.5),
        ("image;disc_y\na;1\u202f121,5", 1121.5),
        ("image;disc_y\na;1'121", 1121),
        ('image,disc_y\na,"1,121.5"', 1121.5),
        ('image,um_per_pixel\na,"21,5"', 21.5),
        ("image,um_per_pixel,age\na,21,55", 21),
        ("image,um_per_pixel,participant\na,21,007\nb,21,P12", 21),
        ("image,um_per_pixel,exclude\na,21,1", 21),
        ("image,um_per_pixel,note\na,21.0,5", 21),
        ("image,um_per_pixel,disc_x\na,21,5,\nb,22,6,", 21),
        ("image;;UmPerPixel\na;;7", 7),
    ],
)
def test_numbers(text, number, read):
    row = read(text)[0]
    assert next(row.number(column) for column in NUMBERS if column in row.cells) == number


@pytest.mark.parametrize(
    "text",
    [
        "image;disc_y\na;1.121",
        "image\tdisc_y\na\t1.121",
        "image;disc_y\na;1,121",
        'image,disc_y\na,"1,121"',
        "image,um_per_pixel,note\nleft.tif,21,5",
        "image,um_per_pixel,exclude\na,21,5",
        "image,um_per_pixel,Bemerkung\na,21,5\nb,21.5,unscharf",
        "image,um_per_pixel,age,sex\na,21,5,60,\nb,22,61,f",
        "image,um_per_pixel,\na,21,5",
    ],
)
def test_ambiguous_numbers_are_refused(text, read):
    row = read(text)[0]
    with pytest.raises(InputError, match="line 2: .* is ambiguous"):
        [row.number(column) for column in NUMBERS]


def test_a_whole_scale_before_a_number_is_read_as_two_cells_with_one_warning(read, caplog):
    read("image,um_per_pixel,age\na,21.0,5\nb,21.5,60\nc,21,")
    assert not caplog.messages
    read("image,um_per_pixel,age\na,21.5,60\nb,21,5\nc,22,5")
    (message,) = caplog.messages
    assert "line 3: um_per_pixel is read as 21, and age as 5. If you meant 21.5" in message


def test_ordinary_columns_are_no_misspellings(read):
    names = (
        "participant,visit,age,sex,note,fovea,disc,eye_colour,eye_id,image_id,excluded_from_x,dye,"
        "dov,fev1,disc_area,disc_ratio,fovea_ok,vessel_type,artery_vein_ratio,include,pain_scale,"
        "fov_degrees,axial_length_mm,side,width_px,mask"
    )
    (row,) = read(f"image,{names},resolution\na{',1' * len(names.split(','))},3504x2336")
    assert list(row.own) == [*names.split(","), "resolution"]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("um_per_pixle", "um_per_pixel"),
        ("um_per_pxel", "um_per_pixel"),
        ("Disk X", "disc_x"),
        ("y_disc", "disc_y"),
        ("disc_r", "disc_radius"),
        ("optic_disc_centre_x", "disc_x"),
        ("fovea_y_pixel", "fovea_y"),
        ("vessel_mask", "vessels"),
        ("excluded", "exclude"),
        ("artery_vien", "artery_vein"),
        ("fvo", "fov"),
    ],
)
def test_a_misspelt_column_is_named(typed, meant, read):
    with pytest.raises(InputError, match=f"'{typed}'; did you mean '{meant}'"):
        read(f"image,{typed}\na,1\n")


@pytest.mark.parametrize(
    "name",
    [
        "scale",
        "Pixel size (µm)",
        "PixelSpacing",
        "mm_per_pixel",
        "µm/px",
        "px_per_mm",
        "Scale [um]",
    ],
)
def test_a_scale_under_another_name(name, read):
    with pytest.raises(InputError, match="looks like a scale, but only 'um_per_pixel'"):
        read(f"image,{name}\na,0.021\n")
    assert read(f"image,{name},um_per_pixel\na,0.021,21\n")[0].own == {name: "0.021"}


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (7, "000", "007"),
        (1234, "000", "1234"),
        (7, '"P"000', "P007"),
        (12345, "000\\-000", "012-345"),
        (1234567890123, "General", "1234567890123"),
        (0.1 + 0.2, "General", "0.3"),
        (2.675, "0.00", "2.68"),
        (-1.5, "0.00", "-1.50"),
        (2.25, "+0.00;\\-0.00;0.00", "+2.25"),
        (-2, "+0.00;[Red]\\-0.00;0.00", "-2.00"),
        (1234.5, "#,##0.0#", "1,234.5"),
        (0.256, "0%", "26%"),
        (12345.5, "0.00E+00", "12345.5"),
        (True, "General", "TRUE"),
        (datetime(2024, 2, 1), "dd/mm/yyyy;@", "01/02/2024"),
        (datetime(2024, 2, 1), "[$-409]d\\-mmm\\-yy", "1-Feb-24"),
        (datetime(2024, 2, 1), "mm-dd-yy", "2024-02-01"),
        (datetime(2024, 2, 1, 15, 4), "yyyy-mm-dd h:mm AM/PM", "2024-02-01 3:04 PM"),
        (time(9, 5), "hh:mm", "09:05"),
        (timedelta(hours=30), "[h]:mm", "30:00"),
    ],
)
def test_cells_as_a_spreadsheet_displays_them(value, number_format, text):
    assert displayed(value, number_format) == text


def test_a_workbook(tmp_path):
    path = tmp_path / "sheet.xlsx"
    book = workbook(
        path,
        [
            ["Our study"],
            ["Image", "µm per pixel", "disc_y", "participant", "seen"],
            [7, 21.456, 1121, 7, datetime(2024, 2, 1)],
            ["é.png", None, datetime(2024, 5, 21), "NA"],
        ],
        {"A3": "000", "B3": "0", "C3": "#,##0", "D3": "000", "E3": "dd.mm.yyyy", "C4": "dd.mm"},
    )
    book.active.merge_cells("B3:B4")
    book.create_sheet("About", 0).append(["What this is"])
    book.save(path)
    first, second = read_sheet(path, COLUMNS, ("image",))
    assert first.cells["image"] == "007" and first.number("disc_y") == 1121
    assert first.number("um_per_pixel") == second.number("um_per_pixel") == 21.456
    assert first.own == {"participant": "007", "seen": "01.02.2024"}
    assert second.own == {"participant": "NA", "seen": ""}
    with pytest.raises(InputError, match="row 4: disc_y '21.05' .* a date"):
        second.number("disc_y")


def test_workbooks_that_would_lose_cells_are_refused(tmp_path):
    path = tmp_path / "sheet.xlsx"
    workbook(path, [["image", "um_per_pixel"], ["a", "=3*7"]])
    with pytest.raises(InputError, match="formula in Sheet!B2 has no stored result"):
        read_sheet(path, COLUMNS, ("image",))
    book = workbook(path, [["image"], ["a"]])
    book.copy_worksheet(book.active)
    book.save(path)
    with pytest.raises(InputError, match="'Sheet' and 'Sheet Copy' each hold a table"):
        read_sheet(path, COLUMNS, ("image",))
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(InputError, match="sheet.xlsx: .*damaged"):
        read_sheet(path, COLUMNS, ("image",))


def test_a_data_set_from_a_workbook(tmp_path):
    rows = [["image", "label", "split"]]
    for name, split in zip("abc", ["train", "train", "test"], strict=True):
        (tmp_path / f"{name}.png").touch()
        rows.append([f"{name}.png", "a.png", split])
    workbook(tmp_path / "own.xlsx", rows)
    samples = open_dataset(tmp_path / "own.xlsx", [], tmp_path).samples
    assert [sample.part for sample in samples] == ["training", "training", "test"]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(st.lists(st.text('aé0 ,;"\t\n', max_size=4).map(str.strip), min_size=5, max_size=5)),
    st.sampled_from(",;\t"),
)
def test_what_the_csv_module_writes_is_read_back(tmp_path_factory, rows, separator):
    path = tmp_path_factory.getbasetemp() / "table.csv"
    header, rows = ["image", "A", "b, c", "d;", "e", "f"], [["x", *row] for row in rows]
    with path.open("w", newline="", encoding="utf-8-sig") as file:
        csv.writer(file, delimiter=separator).writerows([header, *rows])
    table = read_table(path, ("image",))
    assert (table.header, table.separator) == (header, separator)
    assert [line.cells for line in table.lines] == rows
