"""A CSV table again as Parquet, with a type for each column, in flat memory."""

import os
from collections.abc import Mapping
from pathlib import Path

import pyarrow as pa
from pyarrow import csv, parquet

from vesseltrace.export.spreadsheet import as_typed

TYPES = {str: pa.string(), int: pa.int64(), float: pa.float64()}
BLOCK_BYTES = 2**21  # of the CSV file, for each group of rows; the reader keeps dozens in hand


def write_parquet(table: Path, types: Mapping[str, type], path: Path) -> None:
    """`table` is from `write_lines`, and `types` has its columns in order. Empty cells are null."""
    schema = pa.schema({_encodable(name): TYPES[kind] for name, kind in types.items()})
    reading = csv.ReadOptions(
        use_threads=False,
        block_size=BLOCK_BYTES,
        column_names=schema.names,
        skip_rows_after_names=1,
    )
    parsing = csv.ParseOptions(newlines_in_values=True)
    converting = csv.ConvertOptions(column_types=schema, null_values=[""], strings_can_be_null=True)
    with (
        pa.OSFile(os.fsencode(table)) as source,
        path.open("wb") as target,
        parquet.ParquetWriter(target, schema, compression="zstd") as writer,
    ):
        for batch in csv.open_csv(source, reading, parsing, converting):
            columns = [_unguarded(column) for column in batch.columns]
            writer.write_batch(pa.RecordBatch.from_arrays(columns, schema=schema))


def _unguarded(column: pa.Array) -> pa.Array:
    """Without the apostrophes that keep a spreadsheet from running a cell."""
    if column.type != pa.string() or b"'" not in column.buffers()[-1].to_pybytes():
        return column
    return pa.array([cell and as_typed(cell) for cell in column.to_pylist()], pa.string())


def _encodable(name: str) -> str:
    return name.encode(errors="backslashreplace").decode()
