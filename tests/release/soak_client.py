"""Takes a server's URL, a folder and a seed. Uses every feature until the folder has a `stop`.

Prints a line for each query: its kind, and `right`, `wrong` or `failed`.
"""

import random
import sys
from contextlib import redirect_stdout
from pathlib import Path

import pandas as pd
from pyspark.errors import PySparkException
from pyspark.sql import Window
from pyspark.sql import functions as F

from support.broadcasts import session
from support.pipelines import Project, RunFailed
from support.udfs import FAMILIES, explained

ROWS = 50_000


def udf(spark, chance):
    factor = chance.randrange(1, 100)
    family = FAMILIES[chance.choice(["pandas", "plain"])]
    scaled = family(lambda n: n * factor, "long")
    table = spark.range(0, ROWS, 1, 2).withColumn("scaled", scaled("id"))
    return table.where(F.col("scaled") == F.col("id") * factor).count() == ROWS


def require_columnar(query, operator):
    """A query that Spark's own operator ran would prove nothing."""
    assert f"Columnar{operator}" in explained(query)
    return query


def pickled(spark, chance):
    suffix = str(chance.random())
    text = F.udf(lambda n: f"{n}{suffix}", "string", useArrow=False)
    table = spark.range(0, ROWS, 1, 2).withColumn("text", text("id"))
    right = table.where(F.col("text") == F.concat("id", F.lit(suffix)))
    return require_columnar(right, "BatchEvalPython").count() == ROWS


def table_function(spark, chance):
    copies = chance.randrange(1, 4)

    @F.udtf(returnType="copy long", useArrow=False)
    class Copies:
        def eval(self, n):
            yield from [(n,)] * copies

    table = spark.range(0, ROWS, 1, 2).lateralJoin(Copies(F.col("id").outer()))
    return (
        require_columnar(table, "BatchEvalPythonUDTF").where("id = copy").count() == copies * ROWS
    )


def groups(spark, chance):
    keys = chance.randrange(50, 200)
    table = spark.range(0, ROWS, 1, 2).withColumn("key", F.col("id") % keys)
    totals = [(key, sum(range(key, ROWS, keys))) for key in range(keys)]

    def total(ids: pd.Series) -> int:
        return ids.sum()

    def summed(*sides):
        return pd.DataFrame({"key": sides[0]["key"][:1], "id": sides[-1]["id"].sum()})

    by_key, aggregate, schema = (
        table.groupBy("key"),
        F.pandas_udf(total, "long"),
        "key long, id long",
    )
    queries = {
        "FlatMapGroupsInPandas": by_key.applyInPandas(lambda group: summed(group), schema),
        "FlatMapCoGroupsInPandas": by_key.cogroup(by_key).applyInPandas(
            lambda left, right: summed(left, right), schema
        ),
        "ArrowAggregatePython": by_key.agg(aggregate("id")),
        "ArrowWindowPython": table.select(
            "key", aggregate("id").over(Window.partitionBy("key"))
        ).distinct(),
    }
    operator = chance.choice(list(queries))
    return sorted(require_columnar(queries[operator], operator).collect()) == totals


def transfer(spark, chance):
    data = [(n, str(chance.random())) for n in range(ROWS // 10)]
    table = spark.createDataFrame(data).repartition(2)
    return sorted(table.collect()) == sorted(table.toPandas().itertuples(index=False)) == data


def accumulator(spark, chance):
    """An action counts each of its rows once, however often a task runs."""
    step, total = chance.randrange(1, 100), spark.sparkContext.accumulator(0)
    spark.sparkContext.range(0, ROWS, 1, 2).foreach(lambda _: total.add(step))
    return total.value == step * ROWS


def broadcast(spark, chance):
    value = chance.randbytes(1 << 20)
    handle = spark.broadcast(value)
    byte = FAMILIES["plain"](lambda n: handle.value[n], "long")
    total = spark.range(0, ROWS, 1, 2).agg(F.sum(byte("id"))).first()[0]
    # The others are left to the end of the session.
    if chance.random() < 0.5:
        handle.destroy()
    return total == sum(value[:ROWS])


def pipeline(spark, chance):
    width = chance.randrange(1, 6)
    project = Project(spark, folder)
    project.add(
        "tables.py",
        f"""
        @dp.materialized_view
        def sums():
            wide = spark.table("wide")
            return wide.agg(*(F.sum(name).alias(name) for name in wide.columns))

        @dp.materialized_view
        def wide():
            return spark.range(10).selectExpr(*(f"id * {{n}} AS c{{n}}" for n in range({width})))
        """,
    )
    with redirect_stdout(sys.stderr):
        project.run()
    return project.rows("sums") == [tuple(45 * n for n in range(width))]


QUERIES = [udf, pickled, table_function, groups, transfer, accumulator, broadcast, pipeline]

if __name__ == "__main__":
    url, folder, chance = sys.argv[1], Path(sys.argv[2]), random.Random(sys.argv[3])
    with session(url) as spark:
        spark.conf.set("spark.connect.broadcast.viaSparkContext", "true")
        while not (folder / "stop").exists():
            for query in chance.sample(QUERIES, len(QUERIES)):
                try:
                    outcome = "right" if query(spark, chance) else "wrong"
                except (PySparkException, RunFailed) as error:
                    outcome = "failed"
                    print(error, file=sys.stderr)
                print(query.__name__, outcome, flush=True)
