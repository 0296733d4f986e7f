"""What was written for the first release, or by it, works with this one.

That release is built from the checkout's history, into work/released.
"""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from support.builds import VERSION, standalone
from support.checkouts import ROOT, Checkout
from support.lines import LINE, has, needs_connect
from support.programs import Programs
from support.servers import connect_server, environment_of
from support.users import User

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1500)]

RELEASED = "9e9717f"

DATASETS = """
from pyspark import pipelines as dp
from pyspark.sql import SparkSession, functions as F

spark = SparkSession.active()

@dp.table
def arrivals():
    new = spark.readStream.schema("id long").json("{folder}/input").dropDuplicates()
    return new.withColumn("run", F.lit({run}))

@dp.materialized_view
def totals():
    arrivals = spark.table("arrivals")
    return arrivals.agg(*(F.sum(name).alias(name) for name in arrivals.columns))

dp.create_sink("copies", "parquet", {{"path": "{folder}/copies"}})

@dp.append_flow(target="copies")
def copy():
    return spark.readStream.table("arrivals")
"""


# What the manual's snippets take as given.
GIVEN = """
import pandas as pd
from pyspark import pipelines as dp
from pyspark.sql import SparkSession
from pyspark.sql.functions import pandas_udf, udf

spark = SparkSession.builder.getOrCreate()
flights = df = spark.read.csv("{csv}", header=True, inferSchema=True)
columns, maps = ["origin"], {{"origin": {{"EWR": "Newark"}}}}
"""
TABLES = """
dp.materialized_view(name="flights")(lambda: flights)
dp.materialized_view(name="source")(lambda: spark.range(2))
"""


def clone_release(folder):
    git = ["git", "-C", ROOT]
    if subprocess.run([*git, "cat-file", "-e", RELEASED]).returncode != 0:
        pytest.skip("this checkout lacks the history")
    if not folder.exists():
        subprocess.run([*git, "clone", "--quiet", "--no-checkout", ".", folder], check=True)
    subprocess.run(["git", "-C", folder, "checkout", "--quiet", RELEASED], check=True)
    return Checkout(folder, LINE)


@pytest.fixture(scope="module")
def old():
    return clone_release(ROOT / "work/released")


@pytest.fixture(scope="module")
def old_home(old):
    old.output_of("env")
    return old.root / "work" / LINE / "firesteel"


@pytest.fixture(scope="module")
def server():
    with connect_server() as running:
        yield running


def user_of(home, folder):
    user = User(folder)
    user.environment.update(environment_of(home))
    return user


def check_old_examples(user, home, **variables):
    for feature in filter(has, ["columnar UDF operator", "broadcast, Python"]):
        user.check_example(feature, home, sys.executable, **variables)
    if has("pipelines"):
        output = user.run_example("pipeline.py", home, sys.executable, **variables)
        assert re.search(r"EWR +300 +10\.0 +6\.0", output), output


def write_spec(folder, **more):
    spec = {
        "name": "kept",
        "storage": (folder / "storage").as_uri(),
        "libraries": [{"glob": {"include": "datasets.py"}}],
        "configuration": {"spark.sql.shuffle.partitions": "2"},
    }
    (folder / "spark-pipeline.yml").write_text(json.dumps({**spec, **more}))


def test_its_examples_run_on_this_release(old, spark_home, tmp_path):
    check_old_examples(user_of(spark_home, tmp_path), old.root)


@pytest.mark.skipif(not has("pipelines"), reason="some of them are pipelines")
def test_the_python_in_its_manual_runs_on_this_release(old, spark_home, server, tmp_path):
    csv = tmp_path / "flights.csv"
    csv.write_text("carrier,origin,distance,dep_delay\nUA,EWR,600,5\n")
    pages = "".join(
        page.read_text() for page in [old.root / "README.md", *old.root.glob("docs/*.md")]
    )
    snippets = re.findall(r"(?ms)^```python\n(.*?)^```", pages)
    assert len(snippets) == 7
    user = user_of(spark_home, tmp_path)
    user.environment["SPARK_REMOTE"] = server.url
    for number, snippet in enumerate(snippets):
        code = GIVEN.format(csv=csv) + snippet.replace("/data/flights.csv", str(csv))
        if "@dp." not in snippet:
            assert "Row(" in user.run(sys.executable, "-c", code + "print(df.first())")
            continue
        (tmp_path / "datasets.py").write_text(code + ("" if "def flights" in code else TABLES))
        user.run(
            sys.executable, "-c", GIVEN.format(csv=csv) + f"spark.sql('CREATE DATABASE d{number}')"
        )
        write_spec(tmp_path, database=f"d{number}")
        assert "Run is COMPLETED" in user.run(sys.executable, "-m", "pyspark.pipelines.cli", "run")


