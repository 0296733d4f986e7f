"""A table function's rows are set beside the input rows that they are on stock."""

import pyarrow as pa
import pytest
from pyspark.sql import functions as F

from support.lines import since
from support.types import speller
from support.udfs import SCAN_ROWS, converted_one_by_one, same_error, same_rows, settings

pytestmark = since("3.5", "table functions")

spelt = speller()


@pytest.fixture(params=["BatchEvalPythonUDTF", "ArrowEvalPythonUDTF"])
def operator(request):
    return request.param


@pytest.fixture
def register(spark, numbers, operator):
    numbers.createOrReplaceTempView("numbers")
    numbers.localCheckpoint().createOrReplaceTempView("number_rows")

    def as_f(handler, returns="place int, text string"):
        arrow = operator.startswith("Arrow")
        spark.udtf.register("f", F.udtf(handler, returnType=returns, useArrow=arrow))

    return as_f


@pytest.mark.parametrize("source", ["numbers", "number_rows WHERE id < 300"])
def test_lateral_joins_and_terminate(spark, register, operator, source):
    class Repeat:
        seen = 0

        def eval(self, i, items):
            self.seen += 1
            # Long stretches without a row, and now and then a row that needs Spark's conversion.
            for place in range(0 if 100 < i < 260 else i % 3):
                yield (place, spelt(items)) if i % 50 else [place, None]

        def terminate(self):
            yield self.seen, "end"

    register(Repeat)
    for join in (",", "LEFT JOIN"):
        sql = f"SELECT * FROM (SELECT * FROM {source}) {join} LATERAL f(id, list)"
        with settings(spark, {SCAN_ROWS: 64}):
            assert same_rows(spark, lambda sql=sql: spark.sql(sql), operator)[-1].text == "end"


def test_nested_results_and_no_arguments(spark, register, operator):
    class Lists:
        def eval(self, n=2):
            # Before Spark 4.1, a null makes floats of an Arrow batch's integers.
            return [([place] * place, float("nan")) for place in range(2) if place < (n or 0)]

    register(Lists, "items array<int>, x double")
    same_rows(spark, lambda: spark.sql("SELECT * FROM f()"), operator)
    sql = "SELECT word, t.* FROM numbers, LATERAL f(n % 3) t WHERE id < 60"
    same_rows(spark, lambda: spark.sql(sql), operator)


@pytest.mark.parametrize(
    ("last", "text"),
    [
        (lambda: 1 // 0, "UDTF_EXEC_ERROR"),
        (lambda: 5, "UDTF_RETURN_NOT_ITERABLE"),
        (lambda: [(1, "a", 3)], "MISMATCH"),
    ],
    ids=["raised", "not iterable", "too wide"],
)
def test_errors_come_after_the_rows_ahead_of_them(spark, register, operator, last, text):
    class Fails:
        def eval(self, i):
            return last() if i == 150 else [(1, "fine")]

    register(Fails)
    same_error(spark, lambda: spark.sql("SELECT * FROM numbers, LATERAL f(id)"), text, operator)
    assert len(spark.sql("SELECT * FROM numbers, LATERAL f(id)").take(3)) == 3


@since("4.0", "these arguments")
def test_analyze_with_named_and_table_arguments(spark, register, operator):
    from pyspark.sql.udtf import AnalyzeResult, SkipRestOfInputTableException

    class FirstTwo:
        @staticmethod
        def analyze(row, label):
            return AnalyzeResult(type(row.dataType)().add(label.value, "string"))

        def __init__(self):
            self.rows = []

        def eval(self, row, label):
            self.rows.append(row)
            if len(self.rows) == 2:
                raise SkipRestOfInputTableException

        def terminate(self):
            yield (spelt(self.rows),)

    register(FirstTwo, None)
    for order, count in (("", 1), ("PARTITION BY n ORDER BY id", 10)):
        sql = f"SELECT * FROM f(row => TABLE(numbers) {order}, label => 'seen')"
        assert len(same_rows(spark, lambda sql=sql: spark.sql(sql), operator)) == count


@since("4.1", "arrow_udtf")
def test_a_function_of_arrow_batches(spark, numbers):
    class Doubled:
        def eval(self, batch):
            yield pa.table({"twice": pa.compute.multiply(batch["id"], 2)})

    function = F.arrow_udtf(Doubled, returnType="twice long")
    found = same_rows(spark, lambda: function(numbers.asTable()), "ArrowEvalPythonUDTF")
    assert found[-1].twice == 1998


def test_usual_rows_are_read_in_bulk(spark, register, operator):
    class Words:
        def eval(self, word):
            yield from enumerate(word or "")

    register(Words)
    query = spark.sql("SELECT * FROM numbers, LATERAL f(word)")
    if operator.startswith("Batch"):
        assert converted_one_by_one(query) == 0
    else:
        query.collect()
        plan = query._jdf.queryExecution().executedPlan()
        while operator not in plan.nodeName():
            plan = plan.children().head()
        # A batch for each call has over 300 bytes of metadata alone.
        assert plan.metrics().apply("pythonDataReceived").value() < 200 * 1000
