"""Everyday DataFrame code over a dataset that is defined later gives what it gives anywhere."""

import pytest
from pyspark.sql import functions as F

from support.pipelines import Project

ROWS = """
    VALUES (1, 'oslo', 30), (1, 'oslo', 30), (2, '?', CAST(NULL AS INT)), (3, 'rome', {km})
    AS t(id, city, km)
"""

IMPORTS = "from functools import reduce\nfrom pyspark.sql import Window\n"

EXPRESSIONS = {
    "column_names": "df.select([F.col(c).alias('t_' + c) for c in df.columns])",
    "by_type": "df.select([n for n, kind in df.dtypes if kind == 'int'])",
    "attributes": "df.where(df.km > 10).select(df.id, df[1])",
    "grouped_sum": "df.groupBy('city').sum('km').toDF('city', 'km')",
    "dropped": "df.drop('city').distinct().select(df['id'])",
    "deduplicated": "df.dropDuplicates(['id'])",
    "gaps": "df.replace('?', 'none').fillna(0).union(df.dropna())",
    "described": "df.describe('km')",
    "conformed": "df.select('km', 'id', 'city').to(df.schema)",
    "self_join": "df.alias('a').join(df.drop('km').alias('b'), 'id').select('a.km', 'b.city')",
    "pivoted": "df.groupBy('id').pivot('city', ['oslo', 'rome']).sum('km')",
    "windowed": "df.withColumn('n', F.rank().over(Window.orderBy(df.id)))",
    "subquery": "df.where(df.km == df.drop('id').select(F.max('km')).scalar())",
    "mapped": "df.mapInPandas(lambda frames: (f[f.id > 1] for f in frames), df.schema)",
    "applied": "df.groupBy('id').applyInPandas(lambda f: f[['id']].head(1), 'id long')",
    "udf": "df.select(F.udf(lambda text: text.upper(), 'string')(df.city).alias('city'))",
    "local": "df.join(spark.createDataFrame([('oslo', 'no')], 'city string, c string'), 'city')",
    "sql_columns": "df.select(spark.sql('SELECT * EXCEPT (id) FROM trips').columns)",
    "sql_argument": "spark.sql('SELECT id FROM {d} WHERE km > :n', {'n': 9}, d=df.fillna(10))",
    "sql_both": "spark.sql('SELECT t.km FROM {d} d JOIN trips t USING (id)', d=df).distinct()",
    "sql_cte": "spark.sql('WITH trips AS (SELECT id FROM trips) SELECT * FROM trips').dropna()",
    "sql_identifier": "spark.sql(\"SELECT * FROM IDENTIFIER('tri' || 'ps')\").drop('id')",
    "deep": "reduce(lambda d, n: d.where(f'id > -{n}'), range(80), df).select(df.id)",
    "upper_case": "spark.table('TRIPS')",
}


@pytest.fixture(scope="module")
def ran_twice(spark, tmp_path_factory):
    """The second run has the first one's tables to trip over."""
    project = Project(spark, tmp_path_factory.mktemp("code"))
    functions = "".join(
        f"@dp.materialized_view\ndef {name}():\n    df = spark.table('trips')\n    return {code}\n"
        for name, code in EXPRESSIONS.items()
    )
    project.add("readers.py", IMPORTS + functions)
    project.add("trips.sql", f"CREATE MATERIALIZED VIEW trips AS SELECT * FROM {ROWS.format(km=1)}")
    project.run(dry=True)
    assert project.tables() == set()
    project.run(refresh=["trips"])
    project.add(
        "trips.sql", f"CREATE MATERIALIZED VIEW trips AS SELECT * FROM {ROWS.format(km=77)}"
    )
    project.run()
    return project


@pytest.mark.parametrize("name", EXPRESSIONS)
def test_gives_the_table_of_plain_code(spark, ran_twice, name):
    spark.catalog.setCurrentDatabase(ran_twice.database)
    spark.catalog.refreshTable("trips")
    names = {"spark": spark, "df": spark.table("trips"), "F": F}
    exec(IMPORTS, names)
    expected = eval(EXPRESSIONS[name], names)
    assert spark.table(name).dtypes == expected.dtypes
    assert ran_twice.rows(name) == sorted(map(tuple, expected.collect()), key=repr)
