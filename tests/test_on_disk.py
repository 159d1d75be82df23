"""The collections on disk, and the files that are read in pieces, against their plain forms."""

import json
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vesseltrace import stored
from vesseltrace.errors import InputError
from vesseltrace.export import parquet
from vesseltrace.export.spreadsheet import write_csv
from vesseltrace.on_disk import keyed, spool
from vesseltrace.on_disk.keyed import DiskDict, DiskSet, repeated
from vesseltrace.on_disk.spool import Spool, in_order
from vesseltrace.study.added_file import AddedColumns, load_added, save_added

examples = settings(max_examples=60, derandomize=True, deadline=None)
# With a file name that is no Unicode, the bytes that it stands for, and what SQL takes for numbers.
KEYS = st.sampled_from(["", "a", "A", "a\0b", "é", "\udcc3\udca9", "\ud800", "7", "07", "7.0"])
CELLS = st.text('aé {}:,"\n', max_size=5)


@pytest.fixture(autouse=True, scope="module")
def tiny_buffers():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(spool, "IN_MEMORY_BYTES", 50)
        patch.setattr(spool, "PAGE_ITEMS", 3)
        patch.setattr(spool, "RUN_ITEMS", 5)
        patch.setattr(keyed, "PAGE_ITEMS", 2)
        patch.setattr(parquet, "BLOCK_BYTES", 16)
        yield


@examples
@given(st.lists(KEYS, max_size=30), st.integers(0, 35), st.integers(0, 35))
def test_a_spool_is_a_list(items, start, stop):
    spooled = Spool(items)
    assert list(zip(spooled, spooled, strict=True)) == [(item, item) for item in items]
    assert list(spooled.between(start, stop)) == items[start:stop]
    spooled.extend(items)  # after reading
    assert (list(spooled), len(spooled), "a" in spooled) == (
        items * 2,
        2 * len(items),
        "a" in items,
    )


@examples
@given(st.lists(KEYS, max_size=30))
def test_sorting_and_repeats(texts):
    assert list(in_order(texts)) == sorted(texts)
    assert set(repeated(texts)) == {text for text, count in Counter(texts).items() if count > 1}


@examples
@given(
    st.lists(st.tuples(st.sampled_from(["__setitem__", "setdefault", "pop", "get"]), KEYS)),
    st.sampled_from([str, Path]),
)
def test_a_disk_dict_is_a_dict(calls, kind):
    on_disk, plain = DiskDict(), {}
    for value, (method, key) in enumerate(calls):
        assert getattr(on_disk, method)(kind(key), value) == getattr(plain, method)(
            kind(key), value
        )
        assert (len(on_disk), bool(on_disk)) == (len(plain), bool(plain))
        assert (kind(key) in on_disk) == (kind(key) in plain)
    assert list(on_disk.items()) == list(plain.items())
    assert (list(on_disk), list(on_disk.values())) == (list(plain), list(plain.values()))


def test_a_set_may_be_changed_in_a_loop_and_by_threads():
    names = DiskSet()
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(names.add, map(str, range(200))))
    for name in names:
        if int(name) % 2:
            names.discard(name)
    assert sorted(map(int, names)) == list(range(0, 200, 2))


def test_a_temporary_folder_without_room_is_named_as_the_cause(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    monkeypatch.setattr(keyed, "SETUP", keyed.SETUP + "PRAGMA max_page_count = 5;")
    for collection in (Spool, DiskSet):
        with pytest.raises(OSError, match="folder for temporary files: .* TMPDIR"):
            collection(map(str, range(5000)))


@examples
@given(st.dictionaries(CELLS, st.dictionaries(CELLS, CELLS, max_size=2), max_size=3))
def test_added_columns_are_stored_as_any_document(tmp_path_factory, cells):
    path, added = tmp_path_factory.getbasetemp() / "added.json", AddedColumns(("a", "é"), cells)
    save_added(added, path)
    text = path.read_text()
    assert text == stored.to_json(added)
    relaid = [json.dumps(json.loads(text), indent=indent) for indent in (None, 2, 4)]
    for layout in (text, text.replace("\n", "\r\n"), *relaid):
        path.write_bytes(layout.encode())
        loaded = load_added(path)
        assert (loaded.names, dict(loaded.cells)) == (added.names, cells)
    path.write_text(text[:-9])
    with pytest.raises(InputError, match="added.json: .*damaged"):
        load_added(path)


@examples
@given(st.lists(CELLS.filter(bool), max_size=8))
def test_parquet_is_cut_into_blocks_only_between_rows(tmp_path_factory, cells):
    table = tmp_path_factory.getbasetemp() / "table.csv"
    rows = [{"a\nlong name": cell, "number": number} for number, cell in enumerate(cells)]
    write_csv(["a\nlong name", "number"], rows, table)
    parquet.write_parquet(
        table, {"a\nlong name": str, "number": int}, table.with_suffix(".parquet")
    )
    assert pyarrow.parquet.read_table(table.with_suffix(".parquet")).to_pylist() == rows