@needs_connect
def test_its_python_client_works_with_this_server(old_home, server, tmp_path):
    check_old_examples(user_of(old_home, tmp_path), old_home, SPARK_REMOTE=server.url)


@pytest.mark.skipif(not has("broadcast, Scala"), reason="this line has no Scala client")
@pytest.mark.parametrize("client", ["old_home", "spark_home"])
def test_its_jvm_programs_work_on_either_client(client, old, server, tmp_path, request):
    sources = old.root / "tests/broadcast/programs"
    programs = Programs(request.getfixturevalue(client), tmp_path, sources)
    expected = {
        "udf": "50,120,180",
        "aggregators": "350 (0,230),(1,120)",
        "foreach_batch": "UA350",
        "unpersist_and_reuse": "50,120,180",
        "use_after_destroy": "BROADCAST_NOT_FOUND 50,120,180",
        "listing": "true",
    }
    assert programs.run("ScalaCases", server.url, *expected) == expected
    assert programs.run("JavaCases", server.url)["udf"] == "[EWR, JFK, LGA]"


def test_its_executor_is_refused_by_name(old_home, spark_home, tmp_path):
    (tmp_path / "job.py").write_text("import pyspark; pyspark.SparkContext().range(1).count()")
    with standalone(tmp_path, old_home) as master:
        done = user_of(spark_home, tmp_path).attempt("spark-submit", "--master", master, "job.py")
    assert f"firesteel.1, but the driver runs {VERSION}" in done.stdout


@pytest.mark.skipif(not has("pipelines"), reason="this line has no pipelines")
@pytest.mark.parametrize("catalog", ["hive", "in-memory"])
def test_its_pipeline_carries_on(old_home, spark_home, tmp_path, catalog):
    write_spec(tmp_path)
    (tmp_path / "input").mkdir()
    command = ["spark-pipelines", f"--conf=spark.sql.catalogImplementation={catalog}", "run"]

    def run(home, number, ids):
        (tmp_path / "datasets.py").write_text(DATASETS.format(folder=tmp_path, run=number))
        (tmp_path / f"input/{number}.json").write_text("".join(f'{{"id": {n}}}\n' for n in ids))
        return user_of(home, tmp_path).attempt(*command)

    def rows(folder):
        return sorted(pd.read_parquet(tmp_path / folder).itertuples(index=False, name=None))

    first = run(old_home, 1, [1, 2])
    assert first.returncode == 0, first.stdout + first.stderr
    if catalog == "in-memory":
        # The changelog's step.
        refused = run(spark_home, 2, [2, 3])
        assert "FOLDER_NOT_OWNED" in refused.stdout + refused.stderr
        assert rows("spark-warehouse/totals") == [(3, 2)]
        (tmp_path / "spark-warehouse/totals").rename(tmp_path / "totals")
    second = run(spark_home, 2, [2, 3])
    assert second.returncode == 0, second.stdout + second.stderr
    # The first file is not read again, and the stream remembers that it has seen 2.
    assert rows("spark-warehouse/arrivals") == rows("copies") == [(1, 1), (2, 1), (3, 2)]
    assert rows("spark-warehouse/totals") == [(6, 4)]
    if catalog == "hive":
        back = run(old_home, 3, [3, 4])
        assert back.returncode == 0, back.stdout + back.stderr
        assert rows("spark-warehouse/totals") == [(10, 7)]


def test_this_build_tool_loads_its_lock_patches_and_features(tmp_path):
    fork = clone_release(tmp_path / "fork")
    shutil.rmtree(fork.root / "build-tool")
    shutil.copytree(
        ROOT / "build-tool", fork.root / "build-tool", ignore=shutil.ignore_patterns("target")
    )
    for name in ("build.sh", "pom.xml"):
        shutil.copy(ROOT / name, fork.root)
    tree = Path(fork.output_of("checkout").strip())
    subjects = subprocess.check_output(["git", "-C", tree, "rev-list", "upstream.."], text=True)
    assert len(subjects.split()) == len(list(fork.patches.iterdir()))
    fork.output_of("save")
    assert subprocess.run(["git", "-C", fork.root, "diff", "--quiet", "patches"]).returncode == 0
    assert "pull-request.md" in fork.output_of("export", "worker", "--out", tmp_path / "stack")
