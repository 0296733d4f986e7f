"""The operator in the queries that people write."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
from pyspark.sql import Observation
from pyspark.sql import functions as F

from support.lines import at_least, since
from support.udfs import (
    FAMILIES,
    MAX_BYTES,
    MAX_RECORDS,
    OPERATOR,
    SCAN_ROWS,
    batch_rows,
    explained,
    pandas_udf,
    plain_udf,
    same_error,
    same_rows,
    same_rows_in_any_order,
    settings,
)


def show(*arguments):
    return plain_udf(lambda first, *rest: repr((first, *rest)), "string")(*arguments)


@pytest.mark.parametrize(
    ("limits", "sizes"),
    [
        ({MAX_RECORDS: 300, SCAN_ROWS: 64}, {300, 100}),
        ({MAX_RECORDS: 0, SCAN_ROWS: 64}, {1000}),
        pytest.param({MAX_BYTES: 2438}, {300, 100}, marks=since("4.0", "the limit")),
    ],
)
def test_batches_are_cut_by_the_arrow_limits_alone(spark, numbers, limits, sizes):
    with settings(spark, limits):
        rows = same_rows(spark, lambda: numbers.select("*", batch_rows("id", "id")))
    assert {row[-1] for row in rows} == sizes


@since("4.0", "keyword arguments")
def test_expression_literal_repeated_and_keyword_arguments(spark, numbers):
    second = plain_udf(lambda a, b: b, "long")
    holes = F.expr("transform(list, x -> x + 1)")
    arguments = ["n", F.upper("word"), "n", F.lit(1.5), holes, F.rand(3), F.rand(3)]
    same_rows(
        spark,
        lambda: numbers.select(
            show(*arguments, F.monotonically_increasing_id()),
            second(b=F.col("id") * 2, a=F.col("word")),
            plain_udf(lambda: 7, "int")(),
        ),
    )


def test_chained_and_stacked(spark, numbers):
    f, g, h = (udf(lambda x: x, "long") for udf in FAMILIES.values())
    same_rows(spark, lambda: numbers.where(f(f("id")) % 3 > 0).select("*", h(g(f("id") + 1))))


def test_iterator_results_in_batches_of_other_sizes(spark, numbers):
    def in_sevens(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
        for batch in batches:
            yield batch[:0]
            yield from (batch[start : start + 7] for start in range(0, len(batch), 7))

    def all_at_once(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
        yield pd.concat(list(batches))

    calls = pandas_udf(in_sevens, "long")("id"), pandas_udf(all_at_once, "long")("id")
    with settings(spark, {MAX_RECORDS: 300, SCAN_ROWS: 64}):
        rows = same_rows(spark, lambda: numbers.select("*", *calls))
    assert all(row.id == row[-1] == row[-2] for row in rows)


def test_expressions_below_see_only_the_rows_that_they_see_on_stock(spark, numbers):
    guarded = numbers.where("n != 0 AND 9 DIV n > 1 AND 9 DIV n < 9")
    assert len(same_rows(spark, lambda: guarded.select("*", show(F.expr("1 DIV n"))))) == 300

    limited = numbers.where("1 DIV (id - 500) < 9")
    assert len(same_rows(spark, lambda: limited.select(show("id")).limit(400))) == 400

    drawn = numbers.withColumn("r", F.rand(5)).where("r < 0.5").withColumn("s", F.rand(6))
    same_rows(spark, lambda: drawn.select("*", show("r", "s"), batch_rows("id")))


def test_an_expression_may_keep_a_string_from_row_to_row(spark, stored):
    keys = spark.range(0, 6, 1, 1).selectExpr("id", "sha2(string(id), 256) AS key")
    table = stored(keys.selectExpr("*", "concat('by ', key) AS text"), partitionBy="key")
    echo = pandas_udf(lambda values: values, "string")
    masked = F.expr("regexp_replace(text, key, '*')")
    returned = table.withColumn("key", echo("key"))
    # With one row in a batch, each key is the only string in a buffer that the next one reuses.
    with settings(spark, {MAX_RECORDS: 1, "spark.sql.files.minPartitionNum": 1}):
        for build in (
            lambda: table.select(echo(masked)),
            lambda: table.select(masked, echo("text")),
            lambda: returned.select(masked),
            lambda: returned.select(echo(masked)),
            lambda: returned.localCheckpoint().select(masked, echo("text")),
        ):
            assert [row[0] for row in same_rows(spark, build)] == ["by *"] * 6


def test_a_union_of_caches_keeps_the_partitioning_that_it_claims(spark):
    caches = [spark.range(start, start + 4).coalesce(1).cache() for start in (0, 4)]
    assert [cache.count() for cache in caches] == [4, 4]
    union = caches[0].union(caches[1])
    for rows in (union, union.where("id < 99")):
        mapped = rows.mapInPandas(lambda frames: frames, "id long")
        assert mapped.count() == 8
        assert [row.id for row in mapped.orderBy(F.desc("id")).collect()] == list(range(8))[::-1]
    same_rows(spark, lambda: union.select("id", batch_rows("id"), F.spark_partition_id()))
    for cache in caches:
        cache.unpersist()


@pytest.mark.parametrize("adaptive", [False, True])
def test_a_job_started_by_a_thread_without_a_session(spark, numbers, adaptive):
    def count_elsewhere(query):
        assert "ColumnarCursor" in explained(query)
        with ThreadPoolExecutor() as pool:
            return pool.submit(lambda: query.rdd.count()).result()

    some = numbers.where("id >= 990")
    with settings(spark, {"spark.sql.adaptive.enabled": adaptive}):
        assert count_elsewhere(some.select(show("id"))) == 10
        assert count_elsewhere(some.mapInArrow(lambda batches: batches, some.schema)) == 10


def test_no_rows(spark, numbers):
    never = plain_udf(lambda i: 1 / 0, "long")
    assert same_rows(spark, lambda: numbers.where("id % 2 = 3").select(never("id"))) == []


def test_joins_aggregates_and_ordered_limits(spark, numbers):
    bucket = pandas_udf(lambda ids: ids % 7, "long")
    left = numbers.select("word", bucket("id").alias("k"))
    right = numbers.where("id < 5").select(bucket("id").alias("j"))
    same_rows_in_any_order(
        spark, lambda: left.join(right, left.k.eqNullSafe(right.j)).groupBy("k").agg(F.max("word"))
    )
    same_rows(spark, lambda: numbers.orderBy(F.desc("id")).select(bucket("id")).limit(10))
    if at_least("3.5"):
        same_rows(spark, lambda: numbers.orderBy(F.desc("id")).select(bucket("id")).offset(990))


def test_observed_metrics_below_and_above(numbers):
    below, above = Observation(), Observation()
    negated = pandas_udf(lambda ids: -ids, "long")("id").alias("out")
    numbers.observe(below, F.sum("id")).select(negated).observe(above, F.sum("out")).collect()
    assert (below.get, above.get) == ({"sum(id)": 499500}, {"sum(out)": -499500})


def test_streaming(spark, numbers, tmp_path):
    source = spark.readStream.schema(numbers.schema).parquet(
        os.path.dirname(numbers.inputFiles()[0])
    )
    counts = source.where("n < 2").groupBy(show("n").alias("key")).count()
    writer = counts.writeStream.format("memory").queryName("counts").outputMode("complete")
    query = writer.trigger(availableNow=True).start(checkpointLocation=str(tmp_path))
    assert query.awaitTermination(120)
    assert OPERATOR in query._jsq.explainInternal(False)
    assert sorted(spark.table("counts").collect()) == [("(0,)", 100), ("(1,)", 100)]


@since("3.5", "useArrow")
def test_results_are_coerced_as_on_stock(spark, numbers):
    calls = [plain_udf(lambda i: i / 2, kind)("id") for kind in ("string", "long")]
    same_rows(spark, lambda: numbers.select(*calls))


def test_a_udf_that_changes_its_argument_spares_the_column(spark, numbers):
    def overwrite(words):
        words[:] = "gone"
        return words

    rows = same_rows(spark, lambda: numbers.select("word", pandas_udf(overwrite, "string")("word")))
    assert "gone" not in {row.word for row in rows}


@pytest.mark.parametrize(
    ("column", "text"),
    [
        (lambda: plain_udf(lambda i: 1 // (i - 900), "long")("id"), "ZeroDivisionError"),
        (lambda: pandas_udf(lambda ids: ids[1:], "long")("id"), "expected 1000, got 999"),
        (lambda: show(F.expr("1 DIV n")), "DIVIDE_BY_ZERO"),
    ],
    ids=["raised", "too few rows", "argument"],
)
def test_errors(spark, numbers, column, text):
    with settings(spark, {"spark.sql.ansi.enabled": True}):
        same_error(spark, lambda: numbers.select("word", column()), text)
