"""Real Spark, with executors in processes of their own."""

import datetime
import gc
import shutil
import sys
from decimal import Decimal

import pyarrow as pa
import pytest
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from khenche import Analyzer, KhencheError
from khenche.columns import RESULT_SCHEMA
from khenche.spark import analyze

ADDED = RESULT_SCHEMA.names()
pytestmark = pytest.mark.filterwarnings("ignore:PySpark does not yet fully support pandas")


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("spark")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("TMPDIR", str(scratch))
        patch.chdir(scratch)
        settings = {
            "spark.driver.host": "127.0.0.1",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.sql.execution.arrow.maxRecordsPerBatch": "3",
        }
        builder = SparkSession.builder.master("local-cluster[2,1,1024]").config(map=settings)
        with builder.getOrCreate() as session:
            yield session


@pytest.fixture(scope="module")
def frame(spark, reviews):
    """More partitions than rows, so that some are empty and some hold only a null."""
    rows = spark.sparkContext.parallelize(list(enumerate(reviews)), len(reviews) + 2)
    return spark.createDataFrame(rows, "id int, text string")


def records(analysed):
    rows = analysed.select(*ADDED).collect()
    return [row.asDict(recursive=True) for row in rows]


def test_results_equal_those_of_one_machine(frame, reviews, expected):
    analysed = analyze(frame, "text")
    assert analysed.columns == ["id", "text", *ADDED]
    assert dict(analysed.dtypes)["opinions"] == (
        "array<struct<aspect:string,polarity:string,confidence:double,"
        "start:bigint,end:bigint,evidence:string>>"
    )
    assert records(analysed) == expected(reviews)
    in_batches = analyze(frame.coalesce(1), "text", domain="hotel")
    assert records(in_batches) == expected(reviews, domain="hotel")
    assert records(analyze(frame.limit(0), "text")) == []


def test_a_users_columns_come_back_whatever_their_names_and_types(spark):
    row = (
        "Phòng rất bẩn",
        "mine",
        Decimal("1.50"),
        datetime.datetime(2026, 3, 1, 8, 30, 0, 123456),
        {"a": [1, None]},
        None,
        b"\xff",
    )
    types = [
        "string",
        "string",
        "decimal(5,2)",
        "timestamp",
        "map<string,array<int>>",
        "void",
        "binary",
    ]
    names = ["review.`text` 1", "Polarity", "same", "same", "_0", "opinions", "a b"]
    frame = spark.createDataFrame([row], ", ".join(f"c{n} {t}" for n, t in enumerate(types)))
    frame = frame.withMetadata("c1", {"comment": "kept"}).coalesce(1).toDF(*names)
    analysed = analyze(frame, names[0])
    assert analysed.schema.fields[: len(row)] == frame.schema.fields
    [result] = analysed.collect()
    assert result[: len(row)] == row
    assert result["khenche_polarity"] == "negative"
    assert "khenche_opinions" in analysed.columns


def test_untyped_nulls_and_broken_text_do_not_end_a_job(spark, expected):
    frame = spark.range(1, numPartitions=1).select(
        F.lit(None).alias("nothing"), F.lit("bẩn ".encode() + b"\xff").cast("string").alias("text")
    )
    assert records(analyze(frame, "nothing")) == expected([None])
    assert records(analyze(frame, "text")) == expected(["bẩn \ufffd"])


def test_models_travel_with_their_jobs(frame, own_model, tmp_path, reviews, expected):
    jobs = []
    for name, mark in [("model", "FIRST_"), ("other", "OTHER_"), ("model", "RETRAINED_")]:
        folder = own_model(tmp_path / name, mark)
        alone = expected(reviews, model=Analyzer.load(folder))
        assert mark in str(alone)
        jobs.append((analyze(frame.coalesce(2), "text", model=folder), alone))
        shutil.rmtree(folder)
    for analysed, alone in jobs:
        assert records(analysed) == alone


def test_a_worker_loads_a_model_once_and_keeps_to_its_core(spark, own_model, tmp_path):
    def loaded_models(batches):
        models = [one for one in gc.get_objects() if type(one) is Analyzer]
        threads = [one._threads for one in models if one.manifest.name == "ONCE_"]
        for _ in batches:
            yield pa.record_batch({"threads": [str(threads)]})

    texts = spark.range(24, numPartitions=6).select(F.lit("Phòng rất bẩn").alias("text"))
    analyze(texts, "text", model=own_model(tmp_path / "model", "ONCE_")).collect()
    workers = spark.range(2, numPartitions=2).mapInArrow(loaded_models, "threads string")
    assert {row.threads for row in workers.collect()} - {"[]"} == {"[1]"}


def test_mistakes_are_named_before_any_job_runs(frame, tmp_path):
    for options, cause in [
        ({"column": "txt"}, "no column 'txt'"),
        ({"column": "id"}, "holds int, not text"),
        ({"column": "text", "domain": "hotle"}, "Unknown domain"),
        ({"column": "text", "model": tmp_path}, "not a model folder"),
    ]:
        with pytest.raises(KhencheError, match=cause):
            analyze(frame, **options)
