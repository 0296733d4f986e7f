"""Each mistake is named, and nothing is written."""

import re

import pytest

from support.pipelines import RunFailed

ROWS = r"NEEDS_ROWS.*\.faulty'.*\.trips'.*Give pivot\(\) its values"
SIDE_EFFECT = r"SIDE_EFFECT.*faulty'.*"


def failure_of(project):
    with pytest.raises(RunFailed) as failure:
        project.run()
    assert project.tables() == set()
    return str(failure.value)


def faulty(statement, analyses=True):
    """The statement is on line 9 of reader.py."""
    return f"""
        @dp.materialized_view
        def faulty():
            df = spark.table("trips")
            {"df.columns" if analyses else "pass"}
            {statement}
            return df
        """


@pytest.mark.parametrize("analyses", [False, True], ids=["early", "late"])
@pytest.mark.parametrize(
    ("statement", "pattern"),
    [
        ("raise KeyError('no such rate')", r'(?s)reader\.py", line 9.*KeyError: .no such rate'),
        ("return None", r"flow '.*faulty' \(.*reader\.py:5\) must return a DataFrame.*NoneType"),
        ("return df['id']", r"must return a DataFrame, but returned Column"),
        ("df = spark.table('tirps')", r"(?s)\.faulty'.*TABLE_OR_VIEW_NOT_FOUND.*tirps"),
        ("df = df.groupBy().pivot('city').count()", ROWS),
        ("spark.conf.set('a', 'b')", SIDE_EFFECT + "SET_RUNTIME_CONF"),
        ("df.write.saveAsTable('copy')", SIDE_EFFECT + "Return the DataFrame"),
        ("spark.sql('CREATE TABLE copy AS SELECT * FROM {d}', d=df)", SIDE_EFFECT + "SQL_COMMAND"),
    ],
)
def test_a_mistake_before_or_after_a_wait(trips, statement, pattern, analyses):
    assert re.search(pattern, failure_of(trips(faulty(statement, analyses))))


@pytest.mark.parametrize(
    ("statement", "pattern"),
    [
        ("df.collect()", ROWS),
        ("df.count()", ROWS),
        ("df.show()", ROWS),
        ("df.inputFiles()", ROWS),
        ("df.approxQuantile('km', [0.5], 0.1)", ROWS),
        ("df = df.crosstab('id', 'city')", ROWS),
        ("df = df.select('city', 'km').transpose()", ROWS),
        ("exec('try: df.count()\\nexcept BaseException: pass')", ROWS),
        ("spark.sql('DESCRIBE trips').collect()", r"NEEDS_STORED_TABLE.*\.faulty'.*\.trips'"),
        ("spark.table('tirps').columns", r"(?s)\.faulty'.*line 9.*NOT_FOUND.*tirps"),
        ("df.cache()", SIDE_EFFECT + "materialized view"),
        ("df.columns; df.createGlobalTempView('v')", SIDE_EFFECT + "@temporary_view"),
        ("spark.conf.unset('a')", SIDE_EFFECT + "spark_conf"),
        ("df.columns; spark.catalog.dropGlobalTempView('v')", SIDE_EFFECT + "DROP_GLOBAL"),
        ("df.columns; dp.create_streaming_table('t')", SIDE_EFFECT + "at the top level"),
    ],
)
def test_a_refused_request(trips, statement, pattern):
    assert re.search(pattern, failure_of(trips(faulty(statement, analyses=False))))


def test_a_cycle_names_all_of_its_datasets(trips):
    project = trips(
        """
        for name, upstream in {"hen": "chick", "egg": "hen", "cook": "egg"}.items():
            @dp.materialized_view(name=name)
            def query():
                return spark.range(len(spark.table(upstream).columns))
        """
    )
    project.add("chick.sql", "CREATE MATERIALIZED VIEW chick AS SELECT * FROM egg")
    members = re.search(r"Datasets in the cycle: (.*)\.", failure_of(project))[1]
    assert {name.split(".")[-1] for name in members.split(", ")} == {"hen", "egg", "chick"}


def test_a_timeout_that_is_no_time(trips):
    project = trips("")
    project.conf["spark.sql.pipelines.queryFunction.timeout"] = "soon"
    assert "timeout must be a positive time such as 90s" in failure_of(project)
