"""Analyse a column of a Spark frame, on the executors."""

import hashlib
import os
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import accumulate
from pathlib import Path

import polars as pl

from khenche.analyzer import Analyzer
from khenche.columns import RESULT_SCHEMA, free_names
from khenche.errors import needs_extra
from khenche.frames import not_text, position_of
from khenche.records import Column, Records, Tuples
from khenche.schema import AUTO

with needs_extra("spark"):
    import pyarrow as pa
    from pyspark import TaskContext
    from pyspark.sql import DataFrame
    from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_schema
    from pyspark.sql.types import NullType, StringType, StructField, StructType

__all__ = ["analyze"]

_RESULT_FIELDS = from_arrow_schema(RESULT_SCHEMA.to_arrow(compat_level=pl.CompatLevel.oldest()))


def analyze(
    df: DataFrame, column: str, domain: str = AUTO, model: str | os.PathLike[str] | None = None
) -> DataFrame:
    """The frame with the result columns added. Like any transformation, it runs when it is needed.

    `model` is a folder on the driver. It is read now, and travels with the job.
    """
    # A mistake should surface here, in one line, and not in every task's log.
    Analyzer.load(model, threads=1).resolve_domain(domain)
    position = position_of(column, df.columns)
    if not isinstance(kind := df.schema[position].dataType, StringType | NullType):
        raise not_text(column, kind.simpleString())

    # mapInArrow looks columns up by name, which fails on dots and on names that repeat.
    fields = [
        StructField(f"_{number}", old.dataType, old.nullable, old.metadata)
        for number, old in enumerate(df.schema)
    ]
    shipped = None if model is None else _ShippedModel.read(Path(model))
    return (
        df.toDF(*(numbered.name for numbered in fields))
        .mapInArrow(
            partial(_analyze_batches, position=position, domain=domain, model=shipped),
            StructType([*fields, *_RESULT_FIELDS]),
        )
        .toDF(*df.columns, *free_names(RESULT_SCHEMA, df.columns).values())
    )


@dataclass(frozen=True)
class _ShippedModel:
    """A model folder's files, known by their content: a folder's name outlives a retraining."""

    digest: bytes
    files: dict[str, bytes] = field(compare=False, repr=False)

    @classmethod
    def read(cls, folder: Path) -> "_ShippedModel":
        files = {
            path.name: path.read_bytes() for path in sorted(folder.glob("*")) if path.is_file()
        }
        return cls(hashlib.sha256(b"".join(files.values())).digest(), files)


def _analyze_batches(
    batches: Iterable[pa.RecordBatch], *, position: int, domain: str, model: _ShippedModel | None
) -> Iterator[pa.RecordBatch]:
    task = TaskContext.get()
    assert task is not None
    schema = to_arrow_schema(_RESULT_FIELDS)
    kind = pa.struct(schema)
    for batch in batches:
        # Spark does not check that its strings are UTF-8, and one bad byte must not end a job.
        encoded = batch.column(position).cast(pa.large_binary()).to_pylist()
        texts = [None if text is None else text.decode(errors="replace") for text in encoded]
        analyzer = _load(model, task.cpus())
        # Not through polars, whose threads would take every core of the machine.
        parts, places = analyzer.analyze_into(partial(_array, kind=kind), texts, domain)
        added = pa.concat_arrays(parts).take(pa.array(places, pa.int64())).flatten()
        yield pa.RecordBatch.from_arrays(
            [*batch.columns, *added], schema=pa.schema([*batch.schema, *schema])
        )


def _array(column: Column, kind: pa.DataType) -> pa.Array:
    if isinstance(column, Records):
        columns = column.by_name()
        arrays = [_array(columns[one.name], one.type) for one in kind]
        return pa.StructArray.from_arrays(arrays, fields=list(kind))
    if isinstance(column, Tuples):
        offsets = pa.array(accumulate(column.counts, initial=0), pa.int32())
        return pa.ListArray.from_arrays(offsets, _array(column.items, kind.value_type), kind)
    return pa.array(column, kind)


@lru_cache(maxsize=4)
def _load(model: _ShippedModel | None, threads: int) -> Analyzer:
    """Spark keeps a Python worker from task to task, and with it this cache."""
    if model is None:
        return Analyzer.load(threads=threads)
    with tempfile.TemporaryDirectory(prefix="khenche-model-") as folder:
        for name, content in model.files.items():
            Path(folder, name).write_bytes(content)
        return Analyzer.load(folder, threads=threads)
