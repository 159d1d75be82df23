"""A CSV table again as Parquet, with a type for each column, in flat memory."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import pyarrow as pa
from pyarrow import csv, parquet

from vesseltrace.export.spreadsheet import as_typed

TYPES = {str: pa.string(), int: pa.int64(), float: pa.float64()}
BLOCK_BYTES = 2**21  # of the CSV file, for each group of rows


def write_parquet(table: Path, types: Mapping[str, type], path: Path) -> None:
    """`table` is from `write_lines`, and `types` has its columns in order. Empty cells are null."""
    schema = pa.schema({_encodable(name): TYPES[kind] for name, kind in types.items()})
    parsing = csv.ParseOptions(newlines_in_values=True)
    converting = csv.ConvertOptions(column_types=schema, null_values=[""], strings_can_be_null=True)
    with (
        path.open("wb") as target,
        parquet.ParquetWriter(target, schema, compression="zstd") as writer,
    ):
        for number, block in enumerate(_blocks(table)):
            reading = csv.ReadOptions(
                use_threads=False,
                block_size=len(block),
                column_names=schema.names,
                skip_rows_after_names=int(number == 0),
            )
            for batch in csv.open_csv(pa.BufferReader(block), reading, parsing, converting):
                columns = [_unguarded(column) for column in batch.columns]
                writer.write_batch(pa.RecordBatch.from_arrays(columns, schema=schema))


def _blocks(table: Path) -> Iterator[bytes]:
    """Of whole rows. Given the file, Arrow would read dozens of blocks ahead."""
    unsent = b""
    with table.open("rb") as file:
        while more := file.read(BLOCK_BYTES):
            unsent += more
            end = unsent.rfind(b"\n") + 1
            quotes = unsent.count(b'"', 0, end)
            while quotes % 2:  # that line ends within a cell
                earlier = unsent.rfind(b"\n", 0, end - 1) + 1
                end, quotes = earlier, quotes - unsent.count(b'"', earlier, end)
            if end:
                yield unsent[:end]
            unsent = unsent[end:]
    if unsent:
        yield unsent


def _unguarded(column: pa.Array) -> pa.Array:
    """Without the apostrophes that keep a spreadsheet from running a cell."""
    if column.type != pa.string() or b"'" not in column.buffers()[-1].to_pybytes():
        return column
    cells = column.to_pylist()
    typed = [cell and as_typed(cell) for cell in cells]
    return column if typed == cells else pa.array(typed, pa.string())  # which imports pandas


def _encodable(name: str) -> str:
    return name.encode(errors="backslashreplace").decode()
