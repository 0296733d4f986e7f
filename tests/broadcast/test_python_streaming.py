"""A handle works in the functions of a streaming query, in tasks and on the driver."""

import os
import uuid

import pandas as pd
import pytest
from pyspark.sql import functions as F

from support.broadcasts import AIRPORTS, CODES, column, keys
from support.lines import since


@pytest.fixture
def stream(any_spark, tmp_path):
    keys(any_spark).write.parquet(str(tmp_path / "source"))
    return any_spark.readStream.schema("id long").parquet(str(tmp_path / "source"))


@pytest.fixture
def out(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


def run(writer):
    writer.trigger(availableNow=True).start().awaitTermination()


def collect(df):
    table = f"sink_{uuid.uuid4().hex}"
    run(df.writeStream.format("memory").queryName(table).outputMode("update"))
    return column(df.sparkSession.table(table))


def test_foreach(any_spark, stream, out):
    airports = any_spark.broadcast(AIRPORTS)
    run(stream.writeStream.foreach(lambda row: (out / airports.value[row.id]).touch()))
    assert sorted(os.listdir(out)) == CODES


def test_foreach_batch_reads_passes_on_and_destroys_handles(any_spark, stream, out):
    airports, prefix = any_spark.broadcast(AIRPORTS), any_spark.broadcast("to-")

    def each_batch(batch, _):
        suffix = batch.sparkSession.broadcast("!")
        code = F.udf(lambda key: airports.value[key] + suffix.value, "string")
        for row in batch.select(code("id")).collect():
            (out / (prefix.value + row[0])).touch()
        prefix.destroy()

    run(stream.writeStream.foreachBatch(each_batch))
    assert sorted(os.listdir(out)) == [f"to-{code}!" for code in CODES]
    assert prefix.id not in [info.id for info in any_spark.listBroadcasts()]


def test_foreach_batch_applies_functions_in_a_loop(any_spark, stream, out):
    handles = [any_spark.broadcast(code) for code in CODES]
    applied = F.udf(lambda _: handles[0].value)("id")

    def each_batch(batch, _):
        columns = [F.udf(lambda _: handle.value)("id") for handle in handles]  # noqa: B023
        (out / "-".join(batch.select(applied, *columns).first())).touch()

    run(stream.writeStream.foreachBatch(each_batch))
    assert os.listdir(out) == ["EWR-EWR-JFK-LGA"]


def test_apply_in_pandas_with_state(any_spark, stream):
    airports = any_spark.broadcast(AIRPORTS)

    def code(key, batches, state):
        yield pd.DataFrame({"code": [airports.value[key[0]]]})

    groups = stream.groupBy("id")
    coded = groups.applyInPandasWithState(code, "code string", "n long", "update", "NoTimeout")
    airports = any_spark.broadcast({})  # As in a loop, the function is not to see this one.
    assert collect(coded) == CODES


@pytest.mark.slow
@since("4.1", "stateful processors on Connect")
def test_stateful_processor_reads_the_value_in_init(any_spark, stream):
    from pyspark.sql.streaming import StatefulProcessor

    airports = any_spark.broadcast(AIRPORTS)

    class Coder(StatefulProcessor):
        def init(self, handle):
            self.table = airports.value

        def handleInputRows(self, key, rows, timerValues):
            yield pd.DataFrame({"code": [self.table[key[0]]]})

    provider = "spark.sql.streaming.stateStore.providerClass"
    rocks_db = "org.apache.spark.sql.execution.streaming.state.RocksDBStateStoreProvider"
    any_spark.conf.set(provider, rocks_db)
    try:
        groups = stream.groupBy("id")
        coded = groups.transformWithStateInPandas(Coder(), "code string", "Update", "None")
        airports = any_spark.broadcast({})  # As in a loop, the processor is not to see this one.
        assert collect(coded) == CODES
    finally:
        any_spark.conf.unset(provider)
