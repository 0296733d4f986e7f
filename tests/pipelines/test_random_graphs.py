"""Random graphs, in random file order, give the tables of plain code run in dependency order."""

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from pyspark.sql import functions as F

from support.pipelines import Project

# Each keeps the column `k` first. `a` and `b` are earlier datasets, and `n` numbers this one.
STEPS = [
    "a.withColumn(f'c{n}', F.col(a.columns[-1]) + n)",
    "a.toDF('k', *[f'r{n}_{i}' for i in range(len(a.columns) - 1)])",
    "a.drop(*a.columns[2:]).distinct()",
    "a.fillna(n).where(a.k != n % 4)",
    "a.dropna()",
    "a.groupBy('k').agg(*[F.max(c).alias(c) for c in a.columns[1:]])",
    "a.unionByName(b, allowMissingColumns=True)",
    "a.join(b.select('k', F.col(b.columns[-1]).alias(f'j{n}')).distinct(), 'k', 'left')",
    "a.withColumn(f'w{n}', F.lit(len(b.columns)))",
    "spark.sql('SELECT * FROM {a} WHERE k IN (SELECT k FROM {b})', a=a, b=b)",
]
ROOT = "SELECT id % 4 AS k, nullif(id * {0} % 5, 0) AS v{0} FROM range(6)"


@st.composite
def graphs(draw):
    """Datasets (number, is a temporary view, code) in dependency order, and the files' order."""
    size = draw(st.integers(4, 7))
    datasets = []
    for n in range(1, size):
        a, b = (draw(st.integers(0, n - 1)) for _ in "ab")
        step = draw(st.sampled_from(STEPS))
        code = f"(lambda a, b, n: {step})(read('d{a}'), read('d{b}'), {n})"
        datasets.append((n, n < size - 1 and draw(st.booleans()), code))
    return datasets, draw(st.permutations(range(size)))


def check(spark, folder, graph):
    datasets, order = graph
    project = Project(spark, folder)
    files = {0: ("d0.sql", f"CREATE MATERIALIZED VIEW d0 AS {ROOT.format(len(order))}")}
    for n, is_view, code in datasets:
        decorator = "temporary_view" if is_view else "materialized_view"
        source = f"read = spark.table\n@dp.{decorator}\ndef d{n}():\n    return {code}\n"
        files[n] = (f"d{n}.py", source)
    for n in order:
        project.add(*files[n])
    project.run()

    plain = {"d0": spark.sql(ROOT.format(len(order)))}
    for n, is_view, code in datasets:
        frame = eval(code, {"spark": spark, "F": F, "read": plain.get})
        rows = frame.collect()
        plain[f"d{n}"] = spark.createDataFrame(rows, frame.schema).select("*")
        if not is_view:
            assert spark.table(f"d{n}").dtypes == frame.dtypes
            assert project.rows(f"d{n}") == sorted(map(tuple, rows), key=repr)


@settings(max_examples=3, phases=[Phase.generate])
@given(graphs())
def test_a_few_graphs(spark, tmp_path, graph):
    check(spark, tmp_path, graph)


@pytest.mark.slow
@settings(max_examples=40)
@given(graphs())
def test_many_graphs(spark, tmp_path, graph):
    check(spark, tmp_path, graph)
