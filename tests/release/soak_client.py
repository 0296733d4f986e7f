"""Takes a server's URL, a folder and a seed. Uses every feature until the folder has a `stop`.

Prints a line for each query: its kind, and `right`, `wrong` or `failed`.
"""

import random
import sys
from contextlib import redirect_stdout
from pathlib import Path

from pyspark.errors import PySparkException
from pyspark.sql import functions as F

from support.broadcasts import session
from support.pipelines import Project, RunFailed
from support.udfs import FAMILIES

ROWS = 50_000


def udf(spark, chance):
    factor = chance.randrange(1, 100)
    family = FAMILIES[chance.choice(["pandas", "plain"])]
    scaled = family(lambda n: n * factor, "long")
    table = spark.range(0, ROWS, 1, 2).withColumn("scaled", scaled("id"))
    return table.where(F.col("scaled") == F.col("id") * factor).count() == ROWS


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


if __name__ == "__main__":
    url, folder, chance = sys.argv[1], Path(sys.argv[2]), random.Random(sys.argv[3])
    with session(url) as spark:
        while not (folder / "stop").exists():
            for query in chance.sample([udf, broadcast, pipeline], 3):
                try:
                    outcome = "right" if query(spark, chance) else "wrong"
                except (PySparkException, RunFailed) as error:
                    outcome = "failed"
                    print(error, file=sys.stderr)
                print(query.__name__, outcome, flush=True)
